package dev.tilework.internal.graph;

import dev.tilework.Tensor;
import dev.tilework.TensorScope;
import dev.tilework.internal.backend.Buffer;
import dev.tilework.internal.backend.Operands;
import dev.tilework.internal.backend.Verdict;
import dev.tilework.internal.layout.Arguments;
import dev.tilework.internal.layout.Shapes;
import dev.tilework.internal.layout.Spec;
import dev.tilework.internal.move.RunArguments;
import dev.tilework.internal.move.View;
import dev.tilework.internal.number.ElementType;
import dev.tilework.internal.op.CopyEach;
import dev.tilework.internal.op.NoKey;
import dev.tilework.internal.runtime.Engine;
import dev.tilework.internal.runtime.Handle;
import dev.tilework.internal.runtime.Held;
import dev.tilework.internal.runtime.OutputRules;
import dev.tilework.internal.runtime.PlanCache;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.RandomAccess;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** All that one thread needs to run a program: its schedules, their constants, a workspace, and the tensors of its last run. */
public final class Runner {
    private static final String OP = "run";

    /** A workspace is kept for a smaller run unless it is this many times too large, and over the next size. */
    private static final int MAX_SLACK = 4;

    private static final long SMALL_WORKSPACE_BYTES = 1 << 20;

    private final Dataflow flow;
    private final Engine engine;
    private final Constants constants;
    private final PlanCache<Schedule> schedules = new PlanCache<>(this::drop);
    private Handle workspace;

    /** It is weak, so that a program keeps no tensor from the collector. */
    private WeakReference<Binding> last = new WeakReference<>(null);

    /** The tensors of a run, and all that was worked out from them. The next run on the same tensors only holds them and starts. */
    private final class Binding {
        final Handle[] inputs = new Handle[flow.inputs().length];
        final Handle[] outputs = new Handle[flow.outputs().length];
        final Held held = new Held(engine, OP, inputs, outputs);
        final Consumer<Verdict> checks = held::dependOn;
        final IdentityHashMap<Schedule, List<Operands>> bound = new IdentityHashMap<>();
        Object policy;

        /** Null until the tensors have passed their checks. */
        Schedule schedule;

        List<Operands> operands;

        /** Null until the same tensors come a second time. */
        Runnable repeat;

        void take(String role, List<Tensor> given, Handle[] handles) {
            if (Arguments.given(OP, "the list", given).size() != handles.length) {
                throw new IllegalArgumentException(OP + ": the graph has " + handles.length + " " + role + "s, but "
                        + given.size() + " were given");
            }
            List<Tensor> tensors = given instanceof RandomAccess ? given : new ArrayList<>(given);
            for (int i = 0; i < handles.length; i++) {
                Tensor tensor = tensors.get(i);
                if (tensor == null) {
                    throw new IllegalArgumentException(OP + ": " + role + " " + i + " is null");
                }
                if (handles[i] != Tracer.handleOf(tensor)) {
                    handles[i] = Tracer.handleOf(tensor);
                    schedule = null;
                }
            }
        }
    }

    public Runner(Dataflow flow, Engine engine) {
        this.flow = flow;
        this.engine = engine;
        constants = new Constants(engine);
    }

    /** Plans for dense inputs of the graph's own shapes, and allocates the workspace. Null if the runs must do that. */
    public Schedule prepare() {
        View[] views = IntStream.of(flow.inputs())
                .mapToObj(flow::spec)
                .map(View::dense)
                .toArray(View[]::new);
        if (!flow.canBePlanned()
                || Stream.of(views).anyMatch(view -> view.layout().count() == Shapes.OPEN)) {
            return null;
        }
        Schedule schedule = scheduleFor(Held.keyOfAligned(engine, OP, views), RunArguments.NONE);
        Buffer _ = workspaceFor(schedule);
        return schedule;
    }

