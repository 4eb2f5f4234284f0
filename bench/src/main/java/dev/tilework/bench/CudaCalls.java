package dev.tilework.bench;

import dev.tilework.DType;
import dev.tilework.Device;
import dev.tilework.DeviceException;
import dev.tilework.Ops;
import dev.tilework.Tensor;
import dev.tilework.TensorScope;
import dev.tilework.cuda.CudaInterop;
import dev.tilework.internal.inspect.Inspector;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import jcuda.Pointer;
import jcuda.driver.CUDA_MEMCPY2D;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUevent;
import jcuda.driver.CUmemorytype;
import jcuda.driver.CUstream;
import jcuda.driver.JCudaDriver;
import jcuda.jcublas.JCublas2;
import jcuda.jcublas.cublasHandle;
import jcuda.jcublas.cublasOperation;
import jcuda.runtime.cudaStream_t;

/** The benchmark's own calls to the driver and cuBLAS, on Tilework's stream: event timing, and the baselines. */
final class CudaCalls {
    /** A baseline that needs one call an input is hopeless beyond this. */
    private static final int MAX_CALLS = 128;

    /** A copy of this size takes a GPU at least {@link #BLOCKER_MILLIS}. */
    private static final long BLOCKER_BYTES = 256 << 20;

    private static final double BLOCKER_MILLIS = 0.1;
    private static final int MAX_BLOCKERS = 500;

    private static final Map<Device, Optional<cublasHandle>> CUBLAS = new HashMap<>();

    private final Device device;
    private final CUstream stream;

    CudaCalls(Device device) {
        this.device = device;
        // CudaInterop.stream would stop transfers from overlapping kernels, in every case after this one.
        stream = (CUstream) Inspector.kernelStream(device);
        check(JCudaDriver.cuCtxSetCurrent(CudaInterop.context(device)));
    }

    /** The device is kept busy while the calls are queued, so it never waits for the host between two events. */
    double[] eventMillis(Runnable call, int samples, double hostMillis) {
        CUevent[] events = new CUevent[samples + 1];
        for (int i = 0; i < events.length; i++) {
            events[i] = new CUevent();
            check(JCudaDriver.cuEventCreate(events[i], 0));
        }
        try (Tensor from = Tensor.empty(device, DType.UINT8, BLOCKER_BYTES);
                Tensor to = Tensor.empty(device, DType.UINT8, BLOCKER_BYTES)) {
            Runnable blocker = driverCopy(from, to);
            // Recording an event takes the host up to 10 microseconds.
            for (int i = 0; i < Math.min(2 * events.length * (hostMillis + 0.01) / BLOCKER_MILLIS, MAX_BLOCKERS); i++) {
                blocker.run();
            }
            call.run();
            for (CUevent event : events) {
                check(JCudaDriver.cuEventRecord(event, stream));
                call.run();
            }
            device.synchronize();
        }
        double[] millis = new double[samples];
        float[] elapsed = new float[1];
        for (int i = 0; i < samples; i++) {
            check(JCudaDriver.cuEventElapsedTime(elapsed, events[i], events[i + 1]));
            millis[i] = elapsed[0];
        }
        Stream.of(events).forEach(event -> check(JCudaDriver.cuEventDestroy(event)));
        return millis;
    }

    Runnable driverCopy(Tensor source, Tensor target) {
        CUdeviceptr from = CudaInterop.pointer(source);
        CUdeviceptr to = CudaInterop.pointer(target);
        return () -> check(JCudaDriver.cuMemcpyDtoDAsync(to, from, source.size(), stream));
    }

    /** The ways in which the driver and cuBLAS can do a concat or stack into {@code out}, one input at a time. It notes those that it leaves out. */
    Map<String, Runnable> joins(Workload workload, List<Tensor> inputs, Tensor out, List<String> skipped) {
        Map<String, Runnable> joins = new LinkedHashMap<>();
        if (!workload.isJoin()) {
            return joins;
        }
        if (inputs.size() > MAX_CALLS) {
            skipped.add("2-D copy and geam: they need a call for each of over " + MAX_CALLS + " inputs");
            return joins;
        }
        int axis = workload.axis();
        long rows = InputShape.count(Arrays.copyOf(out.shape(), axis));
        int size = workload.elementBytes();
        long column = 0;
        List<Runnable> copies = new ArrayList<>();
        List<Runnable> sums = new ArrayList<>();
        for (Tensor input : inputs) {
            CUDA_MEMCPY2D copy = new CUDA_MEMCPY2D();
            copy.srcMemoryType = CUmemorytype.CU_MEMORYTYPE_DEVICE;
            copy.dstMemoryType = CUmemorytype.CU_MEMORYTYPE_DEVICE;
            copy.srcDevice = CudaInterop.pointer(input);
            copy.dstDevice = CudaInterop.pointer(out).withByteOffset(column);
            copy.WidthInBytes = input.size() / rows * size;
            copy.srcPitch = axis == 0 ? copy.WidthInBytes : input.strides()[axis - 1] * size;
            copy.dstPitch = out.size() / rows * size;
            copy.Height = rows;
            column += copy.WidthInBytes;
            copies.add(() -> check(JCudaDriver.cuMemcpy2DAsync(copy, stream)));
            sums.add(() -> geam(copy));
        }

        if (rows * inputs.size() <= 1 << 24) {
            joins.put("2-D copy", () -> copies.forEach(Runnable::run));
        } else {
            skipped.add("2-D copy: the driver would take minutes on so many rows");
        }
        if (out.dtype() == DType.FLOAT32
                && CUBLAS.computeIfAbsent(device, _ -> cublas()).isPresent()) {
            joins.put("geam", () -> sums.forEach(Runnable::run));
        } else if (out.dtype() == DType.FLOAT32) {
            skipped.add("geam: cuBLAS 12 does not load");
        }
        return joins;
    }

    private void geam(CUDA_MEMCPY2D copy) {
        int plain = cublasOperation.CUBLAS_OP_N;
        int from = (int) (copy.srcPitch / 4);
        check(JCublas2.cublasSgeam(
                CUBLAS.get(device).orElseThrow(),
                plain,
                plain,
                (int) (copy.WidthInBytes / 4),
                (int) copy.Height,
                Pointer.to(new float[] {1}),
                copy.srcDevice,
                from,
                Pointer.to(new float[] {0}),
                copy.srcDevice,
                from,
                copy.dstDevice,
                (int) (copy.dstPitch / 4)));
    }

    private Optional<cublasHandle> cublas() {
        try (TensorScope _ = TensorScope.open()) {
            // A matmul loads JCublas safely, or says that it cannot.
            Tensor one = Tensor.zeros(device, DType.FLOAT32, 1, 1);
            Ops.matmul(one, one);
            JCublas2.initialize();
        } catch (DeviceException | LinkageError missing) {
            return Optional.empty();
        }
        cublasHandle handle = new cublasHandle();
        check(JCublas2.cublasCreate(handle));
        check(JCublas2.cublasSetStream(handle, new cudaStream_t(stream)));
        return Optional.of(handle);
    }

    private static void check(int status) {
        if (status != 0) {
            throw new DeviceException("a baseline's CUDA call failed with status " + status);
        }
    }
}
