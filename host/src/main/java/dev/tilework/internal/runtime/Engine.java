package dev.tilework.internal.runtime;

import dev.tilework.internal.backend.Backend;
import dev.tilework.internal.backend.Buffer;
import dev.tilework.internal.backend.Bus;
import dev.tilework.internal.backend.Executable;
import dev.tilework.internal.backend.HostBuffer;
import dev.tilework.internal.backend.Operands;
import dev.tilework.internal.backend.Plan;
import dev.tilework.internal.layout.Spec;
import dev.tilework.internal.move.RunArguments;
import dev.tilework.internal.move.View;
import dev.tilework.internal.move.Work;
import dev.tilework.internal.op.Operation;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;

/** Takes an op on one device the whole way: pins its operands, checks the outputs, plans and runs. */
public class Engine {
    private final Backend backend;
    private final Allocator allocator;

    /** Null for the CPU. */
    private final Allocator pinnedAllocator;

    private final PlanCache<Executable> plans = new PlanCache<>(_ -> {});
    private volatile Consumer<Plan<?>> observer;

    public Engine(Backend backend, Function<String, RuntimeException> outOfMemory) {
        this.backend = backend;
        Bus bus = backend.bus();
        allocator = new Allocator(
                backend, bus == null ? Allocator.MemoryKind.HOST : Allocator.MemoryKind.DEVICE, bus, outOfMemory);
        pinnedAllocator =
                bus == null ? null : new Allocator(bus.pinnedMemory(), Allocator.MemoryKind.PINNED, null, outOfMemory);
        if (bus != null) {
            bus.onShortage(allocator::releaseCache);
        }
    }

    /** For a subclass that records ops, and so overrides {@link #allocate} and {@link #launch}. */
    protected Engine(Backend backend) {
        this.backend = backend;
        allocator = null;
        pinnedAllocator = null;
    }

    /** False if its tensors only stand for those of a graph's runs. */
    public boolean hasValues() {
        return true;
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
        return new Handle(this, Storage.allocate(allocator, spec.bytes(), null), View.dense(spec));
    }

    /** On a GPU, memory that the latest kernels do not use, so that an upload can overlap them. */
    Handle allocateForUpload(Spec spec) {
        Predicate<Buffer> idle = backend.bus() == null ? null : backend.bus().idleForUpload();
        return new Handle(this, Storage.allocate(allocator, spec.bytes(), idle), View.dense(spec));
    }

    /** A tensor of the host's engine that this GPU reaches directly. For the CPU it is an ordinary one. */
    public Handle allocatePinned(Spec spec, Engine host) {
        if (pinnedAllocator == null) {
            return allocate(spec);
        }
        return new Handle(
                host,
                Storage.allocate(
                        pinnedAllocator,
                        spec.bytes(),
                        buffer -> ((HostBuffer) buffer).fence().isPassed()),
                View.dense(spec));
    }

    public Allocator.Accounts pinnedAccounts() {
        return pinnedAllocator == null ? new Allocator.Accounts(0, 0, 0, 0) : pinnedAllocator.accounts();
    }

    public void releaseCache() {
        allocator.releaseCache();
        if (pinnedAllocator != null) {
            pinnedAllocator.releaseCache();
        }
        backend.trim();
    }

    /** Runs an op into new memory. */
    public Handle[] run(Operation operation, Handle... inputs) {
        List<Spec> results = operation.results();
        Handle[] outputs = new Handle[results.size()];
        boolean done = false;
        try (Held held = new Held(this, operation.name(), inputs, outputs)) {
            held.holdInputs(canDeriveInto(results));
            for (int i = 0; i < outputs.length; i++) {
                outputs[i] = allocate(results.get(i));
            }
            held.holdOutputs();
            launch(operation, held);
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
        try (Held held = new Held(this, operation.name(), inputs, outputs)) {
            held.holdInputs(canDeriveInto(operation.results()));
            held.holdOutputs();
            OutputRules.check(operation.name(), operation.results(), inputs, outputs, operation.worksInPlace());
            launch(operation, held);
        }
    }

    /** Derived views are written in whole bytes, along plain rows and columns. */
    private static boolean canDeriveInto(List<Spec> results) {
        for (int i = 0; i < results.size(); i++) {
            if (results.get(i).type().bits() < Byte.SIZE || results.get(i).c0() != 0) {
                return false;
            }
        }
        return true;
    }

    /** Says why a tensor that is closed, or on another device, cannot be an operand. */
    RuntimeException refusal(String op, Handle handle, String label) {
        return handle.engine() == this
                ? new IllegalStateException(op + ": " + label + " is closed" + handle.whyClosed())
                : new IllegalArgumentException(
                        op + ": " + label + " is on " + handle.engine().backend.name() + ", but the op runs on "
                                + backend.name() + "; ops never move tensors, so call to(device) first");
    }

    protected void launch(Operation operation, Held held) {
        Operands operands =
                held.operands(RunArguments.of(operation.fills(), operation.steps(), held.views(), held.views().length));
        Executable executable = prepared(operation, held, operands);
        Consumer<Plan<?>> watching = observer;
        if (watching != null) {
            watching.accept(executable.plan());
        }
        held.dependOn(executable.start(operands));
        held.wrote();
    }

    private Executable prepared(Operation operation, Held held, Operands run) {
        View[] views = held.views();
        Record options = operation.key();
        PlanCache.Key key = options == null || views.length > PlanCache.MAX_WEIGHT
                ? null
                : held.key(options, true, run.arguments());
        Executable executable = key == null ? null : plans.get(key);
        if (executable == null) {
            Work work = operation.work(views, run.phases(), run.arguments());
            executable = backend.prepare(work);
            long weight =
                    key == null ? Long.MAX_VALUE : PlanCache.weightOf(views) + work.weight() + executable.weight();
            if (weight <= PlanCache.MAX_WEIGHT) {
                plans.put(key, executable, weight);
            }
        }
        return executable;
    }
}
