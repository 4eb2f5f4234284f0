package dev.tilework.cuda;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.tilework.Collation;
import dev.tilework.DType;
import dev.tilework.Device;
import dev.tilework.DeviceException;
import dev.tilework.DeviceLostException;
import dev.tilework.Ops;
import dev.tilework.OutOfDeviceMemoryException;
import dev.tilework.Padding;
import dev.tilework.Tensor;
import dev.tilework.TensorScope;
import dev.tilework.conformance.ChildJvm;
import dev.tilework.conformance.MemoryScenarios;
import dev.tilework.graph.Graph;
import dev.tilework.graph.Node;
import dev.tilework.graph.Program;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.IntStream;
import jcuda.driver.JCudaDriver;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Faults that the stand-in driver makes on request. Each scenario is a static method, run in a JVM of its own. */
class FaultTest {
    private static final int UNKNOWN_ERROR = 999;
    private static final int ILLEGAL_ADDRESS = 700;

    @ParameterizedTest
    @ValueSource(
            strings = {
                "eachCallFails",
                "stickyError",
                "warmOpsOnlyLaunch",
                "programsReplayAsGraphs",
                "jcudaThrows",
                "shortagesReleaseTheCache",
                "aCompileStallsNothingElse",
                "aProgramConvertsItsFillsOnTheHost"
            })
    void scenario(String name) {
        assertEquals("", ChildJvm.run(FaultTest.class, name, Map.of(), Fixture.flag(), ChildJvm.SCOPED));
    }

    /** Transfers, a table in device memory, a lookup table, pinned memory, a checked index, and a program that becomes a graph. */
    private static void workout() {
        Device gpu = Device.cuda(0);
        try (TensorScope _ = TensorScope.open()) {
            Tensor part = Tensor.of(new float[] {.5f, .5f}).to(gpu);
            assertArrayEquals(
                    new float[4000],
                    Ops.ndtri(Ops.cast(Ops.concat(Collections.nCopies(2000, part), 0), DType.FLOAT16))
                            .toFloatArray());
            Tensor pinned = Tensor.pinned(gpu, DType.FLOAT32, 2);
            pinned.copyFrom(part);
            assertArrayEquals(new float[] {.5f, .5f}, pinned.to(gpu).toFloatArray());
            assertArrayEquals(
                    new float[] {.5f},
                    part.gather(0, Tensor.of(new int[] {1}).to(gpu)).toFloatArray());
            Graph graph = new Graph();
            Node joined = graph.concat(Collections.nCopies(2000, graph.input(DType.FLOAT32, 2)), 0);
            try (Program program = graph.compile(gpu, List.of(graph.ndtri(joined)), Graph.Placement.SEPARATE)) {
                List<Tensor> out = List.of(Tensor.empty(gpu, DType.FLOAT32, 4000));
                for (int run = 0; run < 3; run++) {
                    assertArrayEquals(
                            new float[4000],
                            program.run(List.of(part), out).getFirst().toFloatArray());
                }
            }
        } finally {
            gpu.releaseCache();
            gpu.synchronize();
        }
    }

    static void eachCallFails() {
        Set<String> failed = new TreeSet<>();
        do {
            FakeDriver.failNextNew(UNKNOWN_ERROR);
            try {
                workout();
                // Giving something back is tried again, and never throws.
                assertTrue(
                        FakeDriver.lastFailed()
                                .matches("|cuMemFree|cuMemHostUnregister|cuCtxP.*|.*Synchronize|.*Destroy"),
                        FakeDriver.lastFailed());
            } catch (DeviceException e) {
                assertTrue(
                        e.getMessage().contains(FakeDriver.lastFailed() + " failed"),
                        FakeDriver.lastFailed() + ": " + e);
            }
            failed.add(FakeDriver.lastFailed());
        } while (!FakeDriver.lastFailed().isEmpty());
        assertTrue(failed.size() > 28, failed.toString());
        assertEquals(0, Device.cuda(0).memory().liveBytes());
        assertEquals(0, Device.cuda(0).pinnedMemory().liveBytes());
        // What stays for good: the context, three streams, four rings, four modules and two tables.
        assertEquals(14, FakeDriver.objects());
    }

