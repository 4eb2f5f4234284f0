package dev.tilework.cuda;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.tilework.DType;
import dev.tilework.Device;
import dev.tilework.Padding;
import dev.tilework.Tensor;
import dev.tilework.conformance.ChildJvm;
import dev.tilework.conformance.OnDevice;
import dev.tilework.graph.Graph;
import dev.tilework.graph.Node;
import dev.tilework.graph.Program;
import dev.tilework.internal.cuda.driver.NativeLibraries;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import jcuda.Pointer;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUstream;
import jcuda.driver.CUstream_flags;
import jcuda.driver.JCudaDriver;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Other code on the same device. Asking for the stream changes the device for good, so each scenario has its own JVM. */
class SharingTest extends OnDevice {
    private static final int[] VALUES = IntStream.range(0, 1000).toArray();
    private static final int[] FLIPPED =
            IntStream.range(0, 1000).map(i -> 999 - i).toArray();
    private static final int BYTES = Integer.BYTES * VALUES.length;

    @ParameterizedTest
    @ValueSource(strings = {"defaultStream", "ourStream", "anotherStream", "aliases", "graphsBesideSynchronising"})
    void scenario(String name) {
        String driver = System.getProperty(NativeLibraries.DRIVER_PROPERTY);
        String[] flags = driver == null
                ? new String[] {ChildJvm.SCOPED}
                : new String[] {ChildJvm.SCOPED, "-D" + NativeLibraries.DRIVER_PROPERTY + "=" + driver};
        assertEquals("", ChildJvm.run(SharingTest.class, name, Map.of(), flags));
    }

    private static Device bound() {
        Device gpu = Device.cuda(0);
        assertEquals(0, JCudaDriver.cuCtxPushCurrent(CudaInterop.context(gpu)));
        return gpu;
    }

    private static CUdeviceptr foreign() {
        CUdeviceptr memory = new CUdeviceptr();
        assertEquals(0, JCudaDriver.cuMemAlloc(memory, BYTES));
        return memory;
    }

    private static void copy(CUdeviceptr to, CUdeviceptr from, CUstream stream) {
        assertEquals(0, JCudaDriver.cuMemcpyDtoDAsync(to, from, BYTES, stream));
    }

    private static int[] read(CUdeviceptr memory) {
        int[] values = new int[VALUES.length];
        assertEquals(0, JCudaDriver.cuMemcpyDtoH(Pointer.to(values), memory, BYTES));
        return values;
    }

    static void defaultStream() {
        Device gpu = bound();
        CUdeviceptr memory = foreign();
        assertEquals(0, JCudaDriver.cuMemcpyHtoD(memory, Pointer.to(VALUES), BYTES));
        Tensor wrapped = CudaInterop.wrap(gpu, memory, DType.INT32, VALUES.length);
        assertArrayEquals(FLIPPED, read(CudaInterop.pointer(wrapped.flip(0).copy())));
        assertArrayEquals(VALUES, read(CudaInterop.pointer(Tensor.of(VALUES).to(gpu))));
        assertEquals(0, JCudaDriver.cuMemcpyHtoD(memory, Pointer.to(FLIPPED), BYTES));
        assertArrayEquals(FLIPPED, wrapped.toIntArray());
    }

    static void ourStream() {
        Device gpu = bound();
        Tensor before = Tensor.of(VALUES).to(gpu);
        CUstream stream = CudaInterop.stream(gpu);
        Tensor after = Tensor.of(FLIPPED).to(gpu);
        Tensor out = Tensor.empty(gpu, DType.INT32, 2, VALUES.length);
        copy(CudaInterop.pointer(out.select(0, 0)), CudaInterop.pointer(before), stream);
        copy(CudaInterop.pointer(out.select(0, 1)), CudaInterop.pointer(after), stream);
        after.copyFrom(VALUES);
        assertArrayEquals(VALUES, out.select(0, 0).toIntArray());
        assertArrayEquals(FLIPPED, out.select(0, 1).toIntArray());
    }

    static void anotherStream() {
        Device gpu = bound();
        CUstream theirs = new CUstream();
        assertEquals(0, JCudaDriver.cuStreamCreate(theirs, CUstream_flags.CU_STREAM_NON_BLOCKING));
        Tensor uploaded = Tensor.of(VALUES).to(gpu);
        Tensor computed = Tensor.of(VALUES).to(gpu).flip(0).copy();
        Tensor first = Tensor.empty(gpu, DType.INT32, VALUES.length);
        Tensor second = Tensor.empty(gpu, DType.INT32, VALUES.length);
        CudaInterop.signal(gpu, theirs);
        copy(CudaInterop.pointer(first), CudaInterop.pointer(uploaded), theirs);
        CudaInterop.waitFor(gpu, theirs);
        assertArrayEquals(VALUES, first.toIntArray());
        copy(CudaInterop.pointer(second), CudaInterop.pointer(computed), theirs);
        CudaInterop.waitFor(gpu, theirs);
        assertArrayEquals(VALUES, second.flip(0).toIntArray());
    }

    /** Two tensors that are the same memory stay in order, across the streams. */
    static void aliases() {
        Device gpu = bound();
        Tensor own = Tensor.of(VALUES).to(gpu);
        Tensor alias = CudaInterop.wrap(gpu, CudaInterop.pointer(own), DType.INT32, VALUES.length);
        Tensor flipped = alias.flip(0).copy();
        own.copyFrom(new int[VALUES.length]);
        assertArrayEquals(new int[VALUES.length], alias.toIntArray());
        assertArrayEquals(FLIPPED, flipped.toIntArray());
    }

    static void graphsBesideSynchronising() {
        Device gpu = bound();
        AtomicBoolean done = new AtomicBoolean();
        CompletableFuture<Void> neighbour = CompletableFuture.runAsync(() -> {
            for (bound(); !done.get(); Thread.onSpinWait()) {
                assertEquals(0, JCudaDriver.cuCtxSynchronize());
            }
        });
        Graph graph = new Graph();
        Node padded = graph.pad(graph.input(DType.INT32, 1), Padding.lastAxisFirst(1, 0));
        Node wide = graph.cast(padded, DType.INT64);
        List<Tensor> out = List.of(Tensor.empty(gpu, DType.INT64, 2));
        for (int i = 0; i < 20; i++) {
            List<Tensor> input = List.of(Tensor.of(new int[] {i}).to(gpu));
            try (Program program = graph.compile(gpu, List.of(wide), Graph.Placement.SEPARATE)) {
                for (int run = 0; run < 3; run++) {
                    out.getFirst().copyFrom(new long[] {7, 7});
                    assertArrayEquals(
                            new long[] {0, i},
                            program.run(input, out).getFirst().toLongArray());
                }
            }
        }
        done.set(true);
        neighbour.join();
    }
}
