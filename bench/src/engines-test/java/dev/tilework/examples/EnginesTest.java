package dev.tilework.examples;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.tilework.Batch;
import dev.tilework.DType;
import dev.tilework.Device;
import dev.tilework.DeviceException;
import dev.tilework.Tensor;
import dev.tilework.compare.OnnxModel;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.Float8Vector;
import org.apache.arrow.vector.IntVector;
import org.apache.arrow.vector.VectorSchemaRoot;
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
    void arrowColumnsAreReadWhereTheyLie() {
        try (RootAllocator memory = new RootAllocator();
                Float8Vector price = new Float8Vector("price", memory);
                IntVector count = new IntVector("count", memory)) {
            for (int row = 0; row < 3; row++) {
                price.setSafe(row, row + 0.5);
                count.setSafe(row, 10 * row);
            }
            VectorSchemaRoot table = VectorSchemaRoot.of(price, count);
            table.setRowCount(3);
            Tensor prices = ArrowColumns.viewOf(price);
            price.set(2, -1);
            assertArrayEquals(new double[] {0.5, 1.5, -1}, prices.toDoubleArray());
            try (Tensor matrix = ArrowColumns.matrix(table)) {
                assertArrayEquals(new float[][] {{0.5f, 0}, {1.5f, 10}, {-1, 20}}, matrix.toFloatMatrix());
            }
            count.setNull(1);
            assertThrows(IllegalArgumentException.class, () -> ArrowColumns.matrix(table));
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
