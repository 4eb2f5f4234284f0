package dev.tilework.graph;

import dev.tilework.Device;
import dev.tilework.Tensor;
import dev.tilework.internal.backend.Buffer;
import dev.tilework.internal.backend.Operands;
import dev.tilework.internal.bridge.Internals;
import dev.tilework.internal.jvm.Watch;
import dev.tilework.internal.layout.Arguments;
import dev.tilework.internal.layout.Spec;
import dev.tilework.internal.move.RunArguments;
import dev.tilework.internal.move.View;
import dev.tilework.internal.runtime.Engine;
import dev.tilework.internal.runtime.Handle;
import dev.tilework.internal.runtime.Held;
import dev.tilework.internal.runtime.OutputRules;
import java.lang.ref.Reference;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;

/**
 * A compiled graph. It plans once for each set of shapes and strides that it is given, and keeps its latest plans. Any thread may
 * run a program: runs share one workspace, so they take turns. On a GPU a run is asynchronous, like an op.
 */
public final class Program implements AutoCloseable {
    private final Device device;
    private final Engine engine;
    private final Dataflow flow;
    private final Schedules schedules;
    private final Watch cleanup;
    private final Object turn = new Object();
    private volatile boolean closed;

    /** That of the last run. Before one, it is for dense inputs, or null if they have open dims. */
    private volatile Schedule latest;

    Program(Device device, Dataflow flow) {
        this.device = device;
        this.flow = flow;
        engine = Internals.access().engine(device);
        schedules = new Schedules(flow, engine);
        cleanup = Watch.of(this, schedules::close);
        Spec[] specs = flow.inputs().stream().map(node -> node.spec).toArray(Spec[]::new);
        try {
            if (!OpenDims.areIn(specs)) {
                latest = schedules.get(
                        Arrays.stream(specs).map(View::dense).toArray(View[]::new),
                        new byte[specs.length],
                        RunArguments.NONE);
                Buffer _ = schedules.workspaceFor(latest);
            }
        } catch (RuntimeException | Error e) {
            release();
            throw e;
        }
    }

    /** Runs on one tensor for each of the graph's inputs, used or not. Returns new tensors that share no memory. */
    public List<Tensor> run(List<Tensor> inputs) {
        Handle[] sources = inputHandles(inputs);
        Handle[] outputs = new Handle[flow.outputs().size()];
        try (Held held = new Held(engine, "run", sources, outputs)) {
            held.holdInputs(false);
            synchronized (turn) {
                RunArguments arguments = argumentsOf(held, sources.length);
                Schedule schedule = scheduleFor(held, sources.length, arguments);
                for (int i = 0; i < outputs.length; i++) {
                    outputs[i] = engine.allocate(schedule.results().get(i));
                }
                held.holdOutputs();
                launch(schedule, held.operands(arguments));
                held.wrote(null);
            }
        } catch (RuntimeException | Error e) {
            Arrays.stream(outputs).filter(Objects::nonNull).forEach(Handle::close);
            throw e;
        }
        Tensor[] results = new Tensor[outputs.length];
        for (int i = 0; i < results.length; i++) {
            results[i] = Internals.access().tensor(device, outputs[i]);
        }
        return List.of(results);
    }

    /** Runs into the caller's tensors, which may be strided and must overlap no input and no other. Returns them. */
    public List<Tensor> run(List<Tensor> inputs, List<Tensor> outputs) {
        Handle[] sources = inputHandles(inputs);
        Handle[] targets = handles("output", outputs, flow.outputs().size());
        try (Held held = engine.hold("run", sources, targets, false)) {
            synchronized (turn) {
                RunArguments arguments = argumentsOf(held, sources.length);
                Schedule usual = scheduleFor(held, sources.length, arguments);
                OutputRules.check("run", usual.results(), sources, targets, false);
                launch(
                        liesAsNew(held, sources.length) ? usual : scheduleFor(held, held.views().length, arguments),
                        held.operands(arguments));
                held.wrote(null);
            }
        }
        return outputs;
    }

    /** The graph's own constants stay in its plans. Those of its inputs' views come with each run. */
    private static RunArguments argumentsOf(Held held, int inputs) {
        return RunArguments.of(RunArguments.NO_FILLS, List.of(), Arrays.copyOf(held.views(), inputs));
    }

    private static boolean liesAsNew(Held held, int from) {
        for (int i = from; i < held.views().length; i++) {
            if (held.phases()[i] != 0 || !held.views()[i].isContiguous()) {
                return false;
            }
        }
        return true;
    }

    /** For the first so many of the run's tensors. */
    private Schedule scheduleFor(Held held, int tensors, RunArguments arguments) {
        requireOpen();
        return schedules.get(Arrays.copyOf(held.views(), tensors), Arrays.copyOf(held.phases(), tensors), arguments);
    }

    private void launch(Schedule schedule, Operands operands) {
        try {
            schedule.run(operands, schedules.workspaceFor(schedule));
            latest = schedule;
        } finally {
            Reference.reachabilityFence(this);
        }
    }

    private Handle[] inputHandles(List<Tensor> inputs) {
        requireOpen();
        return handles("input", inputs, flow.inputs().size());
    }

    private static Handle[] handles(String role, List<Tensor> tensors, int expected) {
        Tensor[] given = Arguments.each("run", role, tensors, new Tensor[0]);
        if (given.length != expected) {
            throw new IllegalArgumentException(
                    "run: the graph has " + expected + " " + role + "s, but " + given.length + " were given");
        }
        Handle[] handles = new Handle[given.length];
        for (int i = 0; i < handles.length; i++) {
            handles[i] = Internals.access().handle(given[i]);
        }
        return handles;
    }

    private void requireOpen() {
        if (closed) {
            throw new IllegalStateException("run: the program is closed");
        }
    }

    /** The memory that the last run needed for values that are not outputs. With open dims it is 0 before the first. */
    public long workspaceBytes() {
        Schedule schedule = latest;
        return schedule == null ? 0 : schedule.workspaceBytes();
    }

    /** Of the last run, whether each node is fused, placed or copied and why, and then each launch with its template and bytes. */
    public String explain() {
        Schedule schedule = latest;
        return schedule == null
                ? Explanation.beforeAnyRun(flow, device.toString())
                : Explanation.of(flow, schedule, device.toString());
    }

    /** Frees the workspace, after any run that has begun. A second call does nothing. */
    @Override
    public void close() {
        synchronized (turn) {
            closed = true;
            release();
        }
    }

    private void release() {
        if (cleanup.cancel()) {
            schedules.close();
        }
    }
}
