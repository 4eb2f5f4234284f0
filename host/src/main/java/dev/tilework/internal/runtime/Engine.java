package dev.tilework.internal.runtime;

import dev.tilework.internal.backend.Backend;
import dev.tilework.internal.backend.Operands;
import dev.tilework.internal.layout.Layout;
import dev.tilework.internal.op.Operation;
import dev.tilework.internal.op.Spec;
import dev.tilework.internal.plan.Plan;
import dev.tilework.internal.plan.Planner;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;

/** Takes an op on one device the whole way: pins its operands, checks the outputs, folds, plans and runs. */
public final class Engine {
    private final Backend backend;
    private final Allocator allocator;
    private volatile Consumer<Plan> observer;

    public Engine(Backend backend, Function<String, RuntimeException> outOfMemory) {
        this.backend = backend;
        this.allocator = new Allocator(backend, outOfMemory);
    }

    public Backend backend() {
        return backend;
    }

    public Allocator allocator() {
        return allocator;
    }

    /** Shows each plan that an eager op runs to tests and the benchmark; null stops that. */
    public void observe(Consumer<Plan> planObserver) {
        observer = planObserver;
    }

    public Handle allocate(Spec spec) {
        return new Handle(this, Storage.allocate(allocator, spec.bytes()), spec, spec.denseLayout());
    }

    /** Runs an op into new memory. */
    public Handle[] run(Operation operation, Handle... inputs) {
        List<Spec> results = operation.results();
        Handle[] outputs = new Handle[results.size()];
        int pinned = 0;
        boolean done = false;
        try {
            pinned = pin(operation.name(), inputs, "input");
            for (int i = 0; i < outputs.length; i++) {
                outputs[i] = allocate(results.get(i));
            }
            launch(operation, inputs, outputs);
            done = true;
            return outputs;
        } finally {
            unpin(inputs, pinned);
            for (int i = 0; !done && i < outputs.length && outputs[i] != null; i++) {
                outputs[i].close();
            }
        }
    }

    /** Runs an op into the caller's memory. */
    public void runInto(Operation operation, Handle[] inputs, Handle... outputs) {
        int pinnedInputs = 0;
        int pinnedOutputs = 0;
        try {
            pinnedInputs = pin(operation.name(), inputs, "input");
            pinnedOutputs = pin(operation.name(), outputs, "out");
            OutputRules.check(operation.name(), operation.results(), inputs, outputs, operation.worksInPlace());
            launch(operation, inputs, outputs);
        } finally {
            unpin(inputs, pinnedInputs);
            unpin(outputs, pinnedOutputs);
        }
    }

    /** Pins all of the handles, which must be on this device, or none. Returns their count. */
    public int pin(String op, Handle[] handles, String role) {
        int pinned = 0;
        try {
            for (; pinned < handles.length; pinned++) {
                Handle handle = handles[pinned];
                if (handle.engine() != this) {
                    throw new IllegalArgumentException(
                            op + ": " + OutputRules.label(role, pinned, handles.length) + " is on "
                                    + handle.engine().backend.name() + ", but the op runs on " + backend.name()
                                    + "; ops never move tensors, so call to(device) first");
                }
                if (handle.isClosed()) {
                    throw new IllegalStateException(
                            op + ": " + OutputRules.label(role, pinned, handles.length) + " is closed");
                }
                handle.pin(op);
            }
            return pinned;
        } finally {
            if (pinned < handles.length) {
                unpin(handles, pinned);
            }
        }
    }

    public static void unpin(Handle[] handles, int count) {
        for (int i = 0; i < count; i++) {
            handles[i].unpin();
        }
    }

    public static Operands operands(Handle[] handles) {
        Operands operands = new Operands(handles.length);
        for (int i = 0; i < handles.length; i++) {
            operands.buffers()[i] = handles[i].storage().buffer();
            operands.offsets()[i] = handles[i].byteOffset();
        }
        return operands;
    }

    private void launch(Operation operation, Handle[] inputs, Handle[] outputs) {
        Handle[] all = new Handle[inputs.length + outputs.length];
        System.arraycopy(inputs, 0, all, 0, inputs.length);
        System.arraycopy(outputs, 0, all, inputs.length, outputs.length);
        Layout[] layouts = new Layout[all.length];
        for (int i = 0; i < all.length; i++) {
            layouts[i] = all[i].layout();
        }
        Operands operands = operands(all);
        Plan plan = Planner.plan(operation.fold(layouts, operands.phases()), backend.profile());
        Consumer<Plan> watching = observer;
        if (watching != null) {
            watching.accept(plan);
        }
        backend.run(plan, operands);
    }
}
