package dev.tilework.internal.gpu;

import static java.lang.Math.ceilDiv;

import dev.tilework.internal.backend.Plan;
import dev.tilework.internal.backend.Template;
import dev.tilework.internal.move.Convert;
import dev.tilework.internal.move.Move;
import dev.tilework.internal.move.Region;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Plans a move that has steps. One launch takes all of its regions, whatever their types, and its plain copies and fills too. */
final class ConvertPlanner {
    private static final int SLOT_ELEMENTS = 4;

    /** A transposed row is cut into parts of this many slots, so that a block reads and writes whole cache lines. */
    private static final int PART_SLOTS = 8;

    /** Across fewer lines than this, as for an image's channels, whole rows stay in the cache from one line to the next. */
    private static final int MIN_CUT_LINES = 8;

    private ConvertPlanner() {}

    /** A thread holds 64 bytes of elements. */
    static int chunkSlots(int wordBits) {
        return Geometry.CHUNK_SLOTS * Integer.SIZE / wordBits;
    }

    static Plan<GpuTiling> plan(Move move, Template template, GpuPolicy policy) {
        List<Region> regions = new ArrayList<>();
        Map<Convert, List<Instruction>> programs = new HashMap<>();
        boolean wide = false;
        for (Region region : move.regions()) {
            region.splitInto(regions, Geometry.MAX_SLOTS);
            if (region.convert() instanceof Convert.Steps steps) {
                wide |= Math.max(region.sourceBits(), region.targetBits()) > Integer.SIZE;
                for (Instruction instruction : programs.computeIfAbsent(steps, _ -> Lowering.of(steps))) {
                    wide |= instruction.opcode().isWide();
                }
            }
        }
        int wordBits = wide ? Long.SIZE : Integer.SIZE;
        List<Strip> strips = new ArrayList<>(regions.size());
        int chunks = 0;
        for (Region region : regions) {
            Strip strip =
                    switch (region.convert()) {
                        case Convert.Filled _ -> fill(region, move.phases(), chunks);
                        case Convert.Bits _ -> copy(region, move.phases(), wordBits, chunks);
                        case Convert.Steps steps -> converted(region, programs.get(steps), move.phases(), chunks);
                    };
            strips.add(strip);
            chunks = Math.addExact(chunks, ceilDiv(strip.slots(), chunkSlots(wordBits)));
        }
        int each = policy.chunksPerBlock(chunks);
        GpuTiling tiling = new GpuTiling.Converted(strips, wordBits, chunks, each);
        return new Plan<>(template, tiling, ceilDiv(chunks, each), Geometry.THREADS, Geometry.PIECE_BYTES);
    }

    private static Strip fill(Region region, int[] phases, int firstChunk) {
        long slots = Geometry.vectorsTouched(
                region.run(), targetPhase(region, phases), Geometry.bits(region.targetStrides()));
        Strip.Dim row = new Strip.Dim(region.run(), 0, 1, 0, 0);
        return new Strip(
                region, 0, 8, List.of(), row, dims(region, 1, 1), Geometry.VECTOR - 1, (int) slots, firstChunk);
    }

    /** A plain copy goes as the widest elements that its addresses allow. */
    private static Strip copy(Region region, int[] phases, int wordBits, int firstChunk) {
        long bits = (phases[region.source()] + region.sourceOffset())
                | targetPhase(region, phases)
                | Geometry.bits(region.sourceStrides())
                | Geometry.bits(region.targetStrides());
        int unit = (int) Long.lowestOneBit(wordBits / 8 | region.run() | bits);
        List<Strip.Dim> dims = dims(region, 1, 1);
        dims.addFirst(new Strip.Dim(region.run() / unit, unit, unit, 0, 0));
        return strip(region, 8 * unit, 8 * unit, List.of(), dims, phases, firstChunk);
    }

    private static Strip converted(Region region, List<Instruction> program, int[] phases, int firstChunk) {
        int from = Math.max(region.sourceBits() / 8, 1);
        int to = Math.max(region.targetBits() / 8, 1);
        List<Strip.Dim> dims = dims(region, from, to);
        dims.addFirst(new Strip.Dim(region.run(), from, to, 0, 0));
        return strip(region, region.sourceBits(), region.targetBits(), program, dims, phases, firstChunk);
    }

    private static List<Strip.Dim> dims(Region region, int from, int to) {
        List<Strip.Dim> dims = new ArrayList<>();
        for (int dim = region.rank() - 1; dim >= 0; dim--) {
            dims.add(new Strip.Dim(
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
            Region region,
            int fromBits,
            int toBits,
            List<Instruction> program,
            List<Strip.Dim> dims,
            int[] phases,
            int firstChunk) {
        if (dims.size() > 1 && dims.getFirst().extent() == 1) {
            dims.removeFirst();
        }
        Strip.Dim row = dims.removeFirst();
        int size = toBits / 8;
        boolean aligns = row.targetStride() == size && row.extent() > 2 * SLOT_ELEMENTS;
        int alignment = aligns ? Math.min(SLOT_ELEMENTS * size, Geometry.VECTOR) : 1;
        long strideBits = 0;
        Strip.Dim closest = row;
        for (Strip.Dim dim : dims) {
            strideBits |= dim.targetStride();
            closest = dim.sourceStride() != 0 && Math.abs(dim.sourceStride()) < Math.abs(closest.sourceStride())
                    ? dim
                    : closest;
        }
        long lead = aligns ? Geometry.longestLead(alignment, targetPhase(region, phases), strideBits) / size : 0;
        long slots = ceilDiv(lead + row.extent(), SLOT_ELEMENTS);
        // Rows that share the source's cache lines follow each other, so that the lines come from memory once.
        if (dims.remove(closest)) {
            dims.addFirst(closest);
            if (closest.extent() >= MIN_CUT_LINES && slots > 2 * PART_SLOTS) {
                dims.add(1, new Strip.Dim(ceilDiv(slots, PART_SLOTS), 0, 0, 0, PART_SLOTS * SLOT_ELEMENTS));
                slots = PART_SLOTS;
            }
        }
        return new Strip(region, fromBits, toBits, program, row, dims, alignment - 1, (int) slots, firstChunk);
    }

    private static long targetPhase(Region region, int[] phases) {
        return phases[region.target()] + region.targetBytes(region.targetOffset());
    }
}
