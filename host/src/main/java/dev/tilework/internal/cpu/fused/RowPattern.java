package dev.tilework.internal.cpu.fused;

import static java.lang.Math.ceilDiv;

import dev.tilework.internal.move.Step;
import java.util.List;

/**
 * What some regions write to each row of a target, when together they write all of it. It knows nothing of operands, constants or the number of rows, so batches of every size share one pattern.
 *
 * @param constants the longs that a run stages for the parts' fills and scales
 * @param sourceBytes the stride between the rows of each source
 */
record RowPattern(int constants, int rowBytes, List<Integer> sourceBytes, List<Part> parts) {
    /**
     * A run of bytes, or one converted element.
     *
     * @param source -1 for a fill
     * @param from its first byte in a row of its source
     * @param constant the first of the staged constants that it takes: two for a fill, and three for each scale
     */
    record Part(int source, int from, int to, int bytes, List<Step> steps, int constant) {
        @Override
        public boolean equals(Object other) {
            return other instanceof Part part
                    && source == part.source
                    && from == part.from
                    && to == part.to
                    && bytes == part.bytes
                    && constant == part.constant
                    && Step.planAlike(steps, part.steps);
        }

        @Override
        public int hashCode() {
            return (source * 31 + from) * 31 + to;
        }
    }

    /** Enough words to pay for a call. */
    private static final int MIN_WORDS = 32;

    /** The rows that are written at once. They are whole longs in the target and in every source. */
    int groupRows() {
        int strides = rowBytes | Long.BYTES;
        for (int stride : sourceBytes) {
            strides |= stride;
        }
        int whole = Long.BYTES / Integer.lowestOneBit(strides);
        return whole * ceilDiv(MIN_WORDS * Long.BYTES, whole * rowBytes);
    }

    /** The longs in a group of rows with this stride. */
    int groupWords(int stride) {
        return groupRows() * stride / Long.BYTES;
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof RowPattern pattern
                && rowBytes == pattern.rowBytes
                && sourceBytes.equals(pattern.sourceBytes)
                && parts.equals(pattern.parts);
    }

    @Override
    public int hashCode() {
        return 31 * parts.hashCode() + rowBytes;
    }
}