    /**
     * Runs into the outputs or, if that list is null, into new handles that it puts in the array. The caller closes those if this
     * throws. The result is null if there is no plan.
     */
    public Schedule run(List<Tensor> inputs, List<Tensor> outputs, Handle[] made) {
        Binding binding = last.get();
        if (binding == null) {
            binding = new Binding();
            last = new WeakReference<>(binding);
        }
        binding.take("input", inputs, binding.inputs);
        try (Held held = binding.held) {
            held.holdInputs(false);
            if (outputs != null) {
                binding.take("output", outputs, binding.outputs);
                held.holdOutputs();
            }
            if (!flow.canBePlanned()) {
                evaluate(List.copyOf(inputs), binding, made);
                return null;
            }
            boolean stale = binding.schedule == null
                    || binding.policy != engine.backend().policy();
            if (held.hasMoved() || outputs == null || stale) {
                bind(binding, made);
                binding.schedule.sequence().run(binding.operands, binding.checks);
            } else {
                if (binding.repeat == null) {
                    binding.repeat = binding.schedule.sequence().bind(binding.operands, binding.checks);
                }
                binding.repeat.run();
            }
            held.wrote();
            return binding.schedule;
        }
    }

    private void evaluate(List<Tensor> inputs, Binding binding, Handle[] made) {
        try (TensorScope _ = TensorScope.open()) {
            Handle[] values = flow.evaluate(inputs);
            CopyEach copy = new CopyEach(OP, Stream.of(values).map(Handle::spec).toList());
            if (made == null) {
                OutputRules.check(OP, copy.results(), binding.inputs, binding.outputs, false);
                engine.runInto(copy, values, binding.outputs);
            } else {
                System.arraycopy(engine.run(copy, values), 0, made, 0, made.length);
            }
        }
    }

    /** Finds the plan, checks or makes the outputs, and works out each launch's operands. */
    private void bind(Binding binding, Handle[] made) {
        Held held = binding.held;
        binding.schedule = null;
        binding.repeat = null;
        // The graph's own constants stay in its plans. Those of its inputs' views come with each run.
        RunArguments arguments = RunArguments.of(RunArguments.NO_FILLS, List.of(), held.views(), binding.inputs.length);
        PlanCache.Key key = held.key(NoKey.INSTANCE, made == null && !liesAsNew(held), arguments);
        Schedule schedule = scheduleFor(key, arguments);
        if (made == null) {
            OutputRules.check(OP, schedule.results(), binding.inputs, binding.outputs, false);
        } else {
            Arrays.setAll(made, i -> engine.allocate(schedule.results().get(i)));
            System.arraycopy(made, 0, binding.outputs, 0, made.length);
            held.holdOutputs();
        }
        List<Operands> earlier = binding.bound.getOrDefault(schedule, List.of());
        binding.operands = schedule.bind(held.operands(arguments), workspaceFor(schedule), earlier);
        binding.bound.put(schedule, binding.operands);
        binding.policy = key.policy();
        binding.schedule = schedule;
    }

    private boolean liesAsNew(Held held) {
        for (int i = flow.inputs().length; i < held.views().length; i++) {
            if (held.phases()[i] != 0 || !held.views()[i].isContiguous()) {
                return false;
            }
        }
        return true;
    }

    private Schedule scheduleFor(PlanCache.Key key, RunArguments arguments) {
        Schedule schedule = schedules.get(key);
        if (schedule == null) {
            List<View> views = new ArrayList<>();
            for (int i = 0; i < key.count(); i++) {
                View view = key.views()[i].fromFirstByte();
                views.add(i < flow.inputs().length ? arguments.inSlots(view) : view);
            }
            schedule = Schedule.of(flow, views, Arrays.copyOf(key.phases(), key.count()), engine.backend(), constants);
            schedules.put(key, schedule, schedule.weight());
        }
        return schedule;
    }

    private void drop(Schedule schedule) {
        schedule.sequence().close();
        last.clear();
    }

    /** Null if the schedule needs none. */
    private Buffer workspaceFor(Schedule schedule) {
        long needed = schedule.workspaceBytes();
        long size = workspace == null ? 0 : workspace.spec().shape()[0];
        if (size < needed || (size / MAX_SLACK > needed && size > SMALL_WORKSPACE_BYTES)) {
            freeWorkspace();
            workspace = needed == 0 ? null : engine.allocate(new Spec(ElementType.UINT8, new long[] {needed}, 0));
        }
        return workspace == null ? null : workspace.storage().buffer();
    }

    private void freeWorkspace() {
        if (workspace != null) {
            workspace.close();
            workspace = null;
        }
    }

    /** Frees all that it keeps. It can run again afterwards. */
    public void release() {
        last.clear();
        schedules.clear();
        constants.close();
        freeWorkspace();
    }
}
