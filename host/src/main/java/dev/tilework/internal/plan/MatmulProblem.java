package dev.tilework.internal.plan;

import dev.tilework.internal.number.FloatFormat;

/** Operand 0, of {@code rows} by {@code depth}, times operand 1, of {@code depth} by {@code columns}, into operand 2. */
public record MatmulProblem(
        FloatFormat format, int rows, int columns, int depth, Matrix left, Matrix right, int outStride)
        implements Problem {

    /** Row-major storage, or column-major if transposed, with {@code stride} elements between its lines. */
    public record Matrix(boolean transposed, int stride) {
        public long offset(long row, long column) {
            return transposed ? column * stride + row : row * stride + column;
        }
    }

    @Override
    public long outputBytes() {
        return (long) rows * columns * (format.bits() / 8);
    }
}
