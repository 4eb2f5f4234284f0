package dev.tilework.cuda;

import dev.tilework.DType;
import dev.tilework.Device;
import dev.tilework.Tensor;
import dev.tilework.internal.bridge.Internals;
import dev.tilework.internal.cuda.CudaBackend;
import dev.tilework.internal.cuda.driver.DeviceBuffer;
import dev.tilework.internal.cuda.driver.Pointers;
import dev.tilework.internal.layout.Arguments;
import dev.tilework.internal.layout.Spec;
import dev.tilework.internal.number.ElementType;
import dev.tilework.internal.runtime.Handle;
import jcuda.driver.CUcontext;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUstream;

/**
 * Shares device memory with your own CUDA code, with no copy. Tilework uses each device's primary context. Its work is in order
 * with yours on the default stream and on {@link #stream}. For any other stream, call {@link #waitFor} and {@link #signal}.
 */
public final class CudaInterop {
    private CudaInterop() {}

    /**
     * The address of a GPU tensor's first element; {@link Tensor#strides} give the others. Keep the tensor open and
     * reachable until your work is queued on the default stream or on {@link #stream}. On any other stream, keep it until you have
     * called {@link #waitFor}, or the work has finished.
     */
    public static CUdeviceptr pointer(Tensor tensor) {
        CudaBackend backend = backend(
                "pointer", Arguments.given("pointer", "the tensor", tensor).device());
        Handle handle = Internals.access().handle(tensor);
        handle.requireStored("pointer");
        handle.pin("pointer");
        try {
            backend.streams().expose((DeviceBuffer) handle.storage().buffer());
            return Pointers.device(handle.storage().buffer().address() + handle.byteOffset());
        } finally {
            handle.unpin();
        }
    }

    /**
     * Borrows device memory as a row-major tensor. Do not free the memory until the tensor and its views are closed and
     * {@link Device#synchronize} has returned.
     */
    public static Tensor wrap(Device device, CUdeviceptr pointer, DType dtype, long... shape) {
        CudaBackend backend = backend("wrap", device);
        long address = Pointers.address(Arguments.given("wrap", "the pointer", pointer));
        ElementType type = Internals.access().type(Arguments.given("wrap", "the dtype", dtype));
        Spec spec = Spec.checked(
                "wrap", type, Arguments.given("wrap", "the shape", shape).clone(), 0);
        String where = "wrap: address 0x" + Long.toHexString(address);
        if (address % type.wholeBytes() != 0) {
            throw new IllegalArgumentException(
                    where + " is not a multiple of " + type.wholeBytes() + ", the size of " + dtype);
        }
        if (spec.bytes() > 0 && !backend.holds(address, spec.bytes())) {
            throw new IllegalArgumentException(where + " does not start " + spec.bytes()
                    + " bytes of one allocation, or of adjacent ones, on " + device);
        }
        DeviceBuffer borrowed = new DeviceBuffer(address, spec.bytes());
        backend.streams().expose(borrowed);
        return Internals.access()
                .tensor(device, Handle.borrow(Internals.access().engine(device), borrowed, spec));
    }

    /**
     * The stream of a GPU's ops. From this call on, its transfers use that stream too, and so no longer overlap its kernels. The
     * stream lives as long as the process; do not destroy or capture it.
     */
    public static CUstream stream(Device device) {
        return backend("stream", device).streams().share();
    }

    /** Makes all later work of Tilework's on a GPU wait for what your stream has been given so far. The host does not wait. */
    public static void waitFor(Device device, CUstream stream) {
        backend("waitFor", device).streams().waitFor(Arguments.given("waitFor", "the stream", stream));
    }

    /** Makes your stream's later work wait for all that Tilework has queued on a GPU so far. The host does not wait. */
    public static void signal(Device device, CUstream stream) {
        backend("signal", device).streams().signal(Arguments.given("signal", "the stream", stream));
    }

    /** The GPU's primary context, to make current for your own calls. Tilework leaves a thread's context as it finds it. */
    public static CUcontext context(Device device) {
        return backend("context", device).context();
    }

    private static CudaBackend backend(String op, Device device) {
        if (Internals.access().engine(Arguments.given(op, "the device", device)).backend()
                instanceof CudaBackend backend) {
            return backend;
        }
        throw new IllegalArgumentException(op + ": this needs a GPU, not " + device);
    }
}
