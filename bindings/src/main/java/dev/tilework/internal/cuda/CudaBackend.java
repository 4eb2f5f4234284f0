package dev.tilework.internal.cuda;

import dev.tilework.DeviceException;
import dev.tilework.internal.backend.Backend;
import dev.tilework.internal.backend.Buffer;
import dev.tilework.internal.backend.Bus;
import dev.tilework.internal.backend.Executable;
import dev.tilework.internal.backend.Multiplication;
import dev.tilework.internal.backend.Operands;
import dev.tilework.internal.backend.Settings;
import dev.tilework.internal.cuda.driver.Context;
import dev.tilework.internal.cuda.driver.CudaBus;
import dev.tilework.internal.cuda.driver.Driver;
import dev.tilework.internal.cuda.driver.Pointers;
import dev.tilework.internal.cuda.driver.Streams;
import dev.tilework.internal.cuda.driver.Verdicts;
import dev.tilework.internal.cuda.launch.Launcher;
import dev.tilework.internal.gpu.GpuBackend;
import dev.tilework.internal.gpu.GpuPlanner;
import dev.tilework.internal.gpu.common.GpuPolicy;
import dev.tilework.internal.gpu.reduce.LineParts;
import dev.tilework.internal.move.Move;
import dev.tilework.internal.move.Product;
import dev.tilework.internal.move.Ragged;
import dev.tilework.internal.move.Reduce;
import dev.tilework.internal.move.Work;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Optional;
import jcuda.Pointer;
import jcuda.driver.CUcontext;
import jcuda.driver.CUdevice;
import jcuda.driver.CUdevice_attribute;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUresult;
import jcuda.driver.JCudaDriver;

/** One GPU: its primary context, and its streams. */
public final class CudaBackend implements GpuBackend {
    private static final int OLDEST_CAPABILITY = 70;

    private final int ordinal;
    private final String description;
    private final long capacity;
    private final Context context;
    private final Streams streams;
    private final CudaBus bus;
    private final Launcher launcher;
    private final Verdicts verdicts;
    private volatile GpuPolicy policy;
    private Cublas cublas;

    static Backend open(int ordinal) {
        return new CudaBackend(ordinal);
    }

