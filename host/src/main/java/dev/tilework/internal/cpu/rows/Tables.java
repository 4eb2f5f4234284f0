package dev.tilework.internal.cpu.rows;

import dev.tilework.internal.cpu.loop.LoopNest;
import dev.tilework.internal.cpu.loop.StridedMover;
import dev.tilework.internal.cpu.loop.Task;
import dev.tilework.internal.cpu.tile.Passes;
import dev.tilework.internal.move.Dim;
import dev.tilework.internal.move.Step;
import dev.tilework.internal.number.ElementType;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Lookup tables with the result of a chain of steps for every 8- or 16-bit input. The passes fill them, so both give
 * the same bits.
 */
final class Tables {
    /** Bytes are mostly pixels, with an entry for each channel. */
    private static final int MAX_ENTRIES = 4;

    /** Tables of 16-bit codes take 256 KiB each, and those of bytes up to 4. When there are more, their cache starts afresh. */
    private static final int MAX_KEPT = 16;

    // Two caches, so that byte tables, which change with a scale's constants, do not evict the 16-bit ones, which are
    // slow to make.
    private static final Map<List<Step>, int[][]> OF_BYTES = new ConcurrentHashMap<>();
    private static final Map<List<Step>, int[][]> OF_SHORTS = new ConcurrentHashMap<>();

    private Tables() {}

    /** Whether a table is faster than the passes on so many elements, counting the time to make it. */
    static boolean pay(List<Step> steps, long elements) {
        ElementType from = steps.getFirst().from();
        int entries = entries(steps);
        if (steps.getLast().to().bits() < 8 || steps.getLast().to().bits() > 32 || entries > MAX_ENTRIES) {
            return false;
        }
        if (from.bits() == 8) {
            return elements >= 1024L * Math.max(entries, 1);
        }
        // The passes that widen 16 bits are vectorised, and a plan is too short-lived to own so large a table.
        return from.bits() == 16 && steps.getLast().to().bits() < 32 && entries == 0 && elements >= 1 << 16;
    }

    /** The most entries that any step's constants have, or 0 if no step has constants. */
    private static int entries(List<Step> steps) {
        int entries = 0;
        for (Step step : steps) {
            entries = step instanceof Step.Parametric ? Math.max(entries, step.entries()) : entries;
        }
        return entries;
    }

    /** The table for one entry of the scale. */
    static int[] of(Task task, LoopNest nest, Passes passes, int entry) {
        int[][] tables = (int[][]) task.noted(passes);
        if (tables == null) {
            Map<List<Step>, int[][]> kept = nest.sourcePiece() == 1 ? OF_BYTES : OF_SHORTS;
            if (kept.size() > MAX_KEPT) {
                kept.clear();
            }
            tables = kept.computeIfAbsent(task.arguments().fixed(passes.steps()), _ -> make(task, nest, passes));
            task.note(passes, tables);
        }
        return tables[tables.length == 1 ? 0 : entry];
    }

    private static int[][] make(Task task, LoopNest nest, Passes passes) {
        int[][] tables =
                new int[Math.max(entries(passes.steps()), 1)][1 << nest.region().sourceBits()];
        for (int entry = 0; entry < tables.length; entry++) {
            Arrays.setAll(tables[entry], code -> code);
            MemorySegment codes = MemorySegment.ofArray(tables[entry]);
            Dim each = new Dim(tables[entry].length, Integer.BYTES, Integer.BYTES);
            new StridedMover(task, nest, passes, codes, codes).move(0, 0, entry, Dim.ONE, each);
        }
        return tables;
    }
}
