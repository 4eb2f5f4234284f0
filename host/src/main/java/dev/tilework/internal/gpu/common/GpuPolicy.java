package dev.tilework.internal.gpu.common;

import static java.lang.Math.ceilDiv;

/**
 * What the CUDA planners know of a GPU, and the thresholds that are worth measuring on a new one.
 *
 * @param residentThreads threads that a multiprocessor holds at once
 * @param residentBytes shared memory that a multiprocessor's blocks have between them
 * @param longRunBytes runs this long are copied directly, with no staging in shared memory
 * @param shareBytes the most that a block copies directly
 * @param waves multiplies the count of blocks that a launch must have before each takes several tiles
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
    /** The L1 cache serves one cache line a cycle, so a warp's load that touches more of them is slower than memory. */
    public static final int MAX_CACHE_LINES_READ = 8;

    /** The rows that a transposed tile writes should be two cache lines long. */
    public static final int TILE_ROW_BYTES = 256;

    /** With a staged tile and an output tile of this size, even a T4 holds three blocks. */
    private static final int TILE_BYTES = 8 << 10;

    /** With fewer threads than this on a multiprocessor, their loads do not hide the memory's latency. Loads of less than a word need half as many again, and so do threads that convert between their loads. */
    private static final int BUSY_THREADS = 256;

    private static final int VERY_LARGE_BYTES_PER_THREAD = 64;

    /** Below this, a tile of whole rows has fewer partial vectors, and fewer instructions, than a shifted copy. */
    private static final long LONG_RUN_BYTES = 4096;

    /** Enough to repay a block's search for its region, and little enough that the last wave of blocks is evenly filled. */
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
    public int blockBytes() {
        return residentBytes - 1024;
    }

    /** Whether a move gives every multiprocessor several rounds of loads. If not, its time is mostly latency. */
    public boolean isLarge(long moveBytes) {
        return moveBytes >= multiprocessors * shareBytes;
    }

    /**
     * Whether each resident thread gets many words. Packing small elements into words then repays its set-up, and the
     * move is bound by memory and not by the L2 cache.
     */
    public boolean isVeryLarge(long moveBytes) {
        return moveBytes >= (long) VERY_LARGE_BYTES_PER_THREAD * multiprocessors * residentThreads;
    }

    /**
     * How many row groups one thread of a sheet moves. It takes whole batches, and more than one only once the device
     * is full.
     */
    public int iterations(long moveBytes, int itemBytes, boolean converts, int batch, long rowGroups) {
        long most = Math.clamp(shareBytes / 2 / Kernel.FEW_THREADS / itemBytes, batch, 64);
        int least = batch / 2;
        int threads = converts || itemBytes < Integer.BYTES ? 3 * BUSY_THREADS / 2 : BUSY_THREADS;
        long wanted = Math.clamp(moveBytes / multiprocessors / threads / itemBytes, least, most);
        wanted = wanted > batch ? wanted / batch * batch : wanted;
        long even = ceilDiv(rowGroups, ceilDiv(rowGroups, wanted));
        return (int) (wanted < batch ? even : ceilDiv(even, batch) * batch);
    }

    /** The size of a concat's tile. */
    public int tileBytes() {
        return residentBytes > 16 * TILE_BYTES ? 2 * TILE_BYTES : TILE_BYTES;
    }

    /** A block works out its tables once for all its tiles, but long blocks leave multiprocessors idle at the end. */
    public long stagedTilesPerBlock(long tiles) {
        return Math.clamp(tiles / (8L * multiprocessors * waves), 1, 3);
    }

    /** A block that must first load a table takes several tiles. More than 8 would read memory less evenly. */
    public long tilesPerTable(long tiles) {
        return Math.clamp(ceilDiv(tiles, 2L * multiprocessors * waves), 1, 8);
    }

    int directTilesPerBlock(int tiles) {
        return (int) Math.clamp(tiles / (16L * multiprocessors), 1, Math.max(shareBytes / Kernel.DIRECT_TILE_BYTES, 1));
    }
}
