package dev.tilework.graph;

import dev.tilework.internal.backend.Buffer;
import dev.tilework.internal.layout.Spec;
import dev.tilework.internal.move.RunArguments;
import dev.tilework.internal.move.View;
import dev.tilework.internal.number.ElementType;
import dev.tilework.internal.runtime.Engine;
import dev.tilework.internal.runtime.Handle;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.SequencedMap;

/** All that a program keeps between runs: its latest schedules, their constants and one workspace. One thread uses it at a time. */
final class Schedules implements AutoCloseable {
    static final int MAX_SCHEDULES = 256;

    /** Under 10 MB of heap. The latest schedule is kept whatever it weighs. */
    private static final long MAX_WEIGHT = 1 << 15;

    /** A workspace is kept for a smaller run unless it is this many times too large, and over the next size. */
    private static final int MAX_SLACK = 4;

    private static final long SMALL_WORKSPACE_BYTES = 1 << 20;

    private final Dataflow flow;
    private final Engine engine;
    private final Constants constants;
    private final SequencedMap<Key, Schedule> kept = new LinkedHashMap<>(16, 0.75f, true);
    private long weight;
    private Handle workspace;

    /** Addresses do not count, apart from their last four bits. */
    private record Key(Object policy, View[] views, byte[] phases, int[] slots) {
        @Override
        public boolean equals(Object other) {
            return other instanceof Key key
                    && policy == key.policy
                    && Arrays.equals(phases, key.phases)
                    && Arrays.equals(slots, key.slots)
                    && Arrays.equals(views, key.views);
        }

        @Override
        public int hashCode() {
            return 31 * Arrays.hashCode(views) + Arrays.hashCode(phases);
        }
    }

    Schedules(Dataflow flow, Engine engine) {
        this.flow = flow;
        this.engine = engine;
        constants = new Constants(engine);
    }

    /** For a run's inputs and, if the arrays go on, its outputs. Outputs that are left out are dense and aligned. */
    Schedule get(View[] views, byte[] phases, RunArguments arguments) {
        Key key = new Key(engine.backend().policy(), views, phases, arguments.slots());
        Schedule schedule = kept.get(key);
        if (schedule == null) {
            schedule = plan(views, phases, arguments);
            weight += schedule.weight();
            while (kept.size() == MAX_SCHEDULES || (weight > MAX_WEIGHT && !kept.isEmpty())) {
                Schedule oldest = kept.pollFirstEntry().getValue();
                weight -= oldest.weight();
                oldest.close();
            }
            kept.put(key, schedule);
        }
        return schedule;
    }

    private Schedule plan(View[] given, byte[] phases, RunArguments arguments) {
        Value[] values = flow.resolve(given);
        int inputs = flow.inputs().size();
        View[] views = Arrays.copyOf(given, inputs + flow.outputs().size());
        for (int i = given.length; i < views.length; i++) {
            views[i] = values[flow.outputs().get(i - inputs).id].dense;
        }
        return new Schedule(
                flow, values, views, Arrays.copyOf(phases, views.length), arguments, engine.backend(), constants);
    }

    /** Null if the schedule needs none. */
    Buffer workspaceFor(Schedule schedule) {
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

    @Override
    public void close() {
        kept.values().forEach(Schedule::close);
        kept.clear();
        constants.close();
        freeWorkspace();
    }
}
