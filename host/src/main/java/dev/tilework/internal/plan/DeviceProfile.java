package dev.tilework.internal.plan;

/**
 * What the planners know of a device.
 *
 * @param cores Ascend's cores, CUDA's multiprocessors, or the CPU's threads
 * @param bufferBytes what one block may use of the unified buffer, of shared memory, or of cache
 * @param residentThreads threads that a multiprocessor holds at once
 * @param residentBytes shared memory that a multiprocessor's blocks have between them
 */
public record DeviceProfile(
        Family family,
        int cores,
        int bufferBytes,
        int alignment,
        int residentThreads,
        int residentBytes,
        Tuning tuning) {

    /** Selects among the planners' rules. */
    public enum Family {
        ASCEND,
        CUDA,
        CPU
    }

    /**
     * The thresholds that are worth measuring on a new device.
     *
     * @param longRunBytes runs this long pass straight through, with no tile
     * @param shareBytes the least output worth a CPU task or an Ascend core, and the most that a CUDA block copies
     * @param waves how many times a persistent grid could fill the device
     */
    public record Tuning(long longRunBytes, long shareBytes, int waves) {
        // Below 4 KiB, the partial vectors at a misaligned run's ends halve the bytes a request moves.
        // A block of 32 KiB pays once for finding its piece, and leaves enough blocks to even out the last wave.
        public static final Tuning CUDA = new Tuning(4096, 32 << 10, 1);
    }

    private static final int MAX_ASCEND_CORES = 72;
    private static final int REGISTERS = 65_536;

    public static DeviceProfile ascend(int cores) {
        return new DeviceProfile(
                Family.ASCEND, Math.min(cores, MAX_ASCEND_CORES), 253_952, 32, 1, 0, new Tuning(2048, 8192, 1));
    }

    /** A GPU of compute capability 7.0 or later, given as major * 10 + minor. */
    public static DeviceProfile cuda(int capability, int multiprocessors, Tuning tuning) {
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
        return new DeviceProfile(Family.CUDA, multiprocessors, 48 << 10, Cuda.VECTOR, threads, sharedKib << 10, tuning);
    }

    public static DeviceProfile h100() {
        return cuda(90, 132, Tuning.CUDA);
    }

    public static DeviceProfile cpu(int threads) {
        // A tile and its inputs fit the first-level cache; waking a thread costs as much as copying 512 KiB.
        return new DeviceProfile(Family.CPU, threads, 16 << 10, 16, 1, 0, new Tuning(1024, 512 << 10, 16));
    }

    public DeviceProfile withTuning(Tuning other) {
        return new DeviceProfile(family, cores, bufferBytes, alignment, residentThreads, residentBytes, other);
    }

    /** Blocks of a persistent CUDA grid. The driver keeps 1 KiB of shared memory for each. */
    int persistentBlocks(int threads, int registers, int sharedBytes) {
        int byThreads = Math.min(residentThreads, REGISTERS / registers) / threads;
        return cores * Math.clamp(Math.min(byThreads, residentBytes / (sharedBytes + 1024)), 1, 16) * tuning.waves();
    }

    /** Fewer shares, for contiguous runs: a library copy is fastest on several megabytes at once. */
    long longShares(long bytes) {
        return Math.min(shares(bytes), cores * Math.max(bytes / (16 * tuning.shareBytes() * cores), 1));
    }

    /** How many shares work of this size is cut into, on Ascend and the CPU. */
    long shares(long bytes) {
        return cores == 1 ? 1 : Math.clamp(bytes / tuning.shareBytes(), 1, (long) cores * tuning.waves());
    }
}
