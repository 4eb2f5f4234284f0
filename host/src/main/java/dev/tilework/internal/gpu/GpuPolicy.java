package dev.tilework.internal.gpu;

import static java.lang.Math.ceilDiv;

/**
 * What the CUDA planners know of a GPU, and the thresholds that are worth measuring on a new one.
 *
 * @param residentThreads threads that a multiprocessor holds at once
 * @param residentBytes shared memory that a multiprocessor's blocks have between them
 * @param longRunBytes runs this long pass straight through, with no tile
 * @param shareBytes the most that a block of pieces copies
 * @param waves how many times a persistent grid could fill the device
 * @param ascend whether CANN's rules make the plans
 */
public record GpuPolicy(
        int multiprocessors,
        int residentThreads,
        int residentBytes,
        long longRunBytes,
        long shareBytes,
        int waves,
        boolean ascend) {
    /** With two such tiles, one staged and one for the output, an H100's multiprocessor still runs three or four blocks. */
    static final int MAX_TILE_BYTES = 28 << 10;

    private static final int REGISTERS = 65_536;

    /** Below this, a tile of whole rows has fewer partial vectors, and fewer instructions, than a shifted copy. */
    private static final long LONG_RUN_BYTES = 8192;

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
        return new GpuPolicy(multiprocessors, threads, sharedKib << 10, LONG_RUN_BYTES, SHARE_BYTES, 1, false);
    }

    public GpuPolicy tuned(long longRun, long share, int gridWaves) {
        return new GpuPolicy(multiprocessors, residentThreads, residentBytes, longRun, share, gridWaves, ascend);
    }

    public GpuPolicy withAscend(boolean cannsRules) {
        return new GpuPolicy(
                multiprocessors, residentThreads, residentBytes, longRunBytes, shareBytes, waves, cannsRules);
    }

    /** The most shared memory that one block can ask for. */
    int blockBytes() {
        return residentBytes - 1024;
    }

    /** The most shared memory with which two blocks still run at once, if that is more than any block may have. */
    int pairedBlockBytes() {
        return Math.max(residentBytes / 2 - 1024, Geometry.PLAIN_SHARED_BYTES);
    }

    /** A small move gets small tiles, so that most multiprocessors have one, and a thread has at least a vector. */
    int tileBytes(long moveBytes) {
        return Math.clamp(
                moveBytes / ceilDiv(3 * multiprocessors, 4), Geometry.THREADS * Geometry.VECTOR, MAX_TILE_BYTES);
    }

    /** A block works out its tables once for all its tiles, and there are still enough blocks to even out the last wave. */
    long tilesPerBlock(long tiles) {
        return Math.clamp(tiles / (8L * multiprocessors * waves), 1, 16);
    }

    /**
     * Roughly a kernel's microseconds, from the bytes of sectors that it touches and the instructions of its warps. A
     * multiprocessor of an H100 moves 23 KB in one, and issues 3,500 integer instructions, of which one warp gets 580.
     */
    double microseconds(double sectorBytes, double warps, double warpInstructions) {
        double memory = sectorBytes / (23e3 * multiprocessors);
        double issue = warps * warpInstructions / (3500.0 * multiprocessors);
        // The small last term breaks ties.
        return Math.max(Math.max(memory, issue), warpInstructions / 580) + (memory + issue) / 16;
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
