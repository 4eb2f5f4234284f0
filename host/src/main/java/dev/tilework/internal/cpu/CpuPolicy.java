package dev.tilework.internal.cpu;

/**
 * The CPU planner's numbers.
 *
 * @param shareBytes the least output that is worth a task
 * @param tasksPerThread the most tasks for each thread; several even out threads that start late
 * @param fusingBytes the output that a pattern of rows must have had before code is generated for it
 */
public record CpuPolicy(int threads, long shareBytes, int tasksPerThread, long fusingBytes) {
    /** From here on, rows count as a pure copy or a wide pad. */
    static final int LONG_RUN_BYTES = 1024;

    static final int ALIGNMENT = 16;

    public static CpuPolicy forThreads(int threads) {
        // Waking a thread costs as much as copying 512 KiB, and generating code as much as it saves on 48 MiB.
        return new CpuPolicy(threads, 512 << 10, 16, 48 << 20);
    }

    /** How many tasks work of this size is cut into. */
    long shares(long bytes) {
        return threads == 1 ? 1 : Math.clamp(bytes / shareBytes, 1, (long) threads * tasksPerThread);
    }

    /** Fewer shares, for contiguous runs: a library copy is fastest on several megabytes at once. */
    long longShares(long bytes) {
        return Math.min(shares(bytes), threads * Math.max(bytes / (16 * shareBytes * threads), 1));
    }
}
