package dev.tilework.internal.bridge;

import dev.tilework.DType;
import dev.tilework.Device;
import dev.tilework.Padding;
import dev.tilework.Tensor;
import dev.tilework.internal.number.ElementType;
import dev.tilework.internal.op.PadAmounts;
import dev.tilework.internal.runtime.Engine;
import dev.tilework.internal.runtime.Handle;

/** Gives the project's other packages the objects that the API's types wrap, without making those members public. */
public final class Internals {
    private static volatile Access access;

    /** Implemented inside the API's package, so that the compiler checks each member. */
    public interface Access {
        Handle handle(Tensor tensor);

        Engine engine(Device device);

        ElementType type(DType dtype);

        PadAmounts amounts(Padding padding);

        /** A tensor that owns the handle, in the calling thread's scope. */
        Tensor tensor(Device device, Handle handle);
    }

    private Internals() {}

    /** {@link Device} calls this as it is initialised. */
    public static void install(Access implementation) {
        access = implementation;
    }

    public static Access access() {
        if (access == null) {
            Device.cpu();
        }
        return access;
    }
}