    private CudaBackend(int ordinal) {
        this.ordinal = ordinal;
        CUdevice device = new CUdevice();
        Driver.call("cuDeviceGet", () -> JCudaDriver.cuDeviceGet(device, ordinal));
        byte[] text = new byte[256];
        Driver.call("cuDeviceGetName", () -> JCudaDriver.cuDeviceGetName(text, text.length - 1, device));
        String model = MemorySegment.ofArray(text).getString(0);
        int major = attribute(device, CUdevice_attribute.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
        int minor = attribute(device, CUdevice_attribute.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
        if (10 * major + minor < OLDEST_CAPABILITY) {
            throw new DeviceException(name() + " (" + model + ") has compute capability " + major + "." + minor
                    + ", and Tilework needs 7.0 or later");
        }
        int multiprocessors = attribute(device, CUdevice_attribute.CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
        long[] bytes = new long[1];
        Driver.call("cuDeviceTotalMem", () -> JCudaDriver.cuDeviceTotalMem(bytes, device));
        int[] version = new int[1];
        Driver.call("cuDriverGetVersion", () -> JCudaDriver.cuDriverGetVersion(version));
        capacity = bytes[0];
        description = model + ", compute capability " + major + "." + minor + ", " + multiprocessors
                + " multiprocessors, " + (capacity >> 20) + " MiB, driver for CUDA " + version[0] / 1000 + "."
                + version[0] % 1000 / 10;
        policy = GpuPolicy.of(10 * major + minor, multiprocessors)
                .withAscend(Settings.choice("tilework.cuda.tiling", "cuda", "ascend")
                        .equals("ascend"));
        context = new Context(name(), device);
        Streams made = null;
        try {
            made = new Streams(context);
            verdicts = new Verdicts(context, made);
            launcher = new Launcher(context, made, verdicts);
        } catch (DeviceException e) {
            if (made != null) {
                made.destroy();
            }
            Driver.status(() -> JCudaDriver.cuDevicePrimaryCtxRelease(device));
            throw e;
        }
        streams = made;
        bus = new CudaBus(context, streams);
    }

    private static int attribute(CUdevice device, int which) {
        int[] value = new int[1];
        Driver.call("cuDeviceGetAttribute", () -> JCudaDriver.cuDeviceGetAttribute(value, which, device));
        return value[0];
    }

    @Override
    public String name() {
        return "cuda:" + ordinal;
    }

    @Override
    public String description() {
        return description;
    }

    @Override
    public GpuPolicy policy() {
        return policy;
    }

    @Override
    public void setPolicy(GpuPolicy tuned) {
        policy = tuned;
    }

    @Override
    public long defaultCacheBytes() {
        return Math.max(capacity / 8, 256 << 20);
    }

    @Override
    public long capacity() {
        return capacity;
    }

    @Override
    public Optional<Buffer> allocate(long bytes) {
        return context.allocate(bytes).map(Buffer.class::cast);
    }

    @Override
    public void free(Buffer buffer) {
        streams.free(buffer);
    }

    @Override
    public Executable prepare(Work work) {
        return switch (work) {
            case Move move -> launcher.prepare(GpuPlanner.launches(move, policy));
            case Reduce reduce -> launcher.prepare(LineParts.plan(reduce, policy));
            case Product product -> new Multiplication(product, "cublas", this::multiply);
            case Ragged _ -> throw new IllegalStateException("Java rows are collated on the host, and then uploaded");
        };
    }

    private void multiply(Product product, Operands operands) {
        context.requireUsable();
        context.withRoom(() -> {
            Cublas library = cublas();
            synchronized (streams) {
                streams.beforeKernels(operands.buffers());
                library.multiply(product, operands);
            }
        });
    }

    private synchronized Cublas cublas() {
        if (cublas == null) {
            cublas = new Cublas(context, streams.kernels());
        }
        return cublas;
    }

    @Override
    public Sequence sequence(List<Executable> steps) {
        // A graph of one launch saves nothing.
        return steps.size() < 2 || !steps.stream().allMatch(Launcher::replays)
                ? GpuBackend.super.sequence(steps)
                : launcher.sequence(steps);
    }

    @Override
    public Bus bus() {
        return bus;
    }

    @Override
    public void synchronize() {
        streams.synchronize();
        context.settle();
        verdicts.confirmAll();
    }

    public Streams streams() {
        return streams;
    }

    @Override
    public Object kernelStream() {
        return streams.kernels();
    }

    public CUcontext context() {
        return context.handle();
    }

    /** Whether this device has all of a range: in one allocation, or in segments that are mapped side by side. */
    public boolean holds(long address, long bytes) {
        long end = address;
        while (end != 0 && end - address < bytes) {
            end = endOfSegment(end);
        }
        return end != 0;
    }

    /** 0 if the address is not this device's. */
    private long endOfSegment(long address) {
        CUdeviceptr pointer = Pointers.device(address);
        int[] owner = {-1};
        long[] size = new long[1];
        CUdeviceptr base = new CUdeviceptr();
        int deviceOrdinal = jcuda.driver.CUpointer_attribute.CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL;
        if (!context.succeeds(
                        "cuPointerGetAttribute",
                        CUresult.CUDA_ERROR_INVALID_VALUE,
                        () -> JCudaDriver.cuPointerGetAttribute(Pointer.to(owner), deviceOrdinal, pointer))
                || owner[0] != ordinal) {
            return 0;
        }
        // An address that is reserved but not mapped has a device, and no range.
        int status = context.status(() -> JCudaDriver.cuMemGetAddressRange(base, size, pointer));
        return status == CUresult.CUDA_SUCCESS ? Pointers.address(base) + size[0] : 0;
    }
}
