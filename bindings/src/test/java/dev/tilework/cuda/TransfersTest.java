package dev.tilework.cuda;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.tilework.Batch;
import dev.tilework.Collation;
import dev.tilework.DType;
import dev.tilework.Device;
import dev.tilework.Ops;
import dev.tilework.Tensor;
import dev.tilework.TensorLayout;
import dev.tilework.conformance.Cases;
import dev.tilework.conformance.OnDevice;
import dev.tilework.internal.inspect.Inspector;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Transfers beside kernels. On a driver that runs each stream as late as it may, a missing wait gives wrong values. */
class TransfersTest extends OnDevice {
    private static int[] counting(int from, int count) {
        return IntStream.range(from, from + count).toArray();
    }

    @Test
    void anOpWritesPinnedMemoryAndWaitsForItsUpload() {
        Tensor pinned = Tensor.pinned(device, DType.INT32, 2000);
        assertTrue(pinned.isPinned()
                && pinned.slice(0, 1, 2).isPinned()
                && !pinned.copy().isPinned());
        assertEquals(Device.cpu(), pinned.device());
        List<Tensor> sent = new ArrayList<>();
        for (int i = 0; i < 3; i++) {
            Ops.concat(List.of(Tensor.of(counting(i, 500)), Tensor.of(counting(i + 500, 1500))), 0, pinned);
            sent.add(pinned.to(device));
        }
        try (Tensor.Lease lease = pinned.lease()) {
            lease.buffer().putInt(0, -1);
        }
        IntStream.range(0, 3)
                .forEach(i -> assertArrayEquals(counting(i, 2000), sent.get(i).toIntArray()));
    }

    @Test
    void aDownloadIntoPinnedMemoryHasArrivedWhenItIsRead() {
        Tensor pinned = Tensor.pinned(device, DType.INT32, 100);
        List<Function<Tensor, Integer>> readers = List.of(
                tensor -> tensor.toIntArray()[1],
                tensor -> tensor.segment().getAtIndex(JAVA_INT, 1),
                tensor -> Ops.cast(tensor, DType.INT32).toIntArray()[1],
                tensor -> tensor.to(device).toIntArray()[1],
                tensor -> {
                    try (Tensor.Lease lease = tensor.lease()) {
                        return lease.buffer().getInt(Integer.BYTES);
                    }
                });
        for (int i = 0; i < readers.size(); i++) {
            pinned.copyFrom(ints(counting(i, 100)).copy());
            assertEquals(i + 1, readers.get(i).apply(pinned));
        }
    }

    @Test
    void pinnedMemoryIsPooledAndNotReusedUnderAnUpload() {
        device.releaseCache();
        List<Tensor> sent = new ArrayList<>();
        for (int i = 0; i < 20; i++) {
            try (Tensor pinned = Tensor.pinned(device, DType.INT32, 1024)) {
                pinned.copyFrom(counting(i, 1024));
                sent.add(pinned.to(device));
            }
        }
        long cached = device.pinnedMemory().cachedBytes();
        assertTrue(cached == 4096 || cached == 8192, cached + " bytes cached");
        device.releaseCache();
        assertEquals(0, device.pinnedMemory().cachedBytes());
        IntStream.range(0, 20)
                .forEach(i -> assertArrayEquals(counting(i, 1024), sent.get(i).toIntArray()));
        assertFalse(Tensor.pinned(Device.cpu(), DType.INT32, 1).isPinned());
    }

    @Test
    void aBatchedUploadGivesWhatEachToWould() {
        Cases.forSeeds(device, 20, cases -> {
            Cases onHost = new Cases(Device.cpu(), cases.random.nextLong());
            List<Tensor> tensors = new ArrayList<>();
            for (int i = cases.pick(0, 1, 12); i > 0; i--) {
                tensors.add(onHost.sample(onHost.dtype(), onHost.shape(onHost.pick(0, 1, 3), 3000), onHost.oneIn(2))
                        .view());
            }
            Tensor pixels =
                    onHost.sample(DType.UINT8, new long[] {5, 7, 3}, true).view();
            tensors.add(pixels.flip(2).permute(2, 0, 1).as(DType.FLOAT32).scaled(2, 1));
            tensors.add(Ops.cast(pixels, DType.FLOAT16).toLayout(TensorLayout.fractalNz(16)));
            tensors.add(ints(1, 2));
            tensors.add(Tensor.pinned(device, DType.INT32, 3));
            tensors.getLast().copyFrom(new int[] {3, 4, 5});
            tensors.add(Tensor.of(counting(0, cases.pick(0, 9, 1_200_000))));
            Collections.shuffle(tensors, new Random(cases.random.nextLong()));
            List<Tensor> uploaded = Ops.upload(tensors, device);
            for (int i = 0; i < tensors.size(); i++) {
                Tensor alone = tensors.get(i).to(device);
                assertEquals(
                        List.of(device, alone.dtype(), alone.isContiguous()),
                        List.of(
                                uploaded.get(i).device(),
                                uploaded.get(i).dtype(),
                                uploaded.get(i).isContiguous()));
                assertArrayEquals(alone.shape(), uploaded.get(i).shape());
                assertArrayEquals(tensors.get(i).toByteArray(), uploaded.get(i).toByteArray());
            }
        });
        Tensor closed = Tensor.of(new int[1]);
        closed.close();
        assertThrows(
                IllegalStateException.class, () -> Ops.upload(List.of(ints(1), Tensor.of(new int[1]), closed), device));
    }

    @Test
    void javaRowsForAGpuAreWrittenAsThoseForTheCpu() {
        int[][] rows = {{7, 8, 9}, {}, {5}};
        Collation collation = Collation.toLongest().as(DType.INT64);
        Batch out = new Batch(Tensor.empty(device, DType.INT64, 3, 3), Tensor.empty(device, DType.BOOL, 3, 3));
        assertEquals(
                Inspector.watch(Device.cpu(), () -> Ops.collate(rows, collation)),
                Inspector.watch(Device.cpu(), () -> Ops.collate(rows, collation, out)));
        assertArrayEquals(new long[] {7, 8, 9, 0, 0, 0, 5, 0, 0}, out.values().toLongArray());
        assertArrayEquals(new byte[] {1, 1, 1, 0, 0, 0, 1, 0, 0}, out.mask().toByteArray());
    }

    /** Each step overwrites or frees what the kernels before it still have to read. */
    @Test
    void transfersAndKernelsTakeEffectInTheOrderOfTheirCalls() {
        Tensor kept = Tensor.empty(device, DType.INT32, 300);
        List<Tensor> results = new ArrayList<>();
        List<Tensor> snapshots = new ArrayList<>();
        for (int i = 0; i < 30; i++) {
            kept.copyFrom(counting(i, 300));
            try (Tensor fresh = ints(counting(i + 300, 300))) {
                results.add(Ops.concat(List.of(kept, fresh), 0));
            }
            snapshots.add(Tensor.pinned(device, DType.INT32, 300));
            snapshots.getLast().copyFrom(kept);
            if (i % 7 == 0) {
                device.releaseCache();
            }
        }
        for (int i = 29; i >= 0; i--) {
            assertArrayEquals(counting(i, 600), results.get(i).toIntArray());
            assertArrayEquals(counting(i, 300), snapshots.get(i).toIntArray());
        }
    }
}
