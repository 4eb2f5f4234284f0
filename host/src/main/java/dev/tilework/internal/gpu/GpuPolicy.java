package dev.tilework.internal.gpu;

/**
 * What the CUDA planners know of a GPU, and the thresholds that are worth measuring on a new one.
 *
 * @param residentThreads threads that a multiprocessor holds at once
 * @param residentBytes shared memory that a multiprocessor's blocks have between them
 * @param longRunBytes runs this long pass straight through, with no tile
 * @param shareBytes the most that a block of pieces copies
 * @param waves how many times a persistent grid could fill the device
 */
public record GpuPolicy(
        int multiprocessors, int residentThreads, int residentBytes, long longRunBytes, long shareBytes, int waves) {
    private static final int REGISTERS = 65_536;

    /** Below this, the partial vectors at a misaligned run's ends halve the bytes that a request moves. */
    private static final long LONG_RUN_BYTES = 4096;

    /** Such a block pays once for finding its piece, and leaves enough blocks to even out the last wave. */
    private static final long SHARE_BYTES = 32 << 10;

    /** For a compute capability of 7.0 or later, given as major * 10 + minor. */
    public static GpuPolicy of(int capability, int multiprocessors) {
        int threads =
                switch (capability) {
                    case 75 -> 1024;
                    case 70, 72, 80, 90, 100 -> 2048;
                    default -> 1536;
                };
        int sharedKib =
                switch (capability) {
                    case 70, 72 -> 96;
                    case 75 -> 64;
                    case 80, 87 -> 164;
                    case 90, 100 -> 228;
                    default -> 100;
                };
        return new GpuPolicy(multiprocessors, threads, sharedKib << 10, LONG_RUN_BYTES, SHARE_BYTES, 1);
    }

    public GpuPolicy tuned(long longRun, long share, int gridWaves) {
        return new GpuPolicy(multiprocessors, residentThreads, residentBytes, longRun, share, gridWaves);
    }

    /** Blocks of a persistent grid. The driver keeps 1 KiB of shared memory for each. */
    int persistentBlocks(int threads, int registers, int sharedBytes) {
        int byThreads = Math.min(residentThreads, REGISTERS / registers) / threads;
        return multiprocessors * Math.clamp(Math.min(byThreads, residentBytes / (sharedBytes + 1024)), 1, 16) * waves;
    }

    int chunksPerBlock(int chunks) {
        return (int) Math.clamp(chunks / (16L * multiprocessors), 1, Math.max(shareBytes / Geometry.CHUNK_BYTES, 1));
    }
}
