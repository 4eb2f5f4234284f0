package dev.tilework.internal.graph;

import dev.tilework.internal.backend.Backend;
import java.util.BitSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Puts a schedule's decisions into words. The passes are run again for this, so that a schedule need not keep them. */
final class Explanation {
    private static final int MOST_LISTED = 4;

    private Explanation() {}

    static String of(Dataflow flow, Schedule schedule, Backend backend) {
        Trace trace = Tracer.trace(flow, schedule.views());
        Fusion.Result fused = Fusion.of(trace, flow.fuses(), backend.isCuda());
        List<Launch> launches = Launch.of(trace, fused, flow.fuses());
        Map<Value, String> names = new IdentityHashMap<>();
        IntStream.range(0, flow.outputs().length)
                .forEach(i -> names.put(trace.tensors().get(flow.inputs().size() + i), "output " + i));
        nodes(flow)
                .forEach(node ->
                        names.put(trace.values()[node], flow.makers().get(node).label(node)));
        BitSet written = new BitSet();
        launches.forEach(
                launch -> launch.jobs().forEach(job -> written.set(job.value().number())));
        StringBuilder text =
                new StringBuilder(launches.size() + (launches.size() == 1 ? " launch on " : " launches on "));
        text.append(backend.name() + ", with a workspace of " + schedule.workspaceBytes() + " bytes\n");
        nodes(flow).forEach(node -> {
            Value value = trace.values()[node];
            if (value != null) {
                String fate = fate(fused.fates()[value.number()], written.get(value.number()), names);
                text.append(names.get(value) + " " + value.view().spec() + ": " + fate + "\n");
            } else if (flow.needed().get(node)) {
                text.append(flow.makers().get(node).label(node) + " "
                        + Tracer.viewOf(trace.nodes()[node]).spec()
                        + ": fused into the ops that read it, since it is a view\n");
            }
        });
        for (int i = 0; i < launches.size(); i++) {
            Schedule.Stage stage = schedule.stages().get(i);
            text.append("launch " + (i + 1) + " writes "
                    + listed(
                            launches.get(i).jobs().stream()
                                    .map(Fusion.Job::value)
                                    .toList(),
                            names));
            text.append(": " + stage.executable().plan().template() + ", moves " + stage.bytes() + " bytes\n");
        }
        return text.toString();
    }

    static String withNoPlan(Dataflow flow, Backend backend) {
        String why = flow.canBePlanned()
                ? "no run yet on " + backend.name() + "; the open dims decide the launches\n"
                : "the ops run one by one on " + backend.name()
                        + ", since the work of a collate depends on its offsets\n";
        return why
                + nodes(flow)
                        .mapToObj(node -> flow.makers().get(node).label(node) + " "
                                + flow.makers()
                                        .get(node)
                                        .results()
                                        .get(node - flow.makers().get(node).first()) + "\n")
                        .collect(Collectors.joining());
    }

    private static IntStream nodes(Dataflow flow) {
        return flow.calls().stream()
                .flatMapToInt(call -> IntStream.range(
                        call.first(), call.first() + call.results().size()));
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
        List<String> all = values.stream()
                .map(value -> names.computeIfAbsent(
                        value, _ -> value.call().label(value.call().first())))
                .distinct()
                .toList();
        String first = String.join(", ", all.subList(0, Math.min(all.size(), MOST_LISTED)));
        return all.size() > MOST_LISTED ? first + " and " + (all.size() - MOST_LISTED) + " more" : first;
    }
}
