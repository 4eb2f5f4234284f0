package dev.tilework.internal.cpu.convert;

import dev.tilework.internal.backend.Operands;
import dev.tilework.internal.cpu.tile.Passes;
import dev.tilework.internal.cpu.tile.Tile;
import dev.tilework.internal.cpu.walk.Task;
import dev.tilework.internal.move.RunArguments;
import dev.tilework.internal.move.Step;
import dev.tilework.internal.number.ElementType;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** The result of a chain of steps for every code of its source. The passes make them, so a table gives the passes' bits. */
final class Tables {
    /** Bytes are mostly pixels, with an entry for each channel. */
    private static final int MAX_ENTRIES = 4;

    /** Tables of 16-bit codes take 256 KiB each, and those of bytes up to 4. When there are more, their cache starts afresh. */
    private static final int MAX_KEPT = 16;

    // Apart, so that new constants, which only bytes have, do not push out the tables that are slow to make.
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

    /** 0 if there is no scale. */
    private static int entries(List<Step> steps) {
        int entries = 0;
        for (Step step : steps) {
            entries = step instanceof Step.Scale scale ? Math.max(entries, scale.entries()) : entries;
        }
        return entries;
    }

    /** One table for each entry of the scale. */
    static int[][] of(List<Step> steps, Passes passes, RunArguments arguments) {
        Map<List<Step>, int[][]> kept = steps.getFirst().from().bits() == Byte.SIZE ? OF_BYTES : OF_SHORTS;
        List<Step> key = arguments.fixed(steps);
        int[][] tables = kept.get(key);
        if (tables == null) {
            tables = make(steps, passes, arguments);
            if (kept.size() >= MAX_KEPT) {
                kept.clear();
            }
            kept.put(key, tables);
        }
        return tables;
    }

    private static int[][] make(List<Step> steps, Passes passes, RunArguments arguments) {
        int[][] tables = new int[Math.max(entries(steps), 1)]
                [1 << steps.getFirst().from().bits()];
        try (Task task = new Task(new Operands(0, arguments))) {
            Tile tile = task.scratch().tile();
            for (int entry = 0; entry < tables.length; entry++) {
                int count = Math.min(tables[entry].length, Tile.ELEMENTS);
                for (int first = 0; first < tables[entry].length; first += count) {
                    tile.shape(1, count);
                    tile.entries(entry, 0, 0);
                    tile.setCodes(first);
                    passes.run(tile, arguments);
                    tile.getCodes(steps.getLast().to(), tables[entry], first);
                }
            }
        }
        return tables;
    }
}
