package dev.tilework.internal.cuda.driver;

import dev.tilework.DeviceException;
import dev.tilework.DeviceLostException;
import dev.tilework.OutOfDeviceMemoryException;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.IntSupplier;
import jcuda.driver.CUcontext;
import jcuda.driver.CUdevice;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUevent;
import jcuda.driver.CUevent_flags;
import jcuda.driver.CUresult;
import jcuda.driver.CUstream;
import jcuda.driver.CUstream_flags;
import jcuda.driver.JCudaDriver;

/**
 * A device's primary context. It is bound around each single call, which leaves a caller's own context as it was, and
 * holds for a virtual thread, whose carrier may change wherever it blocks.
 */
public final class Context {
    /** Statuses after which the context never works again. */
    private static final Set<Integer> STICKY =
            Set.of(214, 226, 700, 702, 710, 714, 715, 716, 717, 718, 719, 721, 810, 911);

    private final String device;
    private final CUcontext handle = new CUcontext();

    /** Receives the popped context. Nothing reads it, so all threads share it. */
    private final CUcontext popped = new CUcontext();

    // Made once, since every driver call needs both.
    private final IntSupplier push;
    private final IntSupplier pop;

    private final Queue<Runnable> owed = new ConcurrentLinkedQueue<>();
    private volatile String lost;
    private volatile Runnable releaseCache = () -> {};

    public Context(String name, CUdevice device) {
        this.device = name;
        push = () -> JCudaDriver.cuCtxPushCurrent(handle);
        pop = () -> JCudaDriver.cuCtxPopCurrent(popped);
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
        int status = status(call);
        if (status != expected) {
            check(name, status);
        }
        return status == CUresult.CUDA_SUCCESS;
    }

    /** The status of a driver call in this context. */
    public int status(IntSupplier call) {
        enter();
        try {
            return Driver.status(call);
        } finally {
            leave();
        }
    }

    /** The result of another library's call in this context. */
    public int bound(IntSupplier call) {
        enter();
        try {
            return call.getAsInt();
        } finally {
            leave();
        }
    }

    private void enter() {
        requireUsable();
        check("cuCtxPushCurrent", Driver.status(push));
    }

    private void leave() {
        // The call's result must not be lost, so a failed pop is tried again and not reported.
        if (Driver.status(pop) != CUresult.CUDA_SUCCESS) {
            Driver.status(pop);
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
        if (status == CUresult.CUDA_ERROR_OUT_OF_MEMORY) {
            throw new OutOfDeviceMemoryException(device + " is out of memory: " + Driver.describe(name, status));
        }
        if (status != CUresult.CUDA_SUCCESS) {
            throw new DeviceException(device + ": " + Driver.describe(name, status));
        }
    }

    public void release(String name, IntSupplier call) {
        release(() -> call(name, call));
    }

    /** Frees something. Closing never throws: a failure is tried again by {@link #settle}, unless the device is lost. */
    void release(Runnable calls) {
        try {
            calls.run();
        } catch (DeviceException failure) {
            if (lost == null) {
                owed.add(calls);
            }
        }
    }

    public void settle() {
        for (int left = owed.size(); left > 0; left--) {
            Runnable calls = owed.poll();
            if (calls != null) {
                release(calls);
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

    void onShortage(Runnable release) {
        releaseCache = release;
    }

    /** Runs work that needs device memory of its own, and again if cached blocks must make way. The work must be safe to repeat. */
    public void withRoom(Runnable work) {
        try {
            work.run();
        } catch (OutOfDeviceMemoryException full) {
            releaseCache.run();
            work.run();
        }
    }

    /** Device memory for the backend's own tables. */
    public DeviceBuffer allocateTable(long bytes) {
        return allocate(bytes)
                .orElseThrow(() -> new OutOfDeviceMemoryException(
                        device + " is out of memory: cuMemAlloc has no room for a table of " + bytes + " bytes"));
    }

    /** A stream that is in order with the default stream, which ordinary CUDA code uses. */
    CUstream createStream() {
        CUstream stream = new CUstream();
        call("cuStreamCreate", () -> JCudaDriver.cuStreamCreate(stream, CUstream_flags.CU_STREAM_DEFAULT));
        return stream;
    }

    CUevent createEvent() {
        CUevent event = new CUevent();
        call("cuEventCreate", () -> JCudaDriver.cuEventCreate(event, CUevent_flags.CU_EVENT_DISABLE_TIMING));
        return event;
    }

    public void record(CUevent event, CUstream stream) {
        call("cuEventRecord", () -> JCudaDriver.cuEventRecord(event, stream));
    }

    /** Makes a stream's later work wait for an event. */
    void await(CUstream stream, CUevent event) {
        call("cuStreamWaitEvent", () -> JCudaDriver.cuStreamWaitEvent(stream, event, 0));
    }
}