    static void shortagesReleaseTheCache() {
        Device gpu = Device.cuda(0);
        Tensor part = Tensor.of(new int[] {1, 2}).to(gpu);

        for (String call : List.of("cuModuleLoadDataEx", "cuModuleGetFunction", "cuLaunchKernel")) {
            Tensor out = Tensor.empty(gpu, call.contains("Load") ? DType.INT64 : DType.INT16, 2);
            FakeDriver.lackMemory(call);
            FakeDriver.lackMemory(call);
            String message = assertThrows(OutOfDeviceMemoryException.class, () -> Ops.cast(part, out.dtype(), out))
                    .getMessage();
            assertTrue(message.contains(call), message);

            Tensor.empty(gpu, DType.UINT8, 1 << 20).close();
            assertTrue(gpu.memory().cachedBytes() > 0);
            FakeDriver.lackMemory(call);
            Ops.cast(part, out.dtype(), out);
            assertEquals(0, gpu.memory().cachedBytes());
            assertArrayEquals(
                    new long[] {1, 2}, out.to(Device.cpu()).as(DType.INT64).toLongArray());
        }
    }

    static void aCompileStallsNothingElse() throws Exception {
        Tensor part = Tensor.of(new int[] {1, 2}).to(Device.cuda(0));
        Tensor out = Tensor.empty(part.device(), DType.INT64, 2);
        part.copy().close();
        FakeDriver.holdCompiles(true);
        Thread compiling = Thread.ofPlatform().start(() -> Ops.cast(part, DType.INT64, out));
        while (FakeDriver.holdCompiles(true) == 0) {
            Thread.sleep(1);
        }
        // A pinned array would make this wait for the compile.
        System.gc();
        assertArrayEquals(new int[] {1, 2}, part.copy().toIntArray());
        FakeDriver.holdCompiles(false);
        compiling.join();
        assertArrayEquals(new long[] {1, 2}, out.toLongArray());
    }

    static void aProgramConvertsItsFillsOnTheHost() {
        Device gpu = Device.cuda(0);
        Graph graph = new Graph();
        Node padded = graph.pad(graph.input(DType.INT32, 1), Padding.lastAxisFirst(1, 0));
        try (Program program = graph.compile(gpu, List.of(graph.scaled(graph.cast(padded, DType.FLOAT32), 2, 1)))) {
            Tensor result =
                    program.run(List.of(Tensor.of(new int[] {3}).to(gpu))).getFirst();
            assertEquals(1, FakeDriver.calls("cuLaunchKernel"));
            assertEquals(0, FakeDriver.calls("cuMemcpyDtoHAsync_v2"));
            assertArrayEquals(new float[] {1, 7}, result.toFloatArray());
        }
    }

    static void stickyError() {
        Tensor onGpu = Tensor.zeros(Device.cuda(0), DType.INT32, 4);
        FakeDriver.failNextNew(ILLEGAL_ADDRESS);
        assertThrows(DeviceLostException.class, onGpu::toIntArray);
        FakeDriver.failNextNew(0);
        String message = assertThrows(DeviceLostException.class, () -> Ops.concat(List.of(onGpu), 0))
                .getMessage();
        assertTrue(message.contains("CUDA_ERROR_ILLEGAL_ADDRESS"), message);
        assertThrows(DeviceLostException.class, Device.cuda(0)::synchronize);
        onGpu.close();
        Device.cuda(0).releaseCache();
        assertEquals(0, FakeDriver.calls("cuCtxPushCurrent_v2"));
        assertArrayEquals(
                new int[] {0, 7},
                Ops.pad(Tensor.of(new int[] {7}), Padding.lastAxisFirst(1, 0)).toIntArray());
    }

    @ParameterizedTest
    @ValueSource(ints = {226, 721, 810, 911})
    void otherErrorsPoisonTheContextToo(int status) {
        assertEquals(
                "",
                ChildJvm.run(
                        FaultTest.class,
                        "poison",
                        Map.of("STATUS", Integer.toString(status)),
                        Fixture.flag(),
                        ChildJvm.SCOPED));
    }

    static void poison() {
        Tensor onGpu = Tensor.zeros(Device.cuda(0), DType.INT32, 4);
        FakeDriver.failNextNew(Integer.parseInt(System.getenv("STATUS")));
        assertThrows(DeviceLostException.class, onGpu::toIntArray);
        assertThrows(DeviceLostException.class, onGpu::copy);
    }

    static void warmOpsOnlyLaunch() {
        Tensor part = Tensor.zeros(Device.cuda(0), DType.FLOAT16, 64, 3);
        Runnable ops = () -> {
            Ops.concat(Collections.nCopies(5000, part), 0).close();
            Ops.stack(Collections.nCopies(300, part), -1).close();
            Ops.pad(part, Padding.lastAxisFirst(1, 1)).close();
            Ops.ndtri(part).close();
            Ops.collate(List.of(part, part.slice(0, 0, 9)), Collation.toLongest())
                    .close();
        };
        ops.run();
        FakeDriver.failNextNew(0);
        ops.run();
        assertEquals(5, FakeDriver.calls("cuLaunchKernel"));
        for (String call : List.of(
                "cuMemAlloc_v2",
                "cuMemFree_v2",
                "cuMemHostAlloc",
                "cuStreamSynchronize",
                "cuEventSynchronize",
                "cuModuleLoadDataEx")) {
            assertEquals(0, FakeDriver.calls(call), call);
        }
    }

