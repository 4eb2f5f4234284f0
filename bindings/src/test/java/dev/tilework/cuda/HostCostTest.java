package dev.tilework.cuda;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.tilework.Batch;
import dev.tilework.Collation;
import dev.tilework.DType;
import dev.tilework.Device;
import dev.tilework.Ops;
import dev.tilework.Pooling;
import dev.tilework.Tensor;
import dev.tilework.TensorScope;
import dev.tilework.conformance.ChildJvm;
import dev.tilework.internal.bridge.Internals;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import jcuda.driver.CUdeviceptr;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What warm work asks of the driver, by the stand-in's counts. Each scenario is a static method, run in a JVM of its own. */
class HostCostTest {
    @ParameterizedTest
    @CsvSource({
        "smallUploadsNeverWait, FAKE_CUDA_BUSY, 1",
        "theNextUploadOverlapsTheLatestKernels, FAKE_CUDA_BUSY, 1",
        "pinnedMemoryIsNotStaged, FAKE_CUDA_BUSY, 1",
        "aThousandInputsTravelInTheParameters, FAKE_CUDA_BUSY, 1",
        "lookupsAndOutputsNeverWait, FAKE_CUDA_BUSY, 1",
        "varyingSizesFreeNothing, FAKE_CUDA_MEMORY, 2147483648",
        "aTableTakesThePlaceOfCachedBlocks, FAKE_CUDA_MEMORY, 10485760",
        "wrapTakesAdjacentSegments, FAKE_CUDA_SEGMENT, 4096"
    })
    void scenario(String name, String variable, String value) {
        assertEquals(
                "", ChildJvm.run(HostCostTest.class, name, Map.of(variable, value), Fixture.flag(), ChildJvm.SCOPED));
    }

    private static long waits() {
        return FakeDriver.calls("cuEventSynchronize") + FakeDriver.calls("cuStreamSynchronize");
    }

    static void smallUploadsNeverWait() {
        Device gpu = Device.cuda(0);
        List<Tensor> items = Collections.nCopies(64, Tensor.of(new long[300]));
        FakeDriver.failNextNew(0);
        items.forEach(item -> item.to(gpu));
        assertEquals(64, FakeDriver.calls("cuMemcpyHtoDAsync_v2"));
        Ops.upload(items, gpu);
        assertEquals(65, FakeDriver.calls("cuMemcpyHtoDAsync_v2"));
        assertEquals(0, waits());
    }

    static void theNextUploadOverlapsTheLatestKernels() {
        Device gpu = Device.cuda(0);
        Tensor batch = Tensor.of(new int[1000]);
        long last = 0;
        for (int i = 0; i < 10; i++) {
            FakeDriver.failNextNew(0);
            try (Tensor uploaded = batch.to(gpu)) {
                long address =
                        Internals.access().handle(uploaded).storage().buffer().address();
                assertTrue(address != last, "the upload took the block that the latest kernel reads");
                last = address;
                Ops.cast(uploaded, DType.INT64).close();
            }
            assertTrue(i < 2 || FakeDriver.calls("cuMemAlloc_v2") == 0);
            assertEquals(0, waits());
        }
    }

    static void lookupsAndOutputsNeverWait() {
        Device gpu = Device.cuda(0);
        Tensor ids = Tensor.zeros(gpu, DType.INT32, 256);
        Tensor table = Tensor.zeros(gpu, DType.FLOAT32, 2048, 256);
        List<Tensor> columns = new ArrayList<>(List.of(table.permute(1, 0)));
        for (int i = 0; i < 20; i++) {
            columns.addAll(List.of(table.gather(0, ids.clamped(0, i)), ids.oneHot(3, DType.FLOAT32)));
        }
        FakeDriver.failNextNew(0);
        Tensor matrix = Ops.concat(columns, 1);
        assertEquals(3, FakeDriver.calls("cuLaunchKernel"), "the converted indices, the lookups and the transpose");
        Batch batch = Ops.collate(table, ids, Collation.toLength(2));
        batch.positionIds();
        Ops.argmax(Ops.pool(batch.values(), batch.mask(), Pooling.MEAN), 1);
        assertEquals(List.of(0L, 0L), List.of(waits(), FakeDriver.calls("cuMemcpyDtoHAsync_v2")));
        assertArrayEquals(
                new float[] {0, 1, 0},
                matrix.select(0, 255).slice(0, 2048 + 255, 2048 + 258).toFloatArray());
    }

