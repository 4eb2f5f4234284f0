package dev.tilework.internal.gpu;

/**
 * The lines of one operand that hold a tile.
 *
 * @param offset from the tile's first element to the start of the first line; it is negative where a stride is
 * @param stride from line to line in memory, or 0 if there is one line
 * @param pitch from line to line in shared memory
 * @param vectors the most that a source's line touches, or that the target's has whole
 * @param waste the bytes of sectors that a line touches in vain
 */
public record Window(long offset, long bytes, long lines, long stride, long pitch, long vectors, long waste) {
    /** A source's gap costs less than a new line if it is shorter than a sector. */
    private static final int MAX_GAP = Geometry.SECTOR - 1;

    /**
     * The window on loops around a run of {@code seed} bytes, or null if that would take lines at more than one stride, or too far apart.
     *
     * @param counts how often each loop turns in a tile
     * @param phaseBits the bits that are set in the seed's address, or in what moves it from tile to tile
     */
    static Window around(long seed, long[] counts, long[] strides, long phaseBits, boolean isSource) {
        long offset = 0;
        long bytes = seed;
        long lines = 1;
        long stride = 0;
        for (int done = 0, next; (next = closest(counts, strides, done)) >= 0; done |= 1 << next) {
            long distance = Math.abs(strides[next]);
            if (lines == 1 && distance <= bytes + (isSource ? MAX_GAP : 0)) {
                offset += (counts[next] - 1) * Math.min(strides[next], 0);
                bytes += (counts[next] - 1) * distance;
            } else if (lines == 1 || strides[next] == lines * stride) {
                stride = lines == 1 ? strides[next] : stride;
                lines *= counts[next];
            } else {
                return null;
            }
        }
        if (Math.abs(stride) > Geometry.MAX_LINES_BYTES / lines) {
            return null;
        }
        long starts = phaseBits | offset | stride;
        long vectors = isSource ? Geometry.vectorsTouched(bytes, 0, starts) : bytes / Geometry.VECTOR;
        // An odd number of vectors spreads a column over the banks.
        long pitch = Geometry.pitch(isSource ? vectors * Geometry.VECTOR : bytes, stride);
        pitch += pitch % (2 * Geometry.VECTOR) == 0 ? Geometry.VECTOR : 0;
        long waste = isSource ? Geometry.sectorWaste(starts | bytes) : Geometry.endWaste(starts | bytes);
        return new Window(offset, bytes, lines, stride, pitch, vectors, waste);
    }

    /** The loop that turns, is not in the set {@code done}, and has the shortest stride; or -1. */
    private static int closest(long[] counts, long[] strides, int done) {
        int closest = -1;
        for (int i = 0; i < counts.length; i++) {
            boolean open = counts[i] > 1 && (done & (1 << i)) == 0;
            closest = open && (closest < 0 || Math.abs(strides[i]) < Math.abs(strides[closest])) ? i : closest;
        }
        return closest;
    }

    /** What a loop's stride in memory becomes in shared memory. */
    long staged(long loopStride) {
        return lines > 1 && Math.abs(loopStride) >= Math.abs(stride) ? loopStride / stride * pitch : loopStride;
    }

    /** With room for the first line's phase. */
    long sharedBytes() {
        return (lines * pitch + 2 * Geometry.VECTOR - 1) & -Geometry.VECTOR;
    }

    double sectorBytes() {
        return (double) lines * (bytes + waste);
    }
}
