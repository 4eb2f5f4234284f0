package dev.tilework.internal.move;

import dev.tilework.internal.number.FloatFormat;

/** Operand 0, of {@code rows} by {@code depth}, times operand 1, of {@code depth} by {@code columns}, into operand 2. No dim is 0. */
public record Product(FloatFormat format, int rows, int columns, int depth, Factor left, Factor right, int outStride)
        implements Work {

    /** Row-major storage, or column-major if transposed, with {@code stride} elements between its lines. */
    public record Factor(boolean transposed, int stride) {
        public long offset(long row, long column) {
            return transposed ? column * stride + row : row * stride + column;
        }
    }
}
