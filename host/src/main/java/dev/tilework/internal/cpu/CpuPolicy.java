package dev.tilework.internal.cpu;

/**
 * The CPU planner's tuning numbers.
 *
 * @param shareBytes the least output that is worth a task
 * @param tasksPerThread the most tasks for each thread; several even out threads that start late
 * @param eager whether to generate a row's code at its first call and not once it is hot, as tests need
 */
public record CpuPolicy(int threads, long shareBytes, int tasksPerThread, boolean eager) {
    /** From here on, rows count as a pure copy or a wide pad. */
    static final int LONG_RUN_BYTES = 1024;

    static final int ALIGNMENT = 16;

    public static CpuPolicy forThreads(int threads) {
        // Waking a thread costs as much as copying 512 KiB.
        return new CpuPolicy(threads, 512 << 10, 16, false);
    }

    /** How many tasks work of this size is cut into. */
    public long shares(long bytes) {
        return threads == 1 ? 1 : Math.clamp(bytes / shareBytes, 1, (long) threads * tasksPerThread);
    }

    /** Fewer tasks for contiguous runs, since the JVM's copy is fastest on several megabytes at once. */
    long longShares(long bytes) {
        return Math.min(shares(bytes), threads * Math.max(bytes / (16 * shareBytes * threads), 1));
    }
}
