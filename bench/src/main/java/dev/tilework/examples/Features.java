package dev.tilework.examples;

import dev.tilework.DType;
import dev.tilework.Device;
import dev.tilework.Ops;
import dev.tilework.Tensor;
import dev.tilework.TensorScope;
import java.util.List;
import java.util.stream.Stream;

/**
 * A table's columns, of three Java types, become one float32 matrix. The arrays are row-major.
 *
 * @param embeddings 16 for each row, taken as they are
 * @param counts 4 for each row, which are standardised, each by its own mean and deviation
 * @param prices 1 for each row, in cents, which become dollars
 * @param ages 1 for each row, in years, which are only cast
 */
public record Features(float[] embeddings, int[] counts, double[] prices, int[] ages) {
    public static final int EMBEDDING = 16;
    public static final int COUNTS = 4;
    public static final int WIDTH = EMBEDDING + COUNTS + 2;

    private static final double[] COUNT_MEAN = {500, 40, 7, 1200};
    private static final double[] COUNT_STD = {290, 25, 3, 700};

    public int rows() {
        return prices.length;
    }

    /** Views that do no work. On the CPU they show later writes to the arrays, so they can be made once and used for each batch. */
    public List<Tensor> columns(Device device) {
        try (TensorScope scope = TensorScope.open()) {
            return Stream.of(
                            Tensor.viewOf(embeddings, rows(), EMBEDDING),
                            Tensor.viewOf(counts, rows(), COUNTS)
                                    .as(DType.FLOAT32)
                                    .normalized(1, COUNT_MEAN, COUNT_STD),
                            Tensor.viewOf(prices, rows(), 1).scaled(0.01, 0).as(DType.FLOAT32),
                            Tensor.viewOf(ages, rows(), 1).as(DType.FLOAT32))
                    .map(column -> scope.keep(column.to(device)))
                    .toList();
        }
    }

    /** The matrix, of shape [rows, WIDTH], in one pass. */
    public Tensor matrix(Device device) {
        try (TensorScope scope = TensorScope.open()) {
            return scope.keep(Ops.concat(columns(device), 1));
        }
    }
}
