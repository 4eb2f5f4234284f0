package dev.tilework.conformance;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.tilework.DType;
import dev.tilework.Device;
import dev.tilework.Ops;
import dev.tilework.Tensor;
import dev.tilework.TensorLayout;
import dev.tilework.io.Npy;
import dev.tilework.io.Npz;
import dev.tilework.io.Safetensors;
import dev.tilework.io.TensorArchive;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The rules of views, converted or not. */
class ViewTest extends OnDevice {
    private static final double[] TWO = {1, 2};

    private static void misused(String messagePart, org.junit.jupiter.api.function.Executable call) {
        String message = assertThrows(IllegalStateException.class, call).getMessage();
        assertTrue(message.contains(messagePart), message);
    }

    @Test
    void axesAreFlippedDroppedAndAdded() {
        Tensor x = ints(1, 2, 3, 4, 5, 6).reshape(2, 3);
        assertArrayEquals(new int[] {3, 2, 1, 6, 5, 4}, x.flip(-1).toIntArray());
        assertArrayEquals(new int[] {3, 6}, x.select(1, -1).toIntArray());
        assertArrayEquals(new long[] {2, 3, 1}, x.unsqueeze(-1).shape());
        assertArrayEquals(new long[] {6, 3, 1}, x.unsqueeze(0).strides());
        assertArrayEquals(new long[] {2, 3}, x.unsqueeze(1).squeeze(-2).shape());
        assertEquals(0, zeros(DType.INT8, 0, 2).flip(0).copy().size());
        x.flip(0).select(0, 0).copyFrom(new int[] {7, 8, 9});
        assertArrayEquals(new int[] {1, 2, 3, 7, 8, 9}, x.toIntArray());

        refused("flip: axis 2 is out of range", () -> x.flip(2));
        refused("index 3 is out of range for axis 1 of shape [2, 3]; use -3 to 2", () -> x.select(1, 3));
        refused("has length 2, not 1", () -> x.squeeze(0));
        refused("unsqueeze: axis 3 is out of range", () -> x.unsqueeze(3));
        refused("rank 33", () -> zeros(DType.INT8, new long[32]).unsqueeze(0));
        refused("split a byte", () -> zeros(DType.FLOAT4_E2M1, 4).flip(0));
    }

    @Test
    void aCopyIsAlwaysNewAndWritable() {
        Tensor x = ints(1, 2);
        Tensor copy = x.copy();
        copy.copyFrom(new int[] {3, 4});
        assertArrayEquals(new int[] {1, 2}, x.toIntArray());
        Tensor nz = x.reshape(1, 2).toLayout(TensorLayout.fractalNz(2));
        assertEquals(nz.layout(), nz.copy().layout());
    }

    @Test
    void aConvertedViewDoesNoWorkAndShowsLaterWrites() {
        Tensor x = ints(1, 2, 3, 4).reshape(2, 2);
        double[] mean = {1, 2};
        long live = device.memory().liveBytes();
        ran.clear();
        Tensor view = x.as(DType.FLOAT32)
                .flip(1)
                .normalized(1, mean, new double[] {2, 4})
                .permute(1, 0)
                .as(DType.FLOAT16);
        assertEquals(List.of(), ran);
        assertEquals(live, device.memory().liveBytes());
        mean[0] = 100;
        x.copyFrom(new int[] {10, 3, 18, 7});
        x.close();
        assertArrayEquals(new float[] {1, 3, 2, 4}, view.toFloatArray());
        assertTrue(view.toString().startsWith("tensor([[1.0, 3.0],\n        [2.0, 4.0]]"), view.toString());
    }

    @Test
    void aConvertedViewHasNoMemoryToShowOrWrite() {
        for (DType dtype : List.of(DType.FLOAT32, DType.INT32)) {
            Tensor view = ints(1, 2).as(dtype);
            assertFalse(view.isContiguous());
            assertTrue(view.contiguous().isContiguous());
            misused("contiguous()", view::strides);
            misused("contiguous()", view::segment);
            misused("contiguous()", view::asByteBuffer);
            misused("contiguous()", view::lease);
            refused("read-only", () -> view.copyFrom(zeros(dtype, 2)));
            refused("read-only", () -> view.copyFrom(Tensor.zeros(Device.cpu(), dtype, 2)));
            refused("read-only", () -> Ops.cast(zeros(DType.INT8, 2), dtype, view));
        }
    }

