package dev.tilework.graph;

import dev.tilework.Device;
import dev.tilework.Tensor;
import dev.tilework.internal.bridge.Internals;
import dev.tilework.internal.graph.Dataflow;
import dev.tilework.internal.graph.Runners;
import dev.tilework.internal.jvm.Watch;
import dev.tilework.internal.layout.Arguments;
import dev.tilework.internal.runtime.Handle;
import java.lang.ref.Reference;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * A compiled graph. It plans once for each set of shapes and strides that it is given, and keeps its latest plans. Any number of threads may
 * run it at once, and each run has a workspace of its own. On a GPU a run is asynchronous, like an op.
 */
public final class Program implements AutoCloseable {
    private final Device device;
    private final int outputCount;
    private final Runners runners;
    private final Watch cleanup;

    Program(Device device, Dataflow flow) {
        this.device = device;
        outputCount = flow.outputs().length;
        runners = new Runners(flow, Internals.access().engine(device));
        cleanup = Watch.of(this, runners::close);
        try {
            runners.prepare();
        } catch (RuntimeException | Error e) {
            close();
            throw e;
        }
    }

    /** Runs on one tensor for each of the graph's inputs, used or not. Returns new tensors that share no memory. */
    public List<Tensor> run(List<Tensor> inputs) {
        Handle[] made = new Handle[outputCount];
        try {
            runners.run(inputs, null, made);
        } catch (RuntimeException | Error e) {
            Stream.of(made).filter(Objects::nonNull).forEach(Handle::close);
            throw e;
        } finally {
            Reference.reachabilityFence(this);
        }
        Tensor[] results = new Tensor[made.length];
        Arrays.setAll(results, i -> Internals.access().tensor(device, made[i]));
        return List.of(results);
    }

    /**
     * Runs into the caller's tensors, which may be strided and must overlap no input and no other. Returns them. A run on the same
     * tensors as the last one is the cheapest, since they have been checked.
     */
    public List<Tensor> run(List<Tensor> inputs, List<Tensor> outputs) {
        try {
            runners.run(inputs, Arguments.given("run", "the list", outputs), null);
            return outputs;
        } finally {
            Reference.reachabilityFence(this);
        }
    }

    /** The memory that the last run needed for values that are not outputs. With open dims it is 0 before the first. */
    public long workspaceBytes() {
        return runners.workspaceBytes();
    }

    /** Of the last run, whether each node is fused, placed or copied and why, and then each launch with its template and bytes. */
    public String explain() {
        return runners.explain();
    }

    /** Frees the workspaces, after any run that has begun. A second call does nothing. */
    @Override
    public void close() {
        cleanup.cancel();
        runners.close();
    }
}
