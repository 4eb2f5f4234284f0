package dev.tilework.internal.bridge;

import dev.tilework.Collation;
import dev.tilework.DType;
import dev.tilework.Device;
import dev.tilework.Padding;
import dev.tilework.Scalar;
import dev.tilework.Tensor;
import dev.tilework.internal.number.Constant;
import dev.tilework.internal.number.ElementType;
import dev.tilework.internal.op.CollateOptions;
import dev.tilework.internal.op.PadAmounts;
import dev.tilework.internal.runtime.Engine;
import dev.tilework.internal.runtime.Handle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.function.BiFunction;

/** What the API's types wrap, for the project's other packages. It keeps those members out of the promised API. */
public final class Internals {
    private static final VarHandle HANDLE = field(Tensor.class, "handle", Handle.class);
    private static final VarHandle ENGINE = field(Device.class, "engine", Engine.class);
    private static final VarHandle TYPE = field(DType.class, "type", ElementType.class);
    private static final VarHandle AMOUNTS = field(Padding.class, "amounts", PadAmounts.class);
    private static final VarHandle CONSTANT = field(Scalar.class, "constant", Constant.class);
    private static final VarHandle OPTIONS = field(Collation.class, "options", CollateOptions.class);
    private static final VarHandle FACTORY = factory();

    private Internals() {}

    public static Handle handle(Tensor tensor) {
        return (Handle) HANDLE.get(tensor);
    }

    public static Engine engine(Device device) {
        return (Engine) ENGINE.get(device);
    }

    public static ElementType type(DType dtype) {
        return (ElementType) TYPE.get(dtype);
    }

    public static PadAmounts amounts(Padding padding) {
        return (PadAmounts) AMOUNTS.get(padding);
    }

    public static Constant constant(Scalar scalar) {
        return (Constant) CONSTANT.get(scalar);
    }

    public static CollateOptions options(Collation collation) {
        return (CollateOptions) OPTIONS.get(collation);
    }

    /** A tensor that owns the handle, in the calling thread's scope. */
    @SuppressWarnings("unchecked")
    public static Tensor tensor(Device device, Handle handle) {
        return ((BiFunction<Device, Handle, Tensor>) FACTORY.get()).apply(device, handle);
    }

    private static VarHandle field(Class<?> owner, String name, Class<?> type) {
        try {
            return MethodHandles.privateLookupIn(owner, MethodHandles.lookup()).findVarHandle(owner, name, type);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError(e.getMessage(), e);
        }
    }

    private static VarHandle factory() {
        try {
            return MethodHandles.privateLookupIn(Tensor.class, MethodHandles.lookup())
                    .findStaticVarHandle(Tensor.class, "FACTORY", BiFunction.class);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError(e.getMessage(), e);
        }
    }
}