    @Test
    void anOutputMayNotOverlapWhatAViewReads() {
        Tensor x = Tensor.of(new float[] {1, 2, 3, 4}).to(device);
        refused(
                "overlaps input 0",
                () -> x.slice(0, 1, 3)
                        .copyFrom(x.slice(0, 0, 2).as(DType.FLOAT64).as(DType.FLOAT32)));
        x.slice(0, 2, 4)
                .copyFrom(x.slice(0, 0, 2).as(DType.FLOAT64).scaled(0.25, 0).as(DType.FLOAT32));
        assertArrayEquals(new float[] {1, 2, 0.25f, 0.5f}, x.toFloatArray());
        Tensor last = x.slice(0, 3, 4);
        assertArrayEquals(
                new float[] {Float.POSITIVE_INFINITY},
                Ops.ndtri(last.scaled(2, 0), last).toFloatArray());
    }

    @Test
    void scalingKeepsTheSignOfZeroAndRoundsOnce() {
        Tensor x = Tensor.of(new float[] {-0f, 1 + 0x1p-12f}).to(device);
        assertArrayEquals(
                new float[] {-0f, 0x1p-13f},
                x.normalized(0, new double[] {0, 1}, TWO).toFloatArray());
        assertEquals(0x1p-11f + 0x1p-24f, x.scaled(1 + 0x1p-12, -1).toFloatArray()[1]);
    }

    @Test
    void aLongChainStillGivesEachStepsValue() {
        Tensor x = ints(0, 1).as(DType.FLOAT32);
        for (int i = 0; i < 50; i++) {
            x = i % 5 == 0 ? x.scaled(0, new double[] {1, 1}, TWO) : x.scaled(1, 1);
        }
        assertArrayEquals(new float[] {50, 61}, x.toFloatArray());
    }

    @Test
    void badConversionsAreRefusedByName() {
        Tensor x = zeros(DType.FLOAT32, 2, 3);
        refused("scaled: dtype int32 is not a float", () -> ints(1).scaled(2, 0));
        refused("mean has 2 entries and std 2, but axis 1 of shape [2, 3] needs 3", () -> x.normalized(1, TWO, TWO));
        refused("std[1] is -0.0", () -> x.normalized(0, TWO, new double[] {1, -0.0}));
        refused("scaled: axis 2 is out of range", () -> x.scaled(2, TWO, TWO));
        refused("shift is null", () -> x.scaled(0, TWO, null));
        refused("as: the dtype is null", () -> x.as(null));
        refused("complex types are only copied", () -> x.as(DType.COMPLEX64));
        refused("split a byte", () -> ints(1).as(DType.FLOAT4_E2M1));
        refused("FRACTAL_NZ", () -> x.toLayout(TensorLayout.fractalNz(2)).as(DType.FLOAT16));
        for (double sigma : new double[] {0, -1, Double.NaN}) {
            refused("sigma is " + sigma + "; it must be positive", () -> Ops.ndtri(x, 0, sigma));
        }
    }

    @Test
    void aMoveToAnotherDeviceIsASnapshotOfTheNarrowerSide() {
        byte[] pixels = new byte[6000];
        Arrays.setAll(new int[6000], i -> pixels[i] = (byte) i);
        Tensor planes = Tensor.viewOf(pixels, DType.UINT8, 40, 50, 3)
                .flip(2)
                .permute(2, 0, 1)
                .as(DType.FLOAT32)
                .normalized(0, new double[] {1, 2, 3}, new double[] {4, 5, 6});
        float[] expected = planes.toFloatArray();
        long live = device.memory().liveBytes();
        Tensor moved = planes.to(device);
        if (device.isCuda()) {
            assertEquals(6000, device.memory().liveBytes() - live);
            Tensor narrowed = Tensor.viewOf(new double[100]).as(DType.FLOAT16).to(device);
            assertEquals(6200, device.memory().liveBytes() - live);
            assertTrue(narrowed.isContiguous());
            Arrays.fill(pixels, (byte) 0);
        }
        assertArrayEquals(expected, moved.toFloatArray());
    }

    @Test
    void filesTakeConvertedViews(@TempDir Path folder) throws IOException {
        for (long[] shape : new long[][] {{3, 7}, {700_001}, {2, 300_001}, {3001, 101}}) {
            int[] values = IntStream.range(0, Oracle.count(shape)).toArray();
            Tensor view = Tensor.viewOf(values, shape)
                    .as(DType.FLOAT32)
                    .scaled(0.5, 1)
                    .flip(0)
                    .to(device);
            float[] expected = view.toFloatArray();
            Npy.write(folder.resolve("a.npy"), view);
            Npz.write(folder.resolve("a.npz"), Map.of("x", view));
            Safetensors.write(folder.resolve("a.safetensors"), Map.of("x", view));
            assertArrayEquals(expected, Npy.read(folder.resolve("a.npy")).toFloatArray());
            try (TensorArchive npz = Npz.open(folder.resolve("a.npz"));
                    TensorArchive safe = Safetensors.open(folder.resolve("a.safetensors"))) {
                assertArrayEquals(expected, npz.read("x").toFloatArray());
                assertArrayEquals(expected, safe.read("x").toFloatArray());
            }
        }
    }
}
