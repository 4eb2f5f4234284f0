package dev.tilework.examples;

import dev.tilework.Batch;
import dev.tilework.Collation;
import dev.tilework.DType;
import dev.tilework.Ops;
import dev.tilework.Scalar;
import dev.tilework.Tensor;
import dev.tilework.TensorScope;
import java.nio.ByteOrder;
import java.util.List;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.complex.ListVector;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.arrow.vector.types.pojo.DictionaryEncoding;

/** Arrow's columns as tensors, with no copy. A column must stay open, and must not grow, while a view of it is in use. */
public final class ArrowColumns {
    private ArrowColumns() {}

    /** A float32 matrix, in one pass. A number gives a column, and a dictionary's code a one-hot row. A null gives zeros. */
    public static Tensor matrix(VectorSchemaRoot table, DictionaryProvider dictionaries) {
        List<Tensor> columns = table.getFieldVectors().stream()
                .map(column -> zeroAtNulls(column, features(column, dictionaries)))
                .toList();
        return Ops.concat(columns, 1);
    }

    private static Tensor features(FieldVector column, DictionaryProvider dictionaries) {
        DictionaryEncoding encoding = column.getField().getDictionary();
        if (encoding == null) {
            return stored(column).as(DType.FLOAT32).unsqueeze(1);
        }
        return stored(column)
                .oneHot(dictionaries.lookup(encoding.getId()).getVector().getValueCount(), DType.FLOAT32);
    }

    /** A view of the row of a table that each id or code names. A null gives zeros. */
    public static Tensor embedded(FieldVector ids, Tensor table) {
        return zeroAtNulls(ids, table.gather(0, stored(ids)));
    }

    /** A list column as a padded batch. A null element is 0. A null list is zeros, with no data in the mask. */
    public static Batch batch(ListVector lists, Collation collation) {
        Tensor offsets = viewOf(lists.getOffsetBuffer(), DType.INT32, lists.getValueCount() + 1);
        try (TensorScope scope = TensorScope.open()) {
            Batch all =
                    Ops.collate(zeroAtNulls(lists.getDataVector(), stored(lists.getDataVector())), offsets, collation);
            // Arrow lets a null list span elements.
            return lists.getNullCount() == 0
                    ? new Batch(scope.keep(all.values()), scope.keep(all.mask()))
                    : new Batch(
                            scope.keep(zeroAtNulls(lists, all.values()).copy()),
                            scope.keep(zeroAtNulls(lists, all.mask()).copy()));
        }
    }

    private static Tensor zeroAtNulls(FieldVector column, Tensor rows) {
        Tensor bitmap =
                viewOf(column.getValidityBuffer(), DType.UINT8, Math.ceilDiv(column.getValueCount(), Byte.SIZE));
        return rows.withNulls(bitmap, 0, Scalar.of(0));
    }

    /** Any value may lie under a null. */
    private static Tensor stored(FieldVector column) {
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
        return viewOf(column.getDataBuffer(), dtype, column.getValueCount());
    }

    private static Tensor viewOf(ArrowBuf memory, DType dtype, int count) {
        return Tensor.viewOf(
                memory.nioBuffer(0, Math.multiplyExact(count, dtype.bits() / 8)).order(ByteOrder.nativeOrder()), dtype);
    }
}
