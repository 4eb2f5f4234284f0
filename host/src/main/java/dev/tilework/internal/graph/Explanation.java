package dev.tilework.internal.graph;

import dev.tilework.internal.backend.Backend;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/** Puts a schedule's decisions into words. The passes are run again for this, so that a schedule need not keep them. */
public final class Explanation {
    private static final int MOST_LISTED = 4;

    private Explanation() {}

    /** The schedule may be null. */
    public static String of(Dataflow flow, Schedule schedule, Backend backend) {
        if (schedule == null) {
            return withNoPlan(flow, backend);
        }
        Trace trace = Tracer.trace(flow, schedule.views());
        Fusion.Result fused = Fusion.of(trace, flow.fuses(), backend.isCuda());
        List<Launch> launches = Launch.of(trace, fused, flow.fuses());
        Map<Value, String> names = new HashMap<>();
        for (int i = 0; i < flow.outputs().length; i++) {
            names.put(trace.tensors().get(flow.inputs().length + i), "output " + i);
        }
        nodes(flow).forEach(node -> names.put(trace.values()[node], flow.label(node)));
        Set<Value> written = new HashSet<>();
        StringBuilder last = new StringBuilder();
        for (int i = 0; i < launches.size(); i++) {
            List<Value> values =
                    launches.get(i).jobs().stream().map(Fusion.WriteJob::value).toList();
            written.addAll(values);
            Schedule.Stage stage = schedule.stages().get(i);
            last.append("launch " + (i + 1) + " writes " + listed(values, names) + ": ");
            last.append(stage.executable().plan().template() + ", moves " + stage.bytes() + " bytes\n");
        }
        StringBuilder text = new StringBuilder(launches.size() == 1 ? "1 launch" : launches.size() + " launches");
        text.append(" on " + backend.name() + ", with a workspace of " + schedule.workspaceBytes() + " bytes\n");
        nodes(flow).forEach(node -> {
            Value value = trace.values()[node];
            String fate = value == null && flow.needed().get(node)
                    ? "fused into the ops that read it, since it is a view"
                    : fate(value == null ? null : fused.fates()[value.number()], written.contains(value), names);
            text.append(flow.label(node) + " " + trace.spec(node) + ": " + fate + "\n");
        });
        return text.append(last).toString();
    }

    private static String withNoPlan(Dataflow flow, Backend backend) {
        StringBuilder text = new StringBuilder(
                flow.canBePlanned()
                        ? "no run yet on " + backend.name() + "; the open dims decide the launches\n"
                        : "the ops run one by one on " + backend.name()
                                + ", since a collate needs its offsets' values\n");
        nodes(flow).forEach(node -> text.append(flow.label(node) + " " + flow.spec(node) + "\n"));
        return text.toString();
    }

    private static IntStream nodes(Dataflow flow) {
        return flow.calls().stream().flatMapToInt(call -> IntStream.range(call.first(), call.end()));
    }

    private static String fate(Fusion.Fate fate, boolean hasTask, Map<Value, String> names) {
        if (fate == null) {
            return "no task, since no element of it is needed";
        }
        String users = listed(fate.users(), names);
        String what = fate.location() == null
                ? "fused into " + users
                : (users.isEmpty() ? "copied to the workspace" : "placed in " + users)
                        + (hasTask ? "" : " with no task");
        return what + ", since " + fate.reason().text
                + (fate.unplaced() == null ? "" : ", and " + fate.unplaced().text);
    }

    /** A value that a call stores on its way has the call's name. */
    private static String listed(List<Value> values, Map<Value, String> names) {
        values.forEach(value -> names.computeIfAbsent(
                value, _ -> value.call().label(value.call().first())));
        List<String> all = values.stream().map(names::get).distinct().toList();
        String first = String.join(", ", all.subList(0, Math.min(all.size(), MOST_LISTED)));
        return all.size() > MOST_LISTED ? first + " and " + (all.size() - MOST_LISTED) + " more" : first;
    }
}