    static void pinnedMemoryIsNotStaged() {
        Device gpu = Device.cuda(0);
        Tensor pinned = Tensor.pinned(gpu, DType.UINT8, 20 << 20);
        FakeDriver.failNextNew(0);
        pinned.copyFrom(pinned.to(gpu));
        assertEquals(
                List.of(1L, 1L, 0L, 0L),
                List.of(
                        FakeDriver.calls("cuMemcpyHtoDAsync_v2"),
                        FakeDriver.calls("cuMemcpyDtoHAsync_v2"),
                        FakeDriver.calls("cuMemHostAlloc"),
                        waits()));
    }

    static void aThousandInputsTravelInTheParameters() {
        List<Tensor> parts = IntStream.range(0, 1000)
                .mapToObj(i -> Tensor.of(new int[] {i}).to(Device.cuda(0)))
                .toList();
        Runnable concat = () -> Ops.concat(parts, 0).close();
        assertArrayEquals(
                IntStream.range(0, 1000).toArray(), Ops.concat(parts, 0).toIntArray());
        concat.run();
        FakeDriver.failNextNew(0);
        var thread = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
        long before = thread.getCurrentThreadAllocatedBytes();
        concat.run();
        long garbage = thread.getCurrentThreadAllocatedBytes() - before;
        assertEquals(0, FakeDriver.calls("cuMemcpyHtoDAsync_v2"));
        assertTrue(garbage < 64L * parts.size(), garbage + " bytes");
    }

    static void varyingSizesFreeNothing() {
        Device gpu = Device.cuda(0);
        Random random = new Random(1);
        for (int step = 0; step < 600; step++) {
            if (step == 400) {
                FakeDriver.failNextNew(0);
            }
            try (TensorScope _ = TensorScope.open()) {
                long bytes = random.nextLong(4 << 20, 32 << 20);
                LongStream.of(1, 1, 1, 2).forEach(times -> Tensor.empty(gpu, DType.UINT8, times * bytes));
            }
        }
        assertEquals(0, FakeDriver.calls("cuMemFree_v2") + FakeDriver.calls("cuMemAlloc_v2"));
    }

    static void aTableTakesThePlaceOfCachedBlocks() {
        Device gpu = Device.cuda(0);
        Tensor part = Tensor.of(new int[] {7}).to(gpu);
        Tensor out = Tensor.empty(gpu, DType.INT32, 5000);
        Tensor.empty(gpu, DType.UINT8, 9 << 20).close();
        Tensor.empty(gpu, DType.UINT8, 960 << 10).close();
        assertEquals(7, Ops.concat(Collections.nCopies(5000, part), 0, out).toIntArray()[4999]);
        assertEquals(0, gpu.memory().cachedBytes());
    }

    static void wrapTakesAdjacentSegments() {
        Device gpu = Device.cuda(0);
        Tensor whole = Tensor.of(IntStream.range(0, 4096).toArray()).to(gpu);
        CUdeviceptr memory = CudaInterop.pointer(whole);
        assertEquals(
                4095,
                CudaInterop.wrap(gpu, memory.withByteOffset(8), DType.INT32, 4094)
                        .toIntArray()[4093]);
        assertThrows(IllegalArgumentException.class, () -> CudaInterop.wrap(gpu, memory, DType.INT32, 4097));
        whole.close();
    }
}
