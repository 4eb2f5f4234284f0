package dev.tilework.conformance;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.tilework.Assembly;
import dev.tilework.DType;
import dev.tilework.Device;
import dev.tilework.MemoryStats;
import dev.tilework.Ops;
import dev.tilework.Scalar;
import dev.tilework.Tensor;
import dev.tilework.TensorScope;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("lifetimes")
class LifetimeTest extends OnDevice {
    @Test
    void resultsAndViewsOutliveWhatTheyCameFrom() {
        Tensor a = ints(1, 2);
        Tensor view = a.slice(0, 1, 2);
        Tensor y = Ops.concat(List.of(a, a), 0);
        List.of(a.to(device), a.contiguous(), a.reshape(2), Ops.flatten(a, 0)).forEach(Tensor::close);
        assertArrayEquals(new int[] {1, 2}, a.toIntArray());
        a.close();
        a.close();
        assertArrayEquals(new int[] {2}, view.toIntArray());
        view.close();
        ints(7, 7);
        assertArrayEquals(new int[] {1, 2, 1, 2}, y.toIntArray());
        assertThrows(IllegalStateException.class, a::toIntArray);
        assertThrows(IllegalStateException.class, () -> a.slice(0, 0, 1));
        assertThrows(IllegalStateException.class, () -> a.to(Device.cpu()));
        assertEquals(
                "stack: input 1 is closed",
                assertThrows(IllegalStateException.class, () -> Ops.stack(List.of(ints(0, 0), a), 0))
                        .getMessage());
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void eachStepMayBeOnAnotherThread(boolean virtual) {
        Executor threads = task -> (virtual ? Thread.ofVirtual() : Thread.ofPlatform()).start(task);
        Tensor made = CompletableFuture.supplyAsync(() -> Tensor.full(device, DType.INT32, Scalar.of(4), 2), threads)
                .join();
        Tensor joined = CompletableFuture.supplyAsync(() -> Ops.concat(List.of(made, made), 0), threads)
                .join();
        assertArrayEquals(
                new int[] {4, 4, 4, 4},
                CompletableFuture.supplyAsync(joined::toIntArray, threads).join());
        CompletableFuture.runAsync(() -> List.of(made, joined).forEach(Tensor::close), threads)
                .join();
    }

    @Test
    void closingDuringAnOpGivesAnErrorOrTheRightResult() {
        int size = device.isCuda() ? 2000 : 300_000;
        int[] expected = new int[2 * size];
        Arrays.fill(expected, 5);
        for (int round = 0; round < 150; round++) {
            Tensor victim = Tensor.full(device, DType.INT32, Scalar.of(5), size);
            CompletableFuture<int[]> reader = CompletableFuture.supplyAsync(() -> {
                try (Tensor result = Ops.concat(List.of(victim, victim), 0)) {
                    return result.toIntArray();
                } catch (IllegalStateException closed) {
                    return expected;
                }
            });
            LockSupport.parkNanos(round * 2000L);
            victim.close();
            Tensor.full(device, DType.INT32, Scalar.of(6), size).close();
            assertArrayEquals(expected, reader.join());
        }
    }

    @Test
    void manyOpsOfChangingSizesLeaveNothingBehind() {
        Tensor source = zeros(DType.INT32, 4096);
        Tensor other = zeros(DType.INT64, 1);
        MemoryStats before = device.memory();
        device.setCacheLimit(100_000);
        Random random = new Random(1);
        int refusals = 0;
        for (int i = 0; i < 10_000; i++) {
            try (Tensor part = source.slice(0, 0, random.nextInt(device.isCuda() ? 300 : 4096))) {
                Ops.concat(List.of(part, i % 10 == 0 ? other : part), 0).close();
            } catch (IllegalArgumentException expected) {
                refusals++;
            }
        }
        MemoryStats after = device.memory();
        device.setCacheLimit(1L << 30);
        assertEquals(1000, refusals);
        assertEquals(before.liveBytes(), after.liveBytes());
        assertEquals(before.leakedBytes(), after.leakedBytes());
        assertTrue(after.cachedBytes() <= 100_000);
    }

    @Test
    void crowdsOfThreadsGetRightResults() throws Exception {
        MemoryScenarios.crowd(List.of(device, Device.cpu()));
    }

    @Test
    void anAssemblyStartsAsZeros() {
        ints(7, 7, 7, 7).close();
        try (Assembly assembly = Assembly.stack(device, DType.INT32, 2, new long[] {2}, 0)) {
            assembly.parts().getFirst().copyFrom(new int[] {1, 2});
            assertArrayEquals(new int[] {1, 2, 0, 0}, assembly.whole().toIntArray());
        }
    }

    @Test
    void aWriteThroughAKeptBufferNeverChangesAnEarlierUpload() {
        for (boolean leases : new boolean[] {true, false}) {
            try (TensorScope scope = TensorScope.open()) {
                Tensor pinned = Tensor.pinned(device, DType.INT32, 1);
                ByteBuffer buffer = leases ? scope.buffer(pinned) : pinned.asByteBuffer();
                buffer.putInt(0, 111);
                Tensor first = device.isCuda() ? pinned.to(device) : pinned.copy();
                buffer.putInt(0, 222);
                assertArrayEquals(
                        new int[] {111, 222},
                        Ops.concat(List.of(first, pinned.to(device)), 0).toIntArray());
                pinned.copyFrom(first);
                assertEquals(111, buffer.getInt(0));
            }
        }
    }
}
