package dev.tilework.graph;

import dev.tilework.Device;
import dev.tilework.Tensor;
import dev.tilework.internal.backend.Backend;
import dev.tilework.internal.backend.Operands;
import dev.tilework.internal.bridge.Internals;
import dev.tilework.internal.jvm.Watch;
import dev.tilework.internal.layout.Arguments;
import dev.tilework.internal.layout.Spec;
import dev.tilework.internal.move.View;
import dev.tilework.internal.number.ElementType;
import dev.tilework.internal.runtime.Engine;
import dev.tilework.internal.runtime.Handle;
import dev.tilework.internal.runtime.Held;
import dev.tilework.internal.runtime.OutputRules;
import java.lang.ref.Reference;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * A compiled graph. A run with dense, 16-byte aligned tensors does no planning and allocates only its outputs; other tensors
 * are planned afresh. Any thread may run a program: runs share one workspace, so they take turns. On a GPU a run is
 * asynchronous, like an op.
 */
public final class Program implements AutoCloseable {
    private final Device device;
    private final Engine engine;
    private final Dataflow flow;
    private final Schedule schedule;
    private final Handle workspace;
    private final Backend.Sequence sequence;
    private final Watch captures;
    private final Object turn = new Object();

    Program(Device device, Dataflow flow) {
        this.device = device;
        this.flow = flow;
        engine = Internals.access().engine(device);
        List<View> dense =
                flow.boundary().stream().map(node -> View.dense(node.spec)).toList();
        schedule = new Schedule(flow, engine.backend(), dense, new int[dense.size()]);
        workspace = allocate(schedule.workspaceBytes());
        sequence = engine.backend().sequence(schedule.executables());
        captures = Watch.of(this, sequence::close);
    }

    private Handle allocate(long bytes) {
        return engine.allocate(new Spec(ElementType.UINT8, new long[] {bytes}, 0));
    }

    /** Runs on one tensor for each of the graph's inputs, used or not. Returns new tensors that share no memory. */
    public List<Tensor> run(List<Tensor> inputs) {
        Handle[] sources = inputHandles(inputs);
        List<Handle> outputs = new ArrayList<>();
        try {
            flow.outputs().forEach(node -> outputs.add(engine.allocate(node.spec)));
            execute(sources, outputs.toArray(Handle[]::new), false);
        } catch (RuntimeException | Error e) {
            outputs.forEach(Handle::close);
            throw e;
        }
        return outputs.stream()
                .map(handle -> Internals.access().tensor(device, handle))
                .toList();
    }

    /** Runs into the caller's tensors, which may be strided and must overlap no input and no other. Returns them. */
    public List<Tensor> run(List<Tensor> inputs, List<Tensor> outputs) {
        execute(inputHandles(inputs), handles("output", outputs, flow.outputs().size()), true);
        return outputs;
    }

    private Handle[] inputHandles(List<Tensor> inputs) {
        requireOpen();
        Handle[] handles = handles("input", inputs, flow.inputs().size());
        for (int i = 0; i < handles.length; i++) {
            Spec expected = flow.inputs().get(i).spec;
            if (!handles[i].spec().sameAs(expected)) {
                throw new IllegalArgumentException(
                        "run: input " + i + " is " + handles[i].spec() + ", but the graph takes " + expected);
            }
        }
        return handles;
    }

    private static Handle[] handles(String role, List<Tensor> tensors, int expected) {
        Tensor[] given = Arguments.each("run", role, tensors, new Tensor[0]);
        if (given.length != expected) {
            throw new IllegalArgumentException(
                    "run: the graph has " + expected + " " + role + "s, but " + given.length + " were given");
        }
        return Arrays.stream(given).map(Internals.access()::handle).toArray(Handle[]::new);
    }

    private void execute(Handle[] inputs, Handle[] outputs, boolean checkOutputs) {
        try (Held _ = engine.hold("run", inputs, outputs)) {
            if (checkOutputs) {
                OutputRules.check(
                        "run", flow.outputs().stream().map(node -> node.spec).toList(), inputs, outputs, false);
            }
            Handle[] all = Arrays.copyOf(inputs, inputs.length + outputs.length + 1);
            System.arraycopy(outputs, 0, all, inputs.length, outputs.length);
            all[all.length - 1] = workspace;
            synchronized (turn) {
                requireOpen();
                launch(all);
            }
        } finally {

            Reference.reachabilityFence(this);
        }
    }

    private void launch(Handle[] all) {
        Operands memories = Engine.operands(all);
        int[] phases = memories.phases();
        if (IntStream.range(0, all.length)
                .allMatch(i -> phases[i] == 0 && all[i].view().isContiguous())) {
            sequence.run(schedule.bind(memories));
            return;
        }
        List<View> views =
                Arrays.stream(all, 0, all.length - 1).map(Handle::view).toList();
        Schedule special = new Schedule(flow, engine.backend(), views, phases);
        boolean fits = special.workspaceBytes() <= workspaceBytes();
        try (Handle larger = fits ? null : allocate(special.workspaceBytes());
                Backend.Sequence once = engine.backend().sequence(special.executables())) {
            if (!fits) {
                memories.buffers()[all.length - 1] = larger.storage().buffer();
            }
            once.run(special.bind(memories));
        }
    }

    private void requireOpen() {
        if (workspace.isClosed()) {
            throw new IllegalStateException("run: the program is closed");
        }
    }

    /** The memory that the program holds for values that are not outputs. */
    public long workspaceBytes() {
        return schedule.workspaceBytes();
    }

    /** Each step with its template and bytes, and for each input that is still copied, the rule that stopped it. */
    public String explain() {
        return schedule.explain(device.toString());
    }

    /** Frees the workspace, after any run that has begun. A second call does nothing. */
    @Override
    public void close() {
        synchronized (turn) {
            captures.run();
            workspace.close();
        }
    }
}
