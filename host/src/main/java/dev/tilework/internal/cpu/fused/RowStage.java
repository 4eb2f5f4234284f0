package dev.tilework.internal.cpu.fused;

import static java.lang.Math.ceilDiv;

/**
 * Where a tile of each source, and a smaller one of the target, lie in a task's longs.
 *
 * @param groups the groups of rows in a tile of the sources
 * @param targetGroups the groups that are written, and then copied out, at a time
 * @param starts the first long of each source, and then of the target
 * @param constants the first long of the run's constants
 */
record RowStage(int groups, int targetGroups, int[] starts, int constants, int longs) {
    /** Each source is read this much at a time, on average, so that the processor's prefetcher gets going. */
    private static final int STREAM_BYTES = 2048;

    private static final int MIN_SOURCE_BYTES = 4 << 10;
    private static final int TARGET_BYTES = 4 << 10;

    static RowStage of(RowPattern pattern) {
        int sources = pattern.sourceBytes().size();
        int words = pattern.groupWords(pattern.rowBytes());
        int groups = ceilDiv(Math.max(MIN_SOURCE_BYTES, sources * STREAM_BYTES), words * Long.BYTES);
        int[] starts = new int[sources + 1];
        for (int i = 0; i < sources; i++) {
            // An odd number of cache lines spreads the sources over the cache's sets.
            int lines =
                    ceilDiv(groups * pattern.groupWords(pattern.sourceBytes().get(i)), 8) | 1;
            starts[i + 1] = starts[i] + 8 * lines;
        }
        int targetGroups = Math.min(ceilDiv(TARGET_BYTES, words * Long.BYTES), groups);
        int constants = starts[sources] + targetGroups * words;
        return new RowStage(groups, targetGroups, starts, constants, constants + pattern.constants());
    }

    int target() {
        return starts[starts.length - 1];
    }
}
