package dev.tilework.examples;

import dev.tilework.DType;
import dev.tilework.Ops;
import dev.tilework.Tensor;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;

/** Arrow's numeric columns as tensors, with no copy. */
public final class ArrowColumns {
    private ArrowColumns() {}

    /** A vector on the column's own memory. The column must stay open, and must not grow, while the view is in use. */
    public static Tensor viewOf(FieldVector column) {
        DType dtype =
                switch (column.getMinorType()) {
                    case TINYINT -> DType.INT8;
                    case SMALLINT -> DType.INT16;
                    case INT -> DType.INT32;
                    case BIGINT -> DType.INT64;
                    case FLOAT4 -> DType.FLOAT32;
                    case FLOAT8 -> DType.FLOAT64;
                    default ->
                        throw new IllegalArgumentException(
                                "the column " + column.getName() + " is " + column.getMinorType() + ", not a number");
                };
        // Arrow leaves any value under a null.
        if (column.getNullCount() > 0) {
            throw new IllegalArgumentException("the column " + column.getName() + " has nulls; fill them first");
        }
        ByteBuffer data =
                column.getDataBuffer().nioBuffer(0, Math.multiplyExact(column.getValueCount(), dtype.bits() / 8));
        return Tensor.viewOf(data.order(ByteOrder.nativeOrder()), dtype);
    }

    /** A float32 matrix with a row for each of the table's. Columns of any numeric types are cast and joined in one pass. */
    public static Tensor matrix(VectorSchemaRoot table) {
        List<Tensor> columns = table.getFieldVectors().stream()
                .map(column -> viewOf(column).as(DType.FLOAT32))
                .toList();
        return Ops.stack(columns, 1);
    }
}
