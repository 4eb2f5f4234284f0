package dev.tilework.graph;

import dev.tilework.internal.op.Reshape;
import java.util.List;
import java.util.stream.Collectors;

/** Puts a schedule's decisions into words. They are made again for this, so that planning for a run keeps no record. */
final class Explanation {
    private static final int MOST_LISTED = 4;

    private Explanation() {}

    static String of(Dataflow flow, Schedule schedule, String device) {
        Value[] values = flow.resolve(schedule.views());
        List<Launch> launches = Launch.of(Fusion.jobs(flow, values, schedule.views(), true), flow.fuses());
        StringBuilder text = new StringBuilder()
                .append(launches.size())
                .append(launches.size() == 1 ? " launch on " : " launches on ")
                .append(device + ", with a workspace of " + schedule.workspaceBytes() + " bytes\n");
        for (Value value : values) {
            if (value != null && (value.op != null || value.stored != null)) {
                text.append(value.node + " " + value.spec + ": " + fate(value) + "\n");
            }
        }
        for (int i = 0; i < launches.size(); i++) {
            Schedule.Stage stage = schedule.stages().get(i);
            text.append("launch " + (i + 1) + " writes "
                            + listed(launches.get(i).jobs()) + ": ")
                    .append(stage.executable().plan().template() + ", moves " + stage.bytes() + " bytes\n");
        }
        return text.toString();
    }

    static String beforeAnyRun(Dataflow flow, String device) {
        StringBuilder text = new StringBuilder("no run yet on " + device + "; the open dims decide the launches\n");
        flow.calls().forEach(call -> call.results.forEach(node -> text.append(node + " " + node.spec + "\n")));
        return text.toString();
    }

    private static String fate(Value value) {
        if (value.stored == null) {
            return value.fusedInto.isEmpty()
                    ? "no task, since no element of it is needed"
                    : "fused into " + listed(value.fusedInto) + ", since " + whyFused(value);
        }
        if (value.op instanceof Reshape) {
            return "placed as a view of " + value.inputs[0].node + ", since it is read across that node's rows";
        }
        String task = value.job.first() == null ? " with no task" : "";
        if (value.job.host != null) {
            return "placed in " + value.job.host + task + ", since " + value.stored.text;
        }
        return "copied to the workspace" + task + ", since " + value.stored.text
                + (value.unplaced == null ? "" : ", and " + value.unplaced.text);
    }

    private static String whyFused(Value value) {
        return value.isView()
                ? "it is a view"
                : value.recomputed ? "computing it again costs less than storing it" : "it need not be stored";
    }

    private static String listed(List<Job> jobs) {
        return jobs.stream().limit(MOST_LISTED).map(Job::toString).collect(Collectors.joining(", "))
                + (jobs.size() > MOST_LISTED ? " and " + (jobs.size() - MOST_LISTED) + " more" : "");
    }
}
