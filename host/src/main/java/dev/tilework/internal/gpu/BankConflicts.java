package dev.tilework.internal.gpu;

import dev.tilework.internal.move.Matrix;
import java.util.Arrays;

/** Chooses how a staged tile is spread over shared memory's banks, by counting the conflicts that a few warps would have. */
record BankConflicts(Matrix matrix, ColumnGroup group, int height, int unit) {
    /** Keeps consecutive vectors apart and does no more, which is all that wide rows need. */
    private static final int LINEAR = 0;

    /** Spreads any pattern as if at random, which is about 3.5 passes for each gather. */
    private static final int RANDOM = 0x9E37_79B1;

    private static final int[] HASHES = {LINEAR, RANDOM, 1 << 29, 3 << 29, 5 << 27, 11 << 26, 0x85EB_CA6B, 0xC2B2_AE35};
    private static final int SAMPLED_GATHERS = 24;

    /** Counting takes the host some microseconds, so it is for launches that take longer, and only bytes need it. */
    int bestHash(long tilesPerBlock) {
        if (unit > 1 || tilesPerBlock < 32 || (long) height * group.width() < 2 * Geometry.WARP * Geometry.VECTOR) {
            return group.width() >= 128 * group.segments().size()
                            || group.segments().size() == 1
                    ? LINEAR
                    : RANDOM;
        }
        int[] words = sampledWords();
        int best = RANDOM;
        int fewest = Integer.MAX_VALUE;
        for (int hash : HASHES) {
            int passes = passes(words, hash);
            best = passes < fewest ? hash : best;
            fewest = Math.min(fewest, passes);
        }
        return best;
    }

    /** The tile's word that each lane reads, for gathers from all over the tile. */
    private int[] sampledWords() {
        int[] words = new int[SAMPLED_GATHERS * Geometry.WARP];
        int warps = height * group.width() / (Geometry.WARP * Geometry.VECTOR);
        for (int i = 0; i < words.length; i++) {
            int gather = i / Geometry.WARP;
            int warp = gather * warps / SAMPLED_GATHERS;
            int position = (warp * Geometry.WARP + i % Geometry.WARP) * Geometry.VECTOR + gather * 3 % Geometry.VECTOR;
            int row = position / group.width();
            int column = position % group.width();
            ColumnGroup.Segment segment = group.segments().get(matrix.inputAt(column));
            long pitch = segment.slotsPerRow() == 0
                    ? Math.abs(matrix.strides()[segment.input()])
                    : (long) segment.slotsPerRow() * Geometry.VECTOR;
            words[i] = (int) (segment.firstSlot() * Geometry.VECTOR
                            + matrix.phase(segment.input())
                            + row * pitch
                            + column
                            - segment.column())
                    / 4;
        }
        return words;
    }

    private static int passes(int[] words, int hash) {
        int total = 0;
        int[] lastWord = new int[Geometry.WARP];
        int[] counts = new int[Geometry.WARP];
        for (int first = 0; first < words.length; first += Geometry.WARP) {
            Arrays.fill(lastWord, -1);
            Arrays.fill(counts, 0);
            int most = 0;
            for (int lane = 0; lane < Geometry.WARP; lane++) {
                int word = words[first + lane];
                // As `placed` in staged.cuh.
                int bank = (word ^ ((word >> 5) & 3) ^ (((word >> 7) * hash) >>> 27)) % Geometry.WARP;
                counts[bank] += lastWord[bank] == word ? 0 : 1;
                lastWord[bank] = word;
                most = Math.max(most, counts[bank]);
            }
            total += most;
        }
        return total;
    }
}
