package dev.tilework.internal.cuda.driver;

import dev.tilework.DeviceException;
import dev.tilework.DeviceLostException;
import dev.tilework.OutOfDeviceMemoryException;
import dev.tilework.internal.backend.Buffer;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.IntSupplier;
import jcuda.driver.CUcontext;
import jcuda.driver.CUdevice;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUresult;
import jcuda.driver.CUstream;
import jcuda.driver.JCudaDriver;

/**
 * A device's primary context. It is bound around each single call, which leaves a caller's own context as it was, and
 * holds for a virtual thread, whose carrier may change wherever it blocks.
 */
public final class Context {
    /** Statuses after which the context never works again. */
    private static final Set<Integer> STICKY = Set.of(214, 700, 702, 710, 714, 715, 716, 717, 718, 719);

    private final String device;
    private final CUcontext handle = new CUcontext();
    private final Queue<IntSupplier> owed = new ConcurrentLinkedQueue<>();
    private volatile String lost;

    public Context(String name, CUdevice device) {
        this.device = name;
        Driver.call("cuDevicePrimaryCtxRetain", () -> JCudaDriver.cuDevicePrimaryCtxRetain(handle, device));
    }

    public CUcontext handle() {
        return handle;
    }

    /** The device's name, such as cuda:0. */
    public String name() {
        return device;
    }

    public void call(String name, IntSupplier call) {
        succeeds(name, CUresult.CUDA_SUCCESS, call);
    }

    /** Returns false if the call ends with the {@code expected} failure, and throws for any other. */
    public boolean succeeds(String name, int expected, IntSupplier call) {
        int status = bound(() -> Driver.status(call));
        if (status != expected) {
            check(name, status);
        }
        return status == CUresult.CUDA_SUCCESS;
    }

    public int bound(IntSupplier call) {
        requireUsable();
        check("cuCtxPushCurrent", Driver.status(() -> JCudaDriver.cuCtxPushCurrent(handle)));
        try {
            return call.getAsInt();
        } finally {
            // The call's result must not be lost, so a failed pop is tried again and not reported.
            IntSupplier pop = () -> JCudaDriver.cuCtxPopCurrent(new CUcontext());
            if (Driver.status(pop) != CUresult.CUDA_SUCCESS) {
                Driver.status(pop);
            }
        }
    }

    public void requireUsable() {
        if (lost != null) {
            throw new DeviceLostException(lost);
        }
    }

    private void check(String name, int status) {
        if (STICKY.contains(status)) {
            lost = device + " is lost until the process ends: " + Driver.describe(name, status);
            requireUsable();
        }
        if (status != CUresult.CUDA_SUCCESS) {
            throw new DeviceException(device + ": " + Driver.describe(name, status));
        }
    }

    /** Frees something. Closing never throws: a failure is tried again by {@link #settle}, unless the device is lost. */
    public void release(String name, IntSupplier call) {
        try {
            call(name, call);
        } catch (DeviceException failure) {
            if (lost == null) {
                owed.add(call);
            }
        }
    }

    public void settle() {
        for (int left = owed.size(); left > 0; left--) {
            IntSupplier call = owed.poll();
            if (call != null) {
                release("a release", call);
            }
        }
    }

    /** Device memory, or empty if there is no room. */
    public Optional<DeviceBuffer> allocate(long bytes) {
        settle();
        CUdeviceptr pointer = new CUdeviceptr();
        return succeeds("cuMemAlloc", CUresult.CUDA_ERROR_OUT_OF_MEMORY, () -> JCudaDriver.cuMemAlloc(pointer, bytes))
                ? Optional.of(new DeviceBuffer(Pointers.address(pointer), bytes))
                : Optional.empty();
    }

    /** Device memory for the backend's own tables. */
    public DeviceBuffer allocateTable(long bytes) {
        return allocate(bytes)
                .orElseThrow(() -> new OutOfDeviceMemoryException(
                        device + " is out of memory: cuMemAlloc has no room for a table of " + bytes
                                + " bytes; call releaseCache()"));
    }

    /** The driver waits for work that may still use the memory. */
    public void free(Buffer buffer) {
        release("cuMemFree", () -> JCudaDriver.cuMemFree(Pointers.device(buffer.address())));
    }

    public CUstream createStream() {
        CUstream stream = new CUstream();
        call(
                "cuStreamCreate",
                () -> JCudaDriver.cuStreamCreate(stream, jcuda.driver.CUstream_flags.CU_STREAM_NON_BLOCKING));
        return stream;
    }
}
