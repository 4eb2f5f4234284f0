package dev.tilework.graph;

import dev.tilework.Device;
import dev.tilework.Tensor;
import dev.tilework.internal.bridge.Internals;
import dev.tilework.internal.graph.Dataflow;
import dev.tilework.internal.graph.Explanation;
import dev.tilework.internal.graph.Runner;
import dev.tilework.internal.graph.Schedule;
import dev.tilework.internal.jvm.Pool;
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
    private final Dataflow flow;
    private final Pool<Runner> runners;
    private final Watch cleanup;

    /** That of the last run. Before one, it is for dense inputs, or null if they have open dims. */
    private volatile Schedule latest;

    Program(Device device, Dataflow flow) {
        this.device = device;
        this.flow = flow;
        runners = new Pool<>(() -> new Runner(flow, Internals.access().engine(device)), Runner::release);
        cleanup = Watch.of(this, runners::close);
        try (Pool<Runner>.Seat seat = runners.take()) {
            latest = seat.object.prepare();
        } catch (RuntimeException | Error e) {
            close();
            throw e;
        }
    }

    /** Runs on one tensor for each of the graph's inputs, used or not. Returns new tensors that share no memory. */
    public List<Tensor> run(List<Tensor> inputs) {
        Handle[] made = new Handle[flow.outputs().length];
        try {
            start(inputs, null, made);
        } catch (RuntimeException | Error e) {
            Stream.of(made).filter(Objects::nonNull).forEach(Handle::close);
            throw e;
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
        start(inputs, Arguments.given("run", "the list", outputs), null);
        return outputs;
    }

    @SuppressWarnings("ReferenceEquality")
    private void start(List<Tensor> inputs, List<Tensor> outputs, Handle[] made) {
        try (Pool<Runner>.Seat seat = runners.take()) {
            if (seat == null) {
                throw new IllegalStateException("run: the program is closed");
            }
            Schedule schedule = seat.object.run(inputs, outputs, made);
            Schedule known = latest;
            // A write at each run would make threads fight over its cache line.
            if (known != schedule && (known == null || !known.views().equals(schedule.views()))) {
                latest = schedule;
            }
        } finally {
            Reference.reachabilityFence(this);
        }
    }

    /** The memory that the last run needed for values that are not outputs. With open dims it is 0 before the first. */
    public long workspaceBytes() {
        Schedule schedule = latest;
        return schedule == null ? 0 : schedule.workspaceBytes();
    }

    /** Of the last run, whether each node is fused, placed or copied and why, and then each launch with its template and bytes. */
    public String explain() {
        return Explanation.of(flow, latest, Internals.access().engine(device).backend());
    }

    /** Frees the workspaces, after any run that has begun. A second call does nothing. */
    @Override
    public void close() {
        cleanup.cancel();
        runners.close();
    }
}
