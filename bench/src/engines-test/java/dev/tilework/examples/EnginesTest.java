package dev.tilework.examples;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.tilework.Batch;
import dev.tilework.Collation;
import dev.tilework.DType;
import dev.tilework.Device;
import dev.tilework.DeviceException;
import dev.tilework.Tensor;
import dev.tilework.TensorScope;
import dev.tilework.compare.OnnxModel;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.BitVectorHelper;
import org.apache.arrow.vector.Float8Vector;
import org.apache.arrow.vector.IntVector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.complex.ListVector;
import org.apache.arrow.vector.complex.impl.UnionListWriter;
import org.apache.arrow.vector.dictionary.Dictionary;
import org.apache.arrow.vector.dictionary.DictionaryProvider.MapDictionaryProvider;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.DictionaryEncoding;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.arrow.vector.util.Text;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.resource.ResourceInformation;
import org.junit.jupiter.api.Test;

class EnginesTest {
    @Test
    void oneBufferServesOnnxRuntimeAndDjl() throws Exception {
        byte[] maskedSum = new OnnxModel()
                .input("ids", DType.INT64, -1, -1)
                .input("mask", DType.INT64, -1, -1)
                .output("sums", DType.INT64, -1)
                .constant("axes", 1)
                .node("Mul", List.of("ids", "mask"), "masked", Map.of())
                .node("ReduceSum", List.of("masked", "axes"), "sums", Map.of("keepdims", 0))
                .toBytes();
        try (Batch batch = Tokens.batch(new int[][] {{101, 7, 102}, {5}})) {
            assertArrayEquals(new long[] {2, 3}, batch.values().shape());
            assertArrayEquals(new long[] {210, 5}, TokenBatch.inOnnxRuntime(batch, maskedSum));
            assertEquals(1, batch.values().toLongArray()[5]);
            assertArrayEquals(new long[] {210, 5}, TokenBatch.inDjl(batch));
            // DJL wrote into the tensor's own memory.
            assertEquals(0, batch.values().toLongArray()[5]);
        }
    }

    @Test
    void sparkTasksAssembleFeatures() {
        SparkConf settings = new SparkConf()
                .setMaster("local[2]")
                .setAppName("features")
                .set("spark.ui.enabled", "false")
                .set("spark.driver.bindAddress", "127.0.0.1")
                .set("spark.driver.host", "127.0.0.1");
        try (JavaSparkContext spark = new JavaSparkContext(settings)) {
            List<SparkFeatures.Columns> blocks = IntStream.range(0, 6)
                    .mapToObj(i -> new SparkFeatures.Columns(new float[] {i, 2, 3, 4}, new float[] {0.5f, 0.975f}))
                    .toList();
            List<float[]> matrices =
                    SparkFeatures.assemble(spark.parallelize(blocks, 3)).collect();
            assertEquals(6, matrices.size());
            for (int i = 0; i < 6; i++) {
                assertArrayEquals(new float[] {i, 2, 0, 1, 3, 4, 1.959964f, 1}, matrices.get(i), 1e-6f);
            }
        }
    }

    @Test
    void arrowsNullsAndCodesBecomeFeatures() {
        DictionaryEncoding encoding = new DictionaryEncoding(1, false, new ArrowType.Int(32, true));
        try (RootAllocator memory = new RootAllocator();
                TensorScope _ = TensorScope.open();
                Float8Vector price = new Float8Vector("price", memory);
                VarCharVector names = new VarCharVector("names", memory);
                IntVector colour =
                        new IntVector("colour", new FieldType(true, encoding.getIndexType(), encoding), memory)) {
            names.setSafe(0, new Text("red"));
            names.setSafe(1, new Text("blue"));
            names.setValueCount(2);
            for (int row = 0; row < 3; row++) {
                price.setSafe(row, row + 0.5);
                colour.setSafe(row, new int[] {1, 0, 77}[row]);
            }
            price.setNull(1);
            colour.setNull(2);
            VectorSchemaRoot table = VectorSchemaRoot.of(price, colour);
            table.setRowCount(3);
            assertArrayEquals(
                    new float[][] {{0.5f, 0, 1}, {0, 1, 0}, {2.5f, 0, 0}},
                    ArrowColumns.matrix(table, new MapDictionaryProvider(new Dictionary(names, encoding)))
                            .toFloatMatrix());
            Tensor embedded = ArrowColumns.embedded(colour, Tensor.of(new float[][] {{1, 2}, {3, 4}}));
            colour.set(1, 1);
            assertArrayEquals(new float[][] {{3, 4}, {3, 4}, {0, 0}}, embedded.toFloatMatrix());
        }
    }

    @Test
    void anArrowListBecomesABatch() {
        try (RootAllocator memory = new RootAllocator();
                TensorScope _ = TensorScope.open();
                ListVector history = ListVector.empty("history", memory)) {
            UnionListWriter writer = history.getWriter();
            for (int[] row : new int[][] {{1, 2, 3}, {4}, {5}}) {
                writer.startList();
                IntStream.of(row).forEach(writer::writeInt);
                writer.endList();
            }
            history.setValueCount(3);
            ((IntVector) history.getDataVector()).setNull(2);
            Collation latest = Collation.toLength(2).truncateOn(Collation.Side.LEFT);
            assertArrayEquals(
                    new int[][] {{2, 0}, {4, 0}, {5, 0}},
                    ArrowColumns.batch(history, latest).values().toIntMatrix());
            BitVectorHelper.unsetBit(history.getValidityBuffer(), 1);
            Batch batch = ArrowColumns.batch(history, latest);
            assertArrayEquals(
                    new int[][] {{2, 0}, {0, 0}, {5, 0}}, batch.values().toIntMatrix());
            assertArrayEquals(new long[] {2, 0, 1}, batch.lengths());
        }
    }

    @Test
    void aTaskUsesTheGpuThatSparkAssigned() {
        assertSame(Device.cpu(), SparkFeatures.assigned(Map.of()));
        Map<String, ResourceInformation> first = Map.of("gpu", new ResourceInformation("gpu", new String[] {"0"}));
        if (Device.cudaCount() > 0) {
            assertSame(Device.cuda(0), SparkFeatures.assigned(first));
        } else {
            assertThrows(DeviceException.class, () -> SparkFeatures.assigned(first));
        }
    }
}
