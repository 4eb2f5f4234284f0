package dev.tilework.internal.gpu.convert;

import static java.lang.Math.ceilDiv;

import dev.tilework.internal.backend.Plan;
import dev.tilework.internal.backend.Template;
import dev.tilework.internal.gpu.common.Chunks;
import dev.tilework.internal.gpu.common.Geometry;
import dev.tilework.internal.gpu.common.GpuPolicy;
import dev.tilework.internal.gpu.common.GpuTiling;
import dev.tilework.internal.gpu.common.Kernel;
import dev.tilework.internal.move.Move;
import dev.tilework.internal.move.Region;
import dev.tilework.internal.move.Source;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Plans a move that has steps, with no tile. One launch takes all of its regions, whatever their types, and its plain copies and fills too. */
public final class ConvertPlanner {

    /** A transposed row is cut into parts of this many slots, so that a block reads and writes whole cache lines. */
    private static final int PART_SLOTS = 8;

    /** Across fewer lines than this, as for an image's channels, whole rows stay in the cache from one line to the next. */
    private static final int MIN_CUT_LINES = 8;

    private ConvertPlanner() {}

    /** One run, whose sides are both aligned for the elements that a lane moves at once. */
    public static Optional<Plan<GpuTiling>> dense(Move move, Template template, Programs programs) {
        Region region = move.regions().getFirst();
        int together = programs.batch() / Kernel.SLOTS;
        boolean fits = move.regions().size() == 1
                && region.rank() == 0
                && region.firstEntry() == 0
                && Math.min(region.sourceBits(), region.targetBits()) >= Byte.SIZE
                && (move.phases()[region.operand()] + region.sourceBytes(region.sourceOffset()))
                                % region.sourceBytes(together)
                        == 0
                && targetPhase(region, move.phases()) % region.targetBytes(together) == 0;
        return fits
                ? Optional.of(new Plan<>(
                        template,
                        new DenseConvert(region, programs.of(region), programs.wordBits()),
                        ceilDiv(region.run(), Kernel.FEW_THREADS * programs.batch()),
                        Kernel.FEW_THREADS,
                        0))
                : Optional.empty();
    }

    public static Plan<GpuTiling> plan(Move move, Template template, Programs programs, GpuPolicy policy) {
        List<Strip> strips = new ArrayList<>(move.regions().size());
        add(move.regions(), move.phases(), programs, strips);
        return plan(template, strips, programs, Chunks.of(chunks(strips, programs), policy));
    }

    public static Plan<GpuTiling> plan(Template template, List<Strip> strips, Programs programs, Chunks chunks) {
        GpuTiling tiling = new Strips(strips, programs.wordBits(), chunks);
        return new Plan<>(template, tiling, chunks.blocks(), Kernel.THREADS, Kernel.RECORD_BYTES);
    }

    public static void add(List<Region> regions, int[] phases, Programs programs, List<Strip> strips) {
        List<Region> parts = new ArrayList<>(regions.size());
        for (Region region : regions) {
            region.splitInto(parts, Geometry.MAX_SLOTS);
        }
        for (Region region : parts) {
            strips.add(
                    switch (region.source()) {
                        case Source.Resampled _, Source.Indexed _ ->
                            throw new IllegalStateException("pictures and lookups have their own planners");
                        case Source.Filled _ -> fill(region, phases);
                        case Source.Strided _ ->
                            region.isCopy()
                                    ? copy(region, phases, programs.wordBits())
                                    : converted(region, programs.of(region), phases);
                    });
        }
    }

    public static int[] chunks(List<Strip> strips, Programs programs) {
        int[] counts = new int[strips.size()];
        for (int i = 0; i < counts.length; i++) {
            counts[i] = ceilDiv(strips.get(i).slots(), Kernel.THREADS * programs.batch() / Kernel.LANES);
        }
        return counts;
    }

    private static Strip fill(Region region, int[] phases) {
        long slots = Geometry.vectorsTouched(
                region.run(), targetPhase(region, phases), Geometry.bits(region.targetStrides()));
        ConvertDim row = new ConvertDim(region.run(), 0, 1, 0, 0);
        return new Strip(region, 0, 8, List.of(), row, dims(region, 1, 1), Kernel.VECTOR - 1, (int) slots);
    }

    /** A plain copy goes as the widest elements that its addresses allow. */
    private static Strip copy(Region region, int[] phases, int wordBits) {
        int unit = region.alignment(phases, wordBits / 8);
        List<ConvertDim> dims = dims(region, 1, 1);
        dims.addFirst(new ConvertDim(region.run() / unit, unit, unit, 0, 0));
        return strip(region, 8 * unit, 8 * unit, List.of(), dims, phases);
    }

    private static Strip converted(Region region, List<Instruction> program, int[] phases) {
        int from = Math.max(region.sourceBits() / 8, 1);
        int to = Math.max(region.targetBits() / 8, 1);
        List<ConvertDim> dims = dims(region, from, to);
        dims.addFirst(new ConvertDim(region.run(), from, to, 0, 0));
        return strip(region, region.sourceBits(), region.targetBits(), program, dims, phases);
    }

    /** Innermost first. */
    public static List<ConvertDim> dims(Region region, int from, int to) {
        List<ConvertDim> dims = new ArrayList<>();
        for (int dim = region.rank() - 1; dim >= 0; dim--) {
            dims.add(new ConvertDim(
                    region.extent(dim),
                    region.sourceStride(dim) * from,
                    region.targetStride(dim) * to,
                    region.entryStride(dim),
                    0));
        }
        return dims;
    }

    /** The dims start with the run. */
    private static Strip strip(
            Region region, int fromBits, int toBits, List<Instruction> program, List<ConvertDim> dims, int[] phases) {
        if (dims.size() > 1 && dims.getFirst().extent() == 1) {
            dims.removeFirst();
        }
        ConvertDim row = dims.removeFirst();
        int size = toBits / 8;
        boolean aligns = row.targetStride() == size && row.extent() > 2 * Kernel.LANES;
        int alignment = aligns ? Math.min(Kernel.LANES * size, Kernel.VECTOR) : 1;
        long strideBits = 0;
        ConvertDim closest = row;
        for (ConvertDim dim : dims) {
            strideBits |= dim.targetStride();
            closest = dim.sourceStride() != 0 && Math.abs(dim.sourceStride()) < Math.abs(closest.sourceStride())
                    ? dim
                    : closest;
        }
        long lead = aligns ? Geometry.longestLead(alignment, targetPhase(region, phases), strideBits) / size : 0;
        long slots = ceilDiv(lead + row.extent(), Kernel.LANES);
        // Rows that share the source's cache lines follow each other, so that the lines come from memory once.
        if (dims.remove(closest)) {
            dims.addFirst(closest);
            if (closest.extent() >= MIN_CUT_LINES && slots > 2 * PART_SLOTS) {
                dims.add(1, new ConvertDim(ceilDiv(slots, PART_SLOTS), 0, 0, 0, PART_SLOTS * Kernel.LANES));
                slots = PART_SLOTS;
            }
        }
        return new Strip(region, fromBits, toBits, program, row, dims, alignment - 1, (int) slots);
    }

    private static long targetPhase(Region region, int[] phases) {
        return phases[region.target()] + region.targetBytes(region.targetOffset());
    }
}
