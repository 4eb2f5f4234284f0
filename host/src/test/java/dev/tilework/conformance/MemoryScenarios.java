package dev.tilework.conformance;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.tilework.DType;
import dev.tilework.Device;
import dev.tilework.Ops;
import dev.tilework.OutOfDeviceMemoryException;
import dev.tilework.Padding;
import dev.tilework.Scalar;
import dev.tilework.Tensor;
import dev.tilework.TensorScope;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.locks.LockSupport;
import java.util.function.UnaryOperator;

/** Scenarios that both the CPU and CUDA must come through. */
public final class MemoryScenarios {
    private MemoryScenarios() {}

    /** For a device that has exactly 10 MiB. */
    public static void exhaustTenMebibytes(Device device) {
        Tensor held = Tensor.zeros(device, DType.UINT8, 2 << 20);
        Tensor.empty(device, DType.UINT8, 6 << 20).close();
        assertEquals(6 << 20, device.memory().cachedBytes());
        Tensor.empty(device, DType.UINT8, 7 << 20).close();

        String message = assertThrows(
                        OutOfDeviceMemoryException.class, () -> Ops.concat(Collections.nCopies(5, held), 0))
                .getMessage();
        assertEquals(device + " is out of memory: 10485760 bytes requested, 2097152 live, 0 cached", message);
        try (Tensor next = Ops.concat(List.of(held, held), 0)) {
            assertArrayEquals(new byte[4 << 20], next.toByteArray());
        }

        Logged.fromNowOn();
        // The heap is idle, so only the allocator can bring the collector in.
        for (int forgotten = 0; forgotten < 6; forgotten++) {
            Tensor.empty(device, DType.UINT8, 5 << 20);
        }
        assertEquals(25 << 20, device.memory().leakedBytes());
        assertEquals(9 << 20, device.memory().peakBytes());
        held.close();
    }

    /** 16 platform threads and 1,000 virtual ones run mixed ops on shared inputs, and move results between devices. */
    public static void crowd(List<Device> devices) throws Exception {
        float[] values = new float[40 * 50];
        for (int i = 0; i < values.length; i++) {
            values[i] = (i + 1f) / (values.length + 1);
        }
        List<UnaryOperator<Tensor>> ops = List.of(
                x -> Ops.concat(Collections.nCopies(70, x.slice(1, 0, 3)), 0),
                x -> Ops.stack(List.of(x, x, x, x, x), -1),
                x -> Ops.pad(x, Padding.lastAxisFirst(1, 2, 3, -4), Scalar.of(5)),
                x -> Ops.flatten(x.permute(1, 0), 0),
                x -> Ops.cast(x.broadcastTo(x.device().isCuda() ? 1 : 80, 40, 50), DType.FLOAT16)
                        .slice(0, 0, 1),
                Ops::ndtri);
        try (TensorScope _ = TensorScope.open();
                ExecutorService platform = Executors.newFixedThreadPool(16);
                ExecutorService virtual = Executors.newVirtualThreadPerTaskExecutor()) {
            Tensor host = Tensor.of(values, 40, 50);
            List<byte[]> expected =
                    ops.stream().map(op -> op.apply(host).toByteArray()).toList();
            List<Tensor> shared = devices.stream().map(host::to).toList();
            List<Future<?>> done = new ArrayList<>();
            for (int i = 0; i < 1500; i++) {
                Random random = new Random(i * 7919L);
                done.add((i % 3 == 0 ? platform : virtual).submit(() -> {
                    try (TensorScope _ = TensorScope.open()) {
                        int op = random.nextInt(ops.size());
                        Tensor result = ops.get(op).apply(shared.get(random.nextInt(shared.size())));
                        // A virtual thread may wake on another carrier.
                        LockSupport.parkNanos(1000);
                        assertArrayEquals(
                                expected.get(op),
                                result.to(devices.get(random.nextInt(devices.size())))
                                        .toByteArray());
                    }
                }));
            }
            for (Future<?> task : done) {
                task.get();
            }
        }
    }
}
