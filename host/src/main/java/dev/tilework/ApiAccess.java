package dev.tilework;

import dev.tilework.internal.bridge.Internals;
import dev.tilework.internal.number.ElementType;
import dev.tilework.internal.op.PadAmounts;
import dev.tilework.internal.runtime.Engine;
import dev.tilework.internal.runtime.Handle;

/** Opens the API's types to the project's other packages. */
final class ApiAccess implements Internals.Access {
    @Override
    public Handle handle(Tensor tensor) {
        return tensor.handle;
    }

    @Override
    public Engine engine(Device device) {
        return device.engine;
    }

    @Override
    public ElementType type(DType dtype) {
        return dtype.type;
    }

    @Override
    public PadAmounts amounts(Padding padding) {
        return padding.amounts;
    }

    @Override
    public Tensor tensor(Device device, Handle handle) {
        return new Tensor(device, handle);
    }
}
