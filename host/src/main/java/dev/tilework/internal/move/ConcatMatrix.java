package dev.tilework.internal.move;

import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/**
 * A pattern in a move: copies of matrices of equal height, side by side. Most concats and stacks have it. It counts bytes.
 *
 * @param columns the byte at which each input starts in an output row, then the row's width
 * @param strides each input's bytes from row to row
 */
public record ConcatMatrix(Move move, long rows, long[] columns, long[] strides, long targetStride) {
    public static Optional<ConcatMatrix> in(Move move) {
        List<Region> regions = move.regions();
        if (regions.isEmpty()) {
            return Optional.empty();
        }
        Region first = regions.getFirst();
        boolean oneRow = first.rank() == 0;
        long[] columns = new long[regions.size() + 1];
        long[] strides = new long[regions.size()];
        for (int i = 0; i < strides.length; i++) {
            Region region = regions.get(i);
            boolean beside = region.isCopy()
                    && region.target() == first.target()
                    && region.targetOffset() == first.targetOffset() + columns[i]
                    && region.rank() == (oneRow ? 0 : 1)
                    && (oneRow
                            || (region.extent(0) == first.extent(0)
                                    && region.targetStride(0) == first.targetStride(0)));
            if (!beside) {
                return Optional.empty();
            }
            columns[i + 1] = columns[i] + region.run();
            strides[i] = oneRow ? region.run() : region.sourceStride(0);
        }
        return Optional.of(new ConcatMatrix(
                move, first.runs(), columns, strides, oneRow ? columns[strides.length] : first.targetStride(0)));
    }

    /** A lone dense input has merged into one run. This cuts it into rows again, and leaves other matrices alone. */
    public ConcatMatrix inRows(long count) {
        long width = rowBytes() / count;
        return rows > 1 || inputs() > 1 || width * count != rowBytes()
                ? this
                : new ConcatMatrix(move, count, new long[] {0, width}, new long[] {width}, width);
    }

    /** The region that copies an input. */
    public Region region(int input) {
        return move.regions().get(input);
    }

    /** An input's region with a dim for its rows, even if there is only one or they have merged. */
    public Region rowsOf(int input) {
        Region whole = region(input);
        return new Region(
                whole.source(),
                whole.steps(),
                whole.target(),
                whole.sourceOffset(),
                whole.targetOffset(),
                0,
                width(input),
                new long[] {rows},
                new long[] {strides[input]},
                new long[] {targetStride},
                new long[1]);
    }

    public long targetOffset() {
        return region(0).targetOffset();
    }

    public int targetPhase() {
        return (int) (move.phases()[target()] + targetOffset()) & 15;
    }

    public int inputs() {
        return strides.length;
    }

    public int target() {
        return region(0).target();
    }

    public long width(int input) {
        return columns[input + 1] - columns[input];
    }

    public long rowBytes() {
        return columns[inputs()];
    }

    public int phase(int input) {
        return (int) (move.phases()[region(input).operand()] + region(input).sourceOffset()) & 15;
    }

    /** The input that holds a byte of the output row. */
    public int inputAt(long column) {
        int found = Arrays.binarySearch(columns, column);
        return found >= 0 ? found : -found - 2;
    }

    public long outputBytes() {
        return rows * rowBytes();
    }

    public boolean equalWidths() {
        for (int i = 1; i < inputs(); i++) {
            if (width(i) != width(0)) {
                return false;
            }
        }
        return true;
    }

    public boolean denseInputs() {
        for (int i = 0; i < inputs(); i++) {
            if (strides[i] != width(i)) {
                return false;
            }
        }
        return true;
    }

    /** The largest power of two, up to {@code limit}, that divides every width, stride and phase. */
    public int alignment(int limit) {
        long all = limit | targetStride | targetPhase();
        for (int i = 0; i < inputs(); i++) {
            all |= columns[i + 1] | strides[i] | phase(i);
        }
        return (int) Long.lowestOneBit(all);
    }
}
