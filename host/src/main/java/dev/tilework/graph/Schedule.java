package dev.tilework.graph;

import dev.tilework.internal.backend.Operands;
import dev.tilework.internal.layout.Layout;
import dev.tilework.internal.op.Flatten;
import dev.tilework.internal.op.Join;
import dev.tilework.internal.op.Pad;
import dev.tilework.internal.plan.CopyProblem;
import dev.tilework.internal.plan.DeviceProfile;
import dev.tilework.internal.plan.Plan;
import dev.tilework.internal.plan.Planner;
import dev.tilework.internal.plan.Problem;
import dev.tilework.internal.plan.Template;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** A dataflow's launches, planned for one device and one way that the run's tensors lie. */
final class Schedule {
    /** An operand is a byte offset into one of the run's tensors or, at the index after those, into the workspace. */
    private record Step(Call call, Plan plan, int[] memories, long[] offsets) {}

    private final Dataflow flow;
    private final NoTaskPass pass;
    private final List<Step> steps = new ArrayList<>();
    private final Workspace workspace = new Workspace();

    /** The layouts and phases are those of the flow's boundary nodes. */
    Schedule(Dataflow flow, DeviceProfile profile, List<Layout> layouts, int[] phases) {
        this.flow = flow;
        pass = new NoTaskPass(flow, layouts);
        int boundary = layouts.size();
        Map<Integer, Call> lastUse = new HashMap<>();
        for (Call call : flow.calls()) {
            call.operands().forEach(node -> lastUse.put(pass.location(node).region(), call));
        }
        Map<Integer, Long> bases = new HashMap<>();
        for (Call call : flow.calls()) {
            List<Node> operands = call.operands();
            Layout[] views = new Layout[operands.size()];
            int[] memories = new int[views.length];
            long[] offsets = new long[views.length];
            int[] operandPhases = new int[views.length];
            for (int i = 0; i < views.length; i++) {
                Location location = pass.location(operands.get(i));
                views[i] = location.layout();
                memories[i] = Math.min(location.region(), boundary);
                offsets[i] = location.byteOffset(operands.get(i));
                if (location.region() >= boundary) {
                    offsets[i] += bases.computeIfAbsent(
                            location.region(),
                            region -> workspace.take(pass.workspaceRegions().get(region - boundary)));
                }
                operandPhases[i] = (int) ((offsets[i] + (memories[i] < boundary ? phases[memories[i]] : 0)) & 15);
            }
            Plan plan = Planner.plan(fold(call, views, operandPhases), profile);
            if (plan.template() != Template.EMPTY) {
                steps.add(new Step(call, plan, memories, offsets));
            }
            for (Node node : operands) {
                int region = pass.location(node).region();
                if (region >= boundary && lastUse.remove(region, call)) {
                    workspace.give(bases.get(region), pass.workspaceRegions().get(region - boundary));
                }
            }
        }
    }

    private Problem fold(Call call, Layout[] views, int[] phases) {
        BitSet placed = pass.placed(call);
        if (placed.isEmpty()) {
            return call.operation.fold(views, phases);
        }
        return switch (call.operation) {
            case Join join -> join.foldExcept(placed, views, phases);
            case Pad pad -> pad.foldBorder(views, phases);
            default -> new CopyProblem(List.of(), 1, phases);
        };
    }

    long workspaceBytes() {
        return workspace.bytes();
    }

    List<Plan> plans() {
        return steps.stream().map(Step::plan).toList();
    }

    /** Each step's operands, given the run's tensors and then the workspace. */
    List<Operands> bind(Operands memories) {
        List<Operands> bound = new ArrayList<>(steps.size());
        for (Step step : steps) {
            Operands operands = new Operands(step.memories().length);
            for (int i = 0; i < step.memories().length; i++) {
                operands.buffers()[i] = memories.buffers()[step.memories()[i]];
                operands.offsets()[i] = memories.offsets()[step.memories()[i]] + step.offsets()[i];
            }
            bound.add(operands);
        }
        return bound;
    }

    String explain(String device) {
        StringBuilder text = new StringBuilder();
        text.append(steps.size())
                .append(steps.size() == 1 ? " launch on " : " launches on ")
                .append(device);
        text.append(", with a workspace of ").append(workspaceBytes()).append(" bytes\n");
        int next = 0;
        for (Call call : flow.calls()) {
            Node result = call.results.getFirst();
            text.append(result).append(' ').append(result.spec).append(": ");
            if (next < steps.size() && steps.get(next).call() == call) {
                Plan plan = steps.get(next++).plan();
                text.append(plan.template())
                        .append(", moves ")
                        .append(plan.problem().outputBytes())
                        .append(" bytes\n");
                pass.obstacles(call)
                        .forEach((rule, inputs) -> text.append("  copies ")
                                .append(listed(inputs))
                                .append(": ")
                                .append(rule)
                                .append('\n'));
            } else {
                text.append(call.operation instanceof Flatten ? "a view\n" : "no task\n");
            }
        }
        return text.toString();
    }

    private static String listed(List<Integer> inputs) {
        String first = inputs.stream().limit(8).map(String::valueOf).collect(Collectors.joining(", "));
        return (inputs.size() == 1 ? "input " : "inputs ")
                + first
                + (inputs.size() > 8 ? " and " + (inputs.size() - 8) + " more" : "");
    }
}
