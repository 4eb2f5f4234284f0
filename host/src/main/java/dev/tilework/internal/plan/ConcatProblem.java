package dev.tilework.internal.plan;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Matrices of equal height, side by side. Inputs of width 0 are left out.
 *
 * @param operands the operand that each input reads
 * @param columns the byte at which each input starts in an output row, then the row's width
 * @param strides each input's bytes from row to row
 * @param phases each operand's phase; the last operand is the output
 */
public record ConcatProblem(
        boolean stack,
        int elementBytes,
        long rows,
        int[] operands,
        long[] columns,
        long[] strides,
        long targetStride,
        int[] phases)
        implements Problem {

    public int inputs() {
        return operands.length;
    }

    public int target() {
        return phases.length - 1;
    }

    public long width(int input) {
        return columns[input + 1] - columns[input];
    }

    public long rowBytes() {
        return columns[inputs()];
    }

    public int phase(int input) {
        return phases[operands[input]];
    }

    /** The input that holds a byte of the output row. */
    public int inputAt(long column) {
        int found = Arrays.binarySearch(columns, column);
        return found >= 0 ? found : -found - 2;
    }

    @Override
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
    public int unit(int limit) {
        long all = limit | targetStride | phases[target()];
        for (int i = 0; i < inputs(); i++) {
            all |= columns[i + 1] | strides[i] | phase(i);
        }
        return (int) Long.lowestOneBit(all);
    }

    /** The same bytes as one box for each input. */
    CopyProblem asBoxes() {
        List<Box> boxes = new ArrayList<>(inputs());
        for (int i = 0; i < inputs(); i++) {
            boxes.add(Box.matrix(operands[i], target(), columns[i], width(i), rows, strides[i], targetStride));
        }
        return new CopyProblem(boxes, elementBytes, phases);
    }
}
