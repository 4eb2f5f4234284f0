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
        boolean done = false;
        try (Pinned pinned = new Pinned(this, operation.name(), inputs.length + outputs.length)) {
            pinned.addAll(inputs, "input");
            for (int i = 0; i < outputs.length; i++) {
                outputs[i] = allocate(results.get(i));
            }
            pinned.addAll(outputs, "out");
            launch(operation, prepared, pinned);
            done = true;
            return outputs;
        } finally {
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
        try (Pinned pinned = pin(operation.name(), inputs, outputs)) {
            OutputRules.check(operation.name(), operation.results(), inputs, outputs, operation.worksInPlace());
            launch(operation, prepared, pinned);
        }
    }

    /** Pins the tensors of a run, which must be on this device, until the result is closed. */
    public Pinned pin(String op, Handle[] inputs, Handle[] outputs) {
        Pinned pinned = new Pinned(this, op, inputs.length + outputs.length);
        try {
            pinned.addAll(inputs, "input");
            pinned.addAll(outputs, "out");
            return pinned;
        } catch (RuntimeException | Error e) {
            pinned.close();
            throw e;
        }
    }

    /** Says why a tensor that is closed, or on another device, cannot be an operand. */
    RuntimeException refusal(String op, Handle handle, String label) {
        return handle.engine() == this
                ? new IllegalStateException(op + ": " + label + " is closed")
                : new IllegalArgumentException(
                        op + ": " + label + " is on " + handle.engine().backend.name() + ", but the op runs on "
                                + backend.name() + "; ops never move tensors, so call to(device) first");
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
        try (Pinned pinned = pin("matmul", new Handle[] {left, right}, new Handle[] {out})) {
            if (left.layout().count() == 0 || right.layout().count() == 0) {
                runInto(new FillAll(out.spec(), Fill.ZERO), new Handle[0], out);
            } else {
                backend.multiply(matmul.product(left.layout(), right.layout(), out.layout()), pinned.operands());
            }
        }
    }

    private void launch(Operation operation, Executable prepared, Pinned pinned) {
        Executable executable = prepared != null ? prepared : plans.get(operation, pinned);
        Consumer<Plan<?>> watching = observer;
        if (watching != null) {
            watching.accept(executable.plan());
        }
        executable.run(pinned.operands());
    }
}
