package dev.tilework.internal.graph;

import dev.tilework.Tensor;
import dev.tilework.TensorScope;
import dev.tilework.internal.layout.Arguments;
import dev.tilework.internal.layout.Shapes;
import dev.tilework.internal.op.CopyEach;
import dev.tilework.internal.runtime.Engine;
import dev.tilework.internal.runtime.Handle;
import dev.tilework.internal.runtime.OutputRules;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;

/** Lets any number of threads run one dataflow at once. Each takes a {@link Runner} that is idle, and makes one if there is none. */
public final class Runners {
    /** More runners serve only a burst of threads, and free their memory after each run. */
    private static final int MAX_KEPT = 4 * Runtime.getRuntime().availableProcessors();

    private static final long CLOSE_WAIT_NANOS = 50_000;

    private final Dataflow flow;
    private final Engine engine;
    private final boolean plans;
    private volatile Runner[] runners = {};
    private volatile boolean closed;

    /** That of the last run. Before one, it is for dense inputs, or null if they have open dims. */
    private volatile Schedule latest;

    public Runners(Dataflow flow, Engine engine) {
        this.flow = flow;
        this.engine = engine;
        plans = flow.canBePlanned();
    }

    /** Plans at once, if no run can have other shapes. */
    public void prepare() {
        if (plans
                && flow.inputs().stream()
                        .noneMatch(input ->
                                Shapes.isOpen(input.results().getFirst().shape()))) {
            Runner runner = take();
            try {
                latest = runner.prepare();
            } finally {
                giveBack(runner);
            }
        }
    }

    /** Runs into the outputs or, if that list is null, into new memory whose handles it puts in the array. */
    public void run(List<Tensor> inputs, List<Tensor> outputs, Handle[] made) {
        Runner runner = take();
        try {
            if (!plans) {
                evaluate(inputs, outputs, made);
                return;
            }
            Schedule schedule = runner.run(inputs, outputs, made);
            Schedule known = latest;
            // A write at each run would make threads fight over its cache line.
            if (known != schedule && (known == null || !known.views().equals(schedule.views()))) {
                latest = schedule;
            }
        } finally {
            giveBack(runner);
        }
    }

    private void evaluate(List<Tensor> inputs, List<Tensor> outputs, Handle[] made) {
        Handle[] sources = handles("input", inputs, flow.inputs().size());
        try (TensorScope _ = TensorScope.open()) {
            Handle[] values = handles("output", flow.evaluate(List.copyOf(inputs)), flow.outputs().length);
            CopyEach copy =
                    new CopyEach("run", Stream.of(values).map(Handle::spec).toList());
            if (outputs == null) {
                System.arraycopy(engine.run(copy, values), 0, made, 0, made.length);
                return;
            }
            Handle[] targets = handles("output", outputs, values.length);
            OutputRules.check("run", copy.results(), sources, targets, false);
            engine.runInto(copy, values, targets);
        }
    }

    private static Handle[] handles(String role, List<Tensor> tensors, int count) {
        requireCount(role, tensors, count);
        return Stream.of(Arguments.each("run", role, tensors, new Tensor[0]))
                .map(Tracer::handleOf)
                .toArray(Handle[]::new);
    }

    static void requireCount(String role, List<Tensor> tensors, int count) {
        if (Arguments.given("run", "the list", tensors).size() != count) {
            throw new IllegalArgumentException(
                    "run: the graph has " + count + " " + role + "s, but " + tensors.size() + " were given");
        }
    }

    /** A thread looks first where it looked last time, and so finds the tensors of its own last run. */
    private Runner take() {
        Runner[] known = runners;
        int kept = Math.min(known.length, MAX_KEPT);
        int home = kept < 2 ? 0 : (int) (Thread.currentThread().threadId() % kept);
        for (int i = 0; i < known.length && !closed; i++) {
            Runner runner = known[i >= kept ? i : home + i < kept ? home + i : home + i - kept];
            if (!runner.busy.get() && runner.busy.compareAndSet(false, true)) {
                return runner;
            }
        }
        return added();
    }

    private synchronized Runner added() {
        if (closed) {
            throw new IllegalStateException("run: the program is closed");
        }
        Runner[] more = Arrays.copyOf(runners, runners.length + 1);
        more[more.length - 1] = new Runner(flow, engine, more.length <= MAX_KEPT);
        runners = more;
        return more[more.length - 1];
    }

    private static void giveBack(Runner runner) {
        try {
            if (!runner.keepsMemory) {
                runner.release();
            }
        } finally {
            runner.busy.setRelease(false);
        }
    }

    public long workspaceBytes() {
        Schedule schedule = latest;
        return schedule == null ? 0 : schedule.workspaceBytes();
    }

    public String explain() {
        Schedule schedule = latest;
        return schedule == null
                ? Explanation.withNoPlan(flow, engine.backend())
                : Explanation.of(flow, schedule, engine.backend());
    }

    /** Waits for the runs that have begun. Each runner then stays busy for ever. */
    public synchronized void close() {
        closed = true;
        for (Runner runner : runners) {
            while (!runner.busy.compareAndSet(false, true)) {
                LockSupport.parkNanos(CLOSE_WAIT_NANOS);
            }
            runner.release();
        }
        runners = new Runner[0];
    }
}
