package dev.tilework.internal.runtime;

import dev.tilework.internal.backend.Backend;
import dev.tilework.internal.backend.Executable;
import dev.tilework.internal.backend.Operands;
import dev.tilework.internal.backend.Plan;
import dev.tilework.internal.layout.Spec;
import dev.tilework.internal.move.View;
import dev.tilework.internal.number.Fill;
import dev.tilework.internal.op.FillAll;
import dev.tilework.internal.op.Matmul;
import dev.tilework.internal.op.Operation;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;

/** Takes an op on one device the whole way: pins its operands, checks the outputs, folds, plans and runs. */
public final class Engine {
    private final Backend backend;
    private final Allocator allocator;
    private final PlanCache plans;
    private volatile Consumer<Plan<?>> observer;

    public Engine(Backend backend, Function<String, RuntimeException> outOfMemory) {
        this.backend = backend;
        this.plans = new PlanCache(backend);
        this.allocator = new Allocator(backend, outOfMemory);
    }

    public Backend backend() {
        return backend;
    }

    public Allocator allocator() {
        return allocator;
    }

    /** Shows each plan that an eager op runs to tests and the benchmark; null stops that. */
    public void observe(Consumer<Plan<?>> planObserver) {
        observer = planObserver;
    }

    public Handle allocate(Spec spec) {
        return new Handle(this, Storage.allocate(allocator, spec.bytes()), View.dense(spec));
    }

    /** Runs an op into new memory. */
    public Handle[] run(Operation operation, Handle... inputs) {
        return run(operation, null, inputs);
    }

    /** As {@link #run(Operation, Handle...)}, by code that the caller has prepared or, if that is null, by a plan. */
    public Handle[] run(Operation operation, Executable prepared, Handle[] inputs) {
        List<Spec> results = operation.results();
        Handle[] outputs = new Handle[results.size()];
        int pinned = 0;
        boolean done = false;
        try {
            pinned = pin(operation.name(), inputs, "input");
            for (int i = 0; i < outputs.length; i++) {
                outputs[i] = allocate(results.get(i));
            }
            launch(operation, prepared, inputs, outputs);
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
        runInto(operation, null, inputs, outputs);
    }

    public void runInto(Operation operation, Executable prepared, Handle[] inputs, Handle[] outputs) {
        int pinnedInputs = 0;
        int pinnedOutputs = 0;
        try {
            pinnedInputs = pin(operation.name(), inputs, "input");
            pinnedOutputs = pin(operation.name(), outputs, "out");
            OutputRules.check(operation.name(), operation.results(), inputs, outputs, operation.worksInPlace());
            launch(operation, prepared, inputs, outputs);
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

    /** Multiplies matrices that {@link Matmul#product} takes, into an output that has passed its checks. */
    public void multiply(Matmul matmul, Handle left, Handle right, Handle out) {
        Handle[] inputs = {left, right};
        Handle[] outputs = {out};
        int pinnedInputs = 0;
        int pinnedOutputs = 0;
        try {
            pinnedInputs = pin("matmul", inputs, "input");
            pinnedOutputs = pin("matmul", outputs, "out");
            if (left.layout().count() == 0 || right.layout().count() == 0) {
                launch(new FillAll(out.spec(), Fill.ZERO), null, new Handle[0], outputs);
            } else {
                backend.multiply(
                        matmul.product(left.layout(), right.layout(), out.layout()),
                        operands(new Handle[] {left, right, out}));
            }
        } finally {
            unpin(inputs, pinnedInputs);
            unpin(outputs, pinnedOutputs);
        }
    }

    private void launch(Operation operation, Executable prepared, Handle[] inputs, Handle[] outputs) {
        Handle[] all = new Handle[inputs.length + outputs.length];
        System.arraycopy(inputs, 0, all, 0, inputs.length);
        System.arraycopy(outputs, 0, all, inputs.length, outputs.length);
        View[] views = new View[all.length];
        for (int i = 0; i < all.length; i++) {
            views[i] = all[i].view();
        }
        Operands operands = operands(all);
        Executable executable = prepared != null ? prepared : plans.get(operation, views, operands.phases());
        Consumer<Plan<?>> watching = observer;
        if (watching != null) {
            watching.accept(executable.plan());
        }
        executable.run(operands);
    }
}
