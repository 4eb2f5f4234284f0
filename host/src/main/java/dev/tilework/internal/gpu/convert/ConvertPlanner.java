package dev.tilework.internal.gpu.convert;

import static java.lang.Math.ceilDiv;

import dev.tilework.internal.backend.Plan;
import dev.tilework.internal.backend.Template;
import dev.tilework.internal.gpu.common.Geometry;
import dev.tilework.internal.gpu.common.GpuPolicy;
import dev.tilework.internal.gpu.common.GpuTiling;
import dev.tilework.internal.gpu.common.Kernel;
import dev.tilework.internal.gpu.common.TileRanges;
import dev.tilework.internal.move.Move;
import dev.tilework.internal.move.Region;
import dev.tilework.internal.move.Source;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Plans the general converting kernels. One launch takes all regions of a move, whatever their types, with its plain
 * copies and fills.
 */
public final class ConvertPlanner {

    /** A transposed row is cut into parts of this many items, so that a block reads and writes whole cache lines. */
    private static final int PART_ITEMS = 8;

    /**
     * With fewer rows than this, as for an image's channels, the source stays in the cache from row to row, so rows are
     * not cut.
     */
    private static final int MIN_CUT_ROWS = 8;

    private ConvertPlanner() {}

    /** Empty unless the move is one run, and both its sides are aligned for the elements that a lane moves at once. */
    public static Optional<Plan<GpuTiling>> dense(Move move, Template template, Programs programs) {
        Region region = move.regions().getFirst();
        int together = programs.batch() / Kernel.ITEMS_PER_THREAD;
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
        List<ConvertRegion> conversions = new ArrayList<>(move.regions().size());
        add(move.regions(), move.phases(), programs, conversions);
        return plan(template, conversions, programs, TileRanges.of(tileCounts(conversions, programs), policy));
    }

    public static Plan<GpuTiling> plan(
            Template template, List<ConvertRegion> conversions, Programs programs, TileRanges ranges) {
        GpuTiling tiling = new ConvertTiling(conversions, programs.wordBits(), ranges);
        return new Plan<>(template, tiling, ranges.blocks(), Kernel.THREADS, Kernel.RECORD_BYTES);
    }

    public static void add(List<Region> regions, int[] phases, Programs programs, List<ConvertRegion> conversions) {
        List<Region> parts = new ArrayList<>(regions.size());
        for (Region region : regions) {
            region.splitInto(parts, Geometry.MAX_ITEMS);
        }
        for (Region region : parts) {
            conversions.add(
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

    public static int[] tileCounts(List<ConvertRegion> conversions, Programs programs) {
        int[] counts = new int[conversions.size()];
        for (int i = 0; i < counts.length; i++) {
            counts[i] = ceilDiv(conversions.get(i).items(), Kernel.THREADS * programs.batch() / Kernel.ITEM_ELEMENTS);
        }
        return counts;
    }

    private static ConvertRegion fill(Region region, int[] phases) {
        long items = Geometry.vectorsTouched(
                region.run(), targetPhase(region, phases), Geometry.bits(region.targetStrides()));
        ConvertDim row = new ConvertDim(region.run(), 0, 1, 0, 0);
        return new ConvertRegion(region, 0, 8, List.of(), row, dims(region, 1, 1), Kernel.VECTOR - 1, (int) items);
    }

    /** A plain copy goes as the widest elements that its addresses allow. */
    private static ConvertRegion copy(Region region, int[] phases, int wordBits) {
        int elementBytes = region.alignment(phases, wordBits / 8);
        List<ConvertDim> dims = dims(region, 1, 1);
        dims.addFirst(new ConvertDim(region.run() / elementBytes, elementBytes, elementBytes, 0, 0));
        return conversion(region, 8 * elementBytes, 8 * elementBytes, List.of(), dims, phases);
    }

    private static ConvertRegion converted(Region region, List<Instruction> program, int[] phases) {
        int from = Math.max(region.sourceBits() / 8, 1);
        int to = Math.max(region.targetBits() / 8, 1);
        List<ConvertDim> dims = dims(region, from, to);
        dims.addFirst(new ConvertDim(region.run(), from, to, 0, 0));
        return conversion(region, region.sourceBits(), region.targetBits(), program, dims, phases);
    }

    /** The region's dims, innermost first, for elements of {@code from} bytes in the source and {@code to} in the target. */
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

    /** The first of the dims is the region's run. */
    private static ConvertRegion conversion(
            Region region, int fromBits, int toBits, List<Instruction> program, List<ConvertDim> dims, int[] phases) {
        if (dims.size() > 1 && dims.getFirst().extent() == 1) {
            dims.removeFirst();
        }
        ConvertDim row = dims.removeFirst();
        int size = toBits / 8;
        boolean aligns = row.targetStride() == size && row.extent() > 2 * Kernel.ITEM_ELEMENTS;
        int alignment = aligns ? Math.min(Kernel.ITEM_ELEMENTS * size, Kernel.VECTOR) : 1;
        long strideBits = 0;
        ConvertDim closest = row;
        for (ConvertDim dim : dims) {
            strideBits |= dim.targetStride();
            closest = dim.sourceStride() != 0 && Math.abs(dim.sourceStride()) < Math.abs(closest.sourceStride())
                    ? dim
                    : closest;
        }
        long lead = aligns ? Geometry.longestLead(alignment, targetPhase(region, phases), strideBits) / size : 0;
        long items = ceilDiv(lead + row.extent(), Kernel.ITEM_ELEMENTS);
        // Rows that share the source's cache lines follow each other, so that each comes from memory once.
        if (dims.remove(closest)) {
            dims.addFirst(closest);
            if (closest.extent() >= MIN_CUT_ROWS && items > 2 * PART_ITEMS) {
                dims.add(1, new ConvertDim(ceilDiv(items, PART_ITEMS), 0, 0, 0, PART_ITEMS * Kernel.ITEM_ELEMENTS));
                items = PART_ITEMS;
            }
        }
        return new ConvertRegion(region, fromBits, toBits, program, row, dims, alignment - 1, (int) items);
    }

    private static long targetPhase(Region region, int[] phases) {
        return phases[region.target()] + region.targetBytes(region.targetOffset());
    }
}