    static void programsReplayAsGraphs() {
        Device gpu = Device.cuda(0);
        Graph graph = new Graph();
        Node padded = graph.pad(graph.input(DType.INT32, 1), Padding.lastAxisFirst(1, 0));
        try (Program program = graph.compile(gpu, List.of(graph.cast(padded, DType.INT64)), Graph.Placement.SEPARATE)) {
            List<Tensor> inputs = IntStream.range(0, 40)
                    .mapToObj(i -> Tensor.of(new int[] {i}).to(gpu))
                    .toList();
            for (int run = 0; run < 400; run++) {
                // Two address sets at first, then more than there are graphs.
                int which = run < 20 ? run % 2 : run % (run < 200 ? 20 : 40);
                try (Tensor result = program.run(List.of(inputs.get(which))).getFirst()) {
                    assertArrayEquals(new long[] {0, which}, result.toLongArray());
                }
                if (run == 19) {
                    assertEquals(2, FakeDriver.calls("cuGraphCreate"));
                    assertEquals(18, FakeDriver.calls("cuGraphLaunch"));
                }
            }
            assertTrue(FakeDriver.calls("cuGraphCreate") < 20);
        }
        assertEquals(FakeDriver.calls("cuGraphCreate"), FakeDriver.calls("cuGraphExecDestroy"));
    }

    static void jcudaThrows() {
        Device gpu = Device.cuda(0);
        JCudaDriver.setExceptionsEnabled(true);
        assertThrows(OutOfDeviceMemoryException.class, () -> Tensor.empty(gpu, DType.UINT8, 1L << 50));
        workout();
    }

    @Test
    void outOfDeviceMemory() {
        assertEquals(
                "",
                ChildJvm.run(
                        FaultTest.class,
                        "exhaust",
                        Map.of("FAKE_CUDA_MEMORY", Integer.toString(10 << 20)),
                        Fixture.flag()));
    }

    static void exhaust() {
        MemoryScenarios.exhaustTenMebibytes(Device.cuda(0));
    }

    @Test
    void manyThreadsOnTwoGpus() {
        assertEquals(
                "",
                ChildJvm.run(
                        FaultTest.class, "crowd", Map.of("FAKE_CUDA_DEVICES", "2"), Fixture.flag(), ChildJvm.SCOPED));
    }

    static void crowd() throws Exception {
        MemoryScenarios.crowd(List.of(Device.cuda(0), Device.cuda(1), Device.cpu()));
        Tensor first = Tensor.of(new int[] {1}).to(Device.cuda(0));
        String message = assertThrows(
                        IllegalArgumentException.class, () -> Ops.concat(List.of(first, first.to(Device.cuda(1))), 0))
                .getMessage();
        assertTrue(message.contains("input 1 is on cuda:1"), message);
    }

    static void scatter() {
        byte[] bytes = new byte[3 * 30_001];
        Arrays.fill(bytes, (byte) 7);
        List<Tensor> columns = IntStream.of(1, 2)
                .mapToObj(width -> Tensor.of(Arrays.copyOf(bytes, width * 30_001), 30_001, width)
                        .to(Device.cuda(0)))
                .toList();
        try {
            System.out.println(Arrays.equals(bytes, Ops.concat(columns, 1).toByteArray()) ? "right" : "wrong bytes");
        } catch (DeviceLostException e) {
            System.out.println(e.getMessage());
        }
    }

    @Test
    void theFixtureCatchesPlantedMistakes() {
        Function<String, String> run = flag -> ChildJvm.run(
                FaultTest.class,
                "scatter",
                Map.of(),
                flag,
                "-Dtilework.cuda.exactSizes=true",
                "-Dtilework.cuda.tiling=ascend");
        assertEquals("right", run.apply(Fixture.flag()));
        String overrun = run.apply(Fixture.flagWithMistake("concat/tile.cuh", "(byte < to)", "(byte <= to)"));
        assertTrue(overrun.contains("CUDA_ERROR_ILLEGAL_ADDRESS"), overrun);
        assertEquals("wrong bytes", run.apply(Fixture.flagWithMistake("concat/scatter.cu", "barrier();", "")));
    }
}
