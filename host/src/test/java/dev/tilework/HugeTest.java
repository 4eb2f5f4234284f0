package dev.tilework;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.tilework.conformance.OnDevice;
import dev.tilework.io.Npy;
import dev.tilework.io.Npz;
import dev.tilework.io.Safetensors;
import dev.tilework.io.TensorArchive;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Over 2^31 elements and over 4 GiB. These need about 14 GiB of memory and 5 of disk, so they run only when asked for. */
@Tag("huge")
class HugeTest extends OnDevice {
    private static final long OVER_INT = (1L << 31) + 5;

    @AfterEach
    void freeMemory() {
        device.setCacheLimit(0);
    }

    /** Zeros, with 1, 2 and 3 in the first byte, one past 2^31, and the last. */
    private Tensor marked(DType dtype, long... shape) {
        Tensor tensor = zeros(dtype, shape);
        MemorySegment memory = tensor.segment();
        memory.set(JAVA_BYTE, 0, (byte) 1);
        memory.set(JAVA_BYTE, (1L << 31) + 1, (byte) 2);
        memory.set(JAVA_BYTE, memory.byteSize() - 1, (byte) 3);
        return tensor;
    }

    private static void assertHolds(Tensor result, long offset, MemorySegment expected) {
        assertEquals(-1, result.segment().asSlice(offset, expected.byteSize()).mismatch(expected));
    }

    @Test
    void concatAndStack() {
        Tensor big = marked(DType.INT8, OVER_INT);
        Tensor four = Tensor.of(new byte[] {4, 5, 6, 7});
        try (Tensor joined = Ops.concat(List.of(big, four, big), 0)) {
            assertHolds(joined, 0, big.segment());
            assertHolds(joined, OVER_INT, four.segment());
            assertHolds(joined, OVER_INT + 4, big.segment());
        }
        try (Tensor pairs = Ops.stack(List.of(big, big), -1)) {
            assertArrayEquals(
                    new byte[] {2, 2, 0, 0, 0, 0, 3, 3},
                    pairs.slice(0, -4, OVER_INT).toByteArray());
            assertHolds(Ops.flatten(pairs.slice(1, 1, 2).permute(1, 0)).contiguous(), 0, big.segment());
        }
    }

    @Test
    void concatOfLongRows() {
        Tensor big = marked(DType.UINT8, 3, 1L << 30);
        Tensor joined = Ops.concat(List.of(big, Tensor.full(device, DType.UINT8, Scalar.of(9), 3, 7)), 1);
        for (long row = 0; row < 3; row++) {
            assertHolds(joined, row * ((1L << 30) + 7), big.segment().asSlice(row << 30, 1L << 30));
        }
        assertArrayEquals(
                new byte[] {0, 9, 9, 9, 9, 9, 9, 9},
                joined.slice(0, 1, 2).slice(1, -8, (1L << 30) + 7).toByteArray());
    }

    @Test
    void padAndCollate() {
        Tensor big = marked(DType.UINT8, OVER_INT);
        try (Tensor padded = Ops.pad(big.reshape(-1, 1), Padding.lastAxisFirst(1, 0), Scalar.of(9))) {
            assertArrayEquals(
                    new byte[] {9, 2, 9, 0, 9, 0, 9, 3},
                    padded.slice(0, -4, OVER_INT).toByteArray());
        }
        try (Tensor wrapped = Ops.pad(big, Padding.lastAxisFirst(0, OVER_INT).withMode(Padding.Mode.WRAP))) {
            assertHolds(wrapped, OVER_INT, big.segment());
        }
        try (Batch batch = Ops.collate(List.of(big.slice(0, 0, 1), big), Collation.toLongest())) {
            assertHolds(batch.values(), OVER_INT, big.segment());
            assertArrayEquals(
                    new boolean[] {false, true},
                    batch.mask().slice(1, -1, OVER_INT).toBooleanArray());
        }
    }

    @Test
    void castAndNdtri() {
        Tensor halves = Ops.cast(marked(DType.UINT8, OVER_INT), DType.BFLOAT16);
        assertArrayEquals(
                new float[] {2, 0, 0, 3}, halves.slice(0, -4, OVER_INT).toFloatArray());
        halves.slice(0, -1, OVER_INT).copyFrom(new short[] {0x3E80});
        Ops.ndtri(halves, halves);
        assertArrayEquals(
                new float[] {Float.NEGATIVE_INFINITY, -0.67578125f},
                halves.slice(0, -2, OVER_INT).toFloatArray());
    }

    @Test
    void matmulReachesFarRows() {
        Tensor big = marked(DType.FLOAT64, 2, (1L << 28) + 1);
        Tensor corner = big.slice(1, -2, (1L << 28) + 1);
        corner.copyFrom(new double[] {1, 2, 3, 4});
        assertArrayEquals(
                new double[] {7, 10, 15, 22}, Ops.matmul(corner, corner).toDoubleArray());
    }

    @Test
    void everyFileFormat(@TempDir Path folder) throws IOException {
        Tensor big = marked(DType.INT16, OVER_INT);
        Path file = folder.resolve("big");
        Npy.write(file, big);
        for (boolean map : new boolean[] {true, false}) {
            try (Tensor back = map ? Npy.map(file) : Npy.read(file)) {
                assertHolds(back, 0, big.segment());
            }
        }
        for (boolean zip : new boolean[] {true, false}) {
            Files.delete(file);
            if (zip) {
                Npz.write(file, Map.of("x", big));
            } else {
                Safetensors.write(file, Map.of("x", big));
            }
            try (TensorArchive archive = zip ? Npz.open(file) : Safetensors.open(file);
                    Tensor back = archive.read("x")) {
                assertHolds(back, 0, big.segment());
            }
        }
    }
}
