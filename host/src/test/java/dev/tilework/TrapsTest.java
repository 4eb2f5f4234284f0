package dev.tilework;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.tilework.conformance.ChildJvm;
import dev.tilework.conformance.Logged;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Released calls that can mislead keep their behaviour, and each warns once in a JVM's life. */
class TrapsTest {
    @Test
    void eachWarnsOnce() {
        assertEquals("", ChildJvm.run(TrapsTest.class, "fallIntoEach", Map.of()));
    }

    static void fallIntoEach() {
        Logged logged = Logged.fromNowOn();
        int[][] rows = {{1, 2, 3}};
        Collation truncating = Collation.toLongest().truncateOn(Collation.Side.RIGHT);
        Tensor.wrap(ByteBuffer.allocate(4), DType.UINT8, 4).close();
        Tensor.wrap(ByteBuffer.allocate(4).order(ByteOrder.nativeOrder()), DType.FLOAT32, 1)
                .close();
        Tensor.wrap(MemorySegment.ofArray(new short[1]), DType.FLOAT16, 1).close();
        Ops.collate(rows, truncating.atMost(2)).close();
        Ops.collate(rows, Collation.toShape(2).truncateOn(Collation.Side.LEFT)).close();
        assertEquals(List.of(), logged.messages());

        for (int round = 0; round < 2; round++) {
            try (TensorScope _ = TensorScope.open()) {
                assertArrayEquals(
                        new float[] {4.6006e-41f},
                        Tensor.wrap(ByteBuffer.allocate(4).putFloat(1).flip(), DType.FLOAT32, 1)
                                .toFloatArray());
                assertEquals(
                        2,
                        Tensor.wrap(MemorySegment.ofArray(new int[3]), DType.INT32, 2)
                                .size());
                assertArrayEquals(
                        new float[] {Float.MIN_VALUE},
                        Tensor.wrap(MemorySegment.ofArray(new int[] {1}), DType.FLOAT32, 1)
                                .toFloatArray());
                assertEquals(3, Ops.collate(rows, truncating).values().size());
            }
        }
        List<String> expected =
                List.of("BIG_ENDIAN.*viewOf", "12 bytes.*viewOf", "int\\[].*viewOf", "truncateOn.*atMost");
        assertEquals(expected.size(), logged.messages().size());
        for (int i = 0; i < expected.size(); i++) {
            assertTrue(
                    logged.messages().get(i).matches(".*" + expected.get(i) + ".*"),
                    logged.messages().get(i));
        }
    }
}
