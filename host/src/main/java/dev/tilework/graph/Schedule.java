package dev.tilework.graph;

import dev.tilework.internal.backend.Backend;
import dev.tilework.internal.backend.Executable;
import dev.tilework.internal.backend.Operands;
import dev.tilework.internal.move.Move;
import dev.tilework.internal.move.MoveBuilder;
import dev.tilework.internal.move.View;
import dev.tilework.internal.op.Flatten;
import dev.tilework.internal.op.Join;
import dev.tilework.internal.op.Pad;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** A dataflow's launches, planned for one device and one way that the run's tensors lie. */
final class Schedule {
    /** An operand is a byte offset into one of the run's tensors or, at the index after those, into the workspace. */
    private record Launch(Call call, Executable executable, long bytes, int[] memories, long[] offsets) {}

    private final Dataflow flow;
    private final NoTaskPass pass;
    private final List<Launch> launches = new ArrayList<>();
    private final Workspace workspace = new Workspace();

    /** The views and phases are those of the flow's boundary nodes. */
    Schedule(Dataflow flow, Backend backend, List<View> given, int[] phases) {
        this.flow = flow;
        pass = new NoTaskPass(flow, given);
        int boundary = given.size();
        Map<Integer, Call> lastUse = new HashMap<>();
        for (Call call : flow.calls()) {
            call.operands().forEach(node -> lastUse.put(pass.location(node).block(), call));
        }
        Map<Integer, Long> bases = new HashMap<>();
        for (Call call : flow.calls()) {
            List<Node> operands = call.operands();
            View[] views = new View[operands.size()];
            int[] memories = new int[views.length];
            long[] offsets = new long[views.length];
            int[] operandPhases = new int[views.length];
            for (int i = 0; i < views.length; i++) {
                Location location = pass.location(operands.get(i));
                views[i] = location.view();
                memories[i] = Math.min(location.block(), boundary);
                offsets[i] = views[i].byteOffset();
                if (location.block() >= boundary) {
                    offsets[i] += bases.computeIfAbsent(
                            location.block(),
                            block -> workspace.take(pass.workspaceBlocks().get(block - boundary)));
                }
                operandPhases[i] = (int) ((offsets[i] + (memories[i] < boundary ? phases[memories[i]] : 0)) & 15);
            }
            Move move = fold(call, views, operandPhases);
            if (!move.regions().isEmpty()) {
                launches.add(new Launch(call, backend.prepare(move), move.outputBytes(), memories, offsets));
            }
            for (Node node : operands) {
                int block = pass.location(node).block();
                if (block >= boundary && lastUse.remove(block, call)) {
                    workspace.give(bases.get(block), pass.workspaceBlocks().get(block - boundary));
                }
            }
        }
    }

    private Move fold(Call call, View[] views, int[] phases) {
        BitSet placed = pass.placed(call);
        MoveBuilder move = new MoveBuilder(call.operation.name(), views);
        if (placed.isEmpty()) {
            call.operation.fold(move);
        } else if (call.operation instanceof Join join) {
            join.foldExcept(placed, move);
        } else if (call.operation instanceof Pad pad) {
            pad.foldBorder(move);
        }
        return move.build(phases);
    }

    long workspaceBytes() {
        return workspace.bytes();
    }

    List<Executable> executables() {
        return launches.stream().map(Launch::executable).toList();
    }

    /** Each launch's operands, given the run's tensors and then the workspace. */
    List<Operands> bind(Operands memories) {
        List<Operands> bound = new ArrayList<>(launches.size());
        for (Launch launch : launches) {
            Operands operands = new Operands(launch.memories().length);
            for (int i = 0; i < launch.memories().length; i++) {
                operands.buffers()[i] = memories.buffers()[launch.memories()[i]];
                operands.offsets()[i] = memories.offsets()[launch.memories()[i]] + launch.offsets()[i];
            }
            bound.add(operands);
        }
        return bound;
    }

    String explain(String device) {
        StringBuilder text = new StringBuilder();
        text.append(launches.size())
                .append(launches.size() == 1 ? " launch on " : " launches on ")
                .append(device);
        text.append(", with a workspace of ").append(workspaceBytes()).append(" bytes\n");
        int next = 0;
        for (Call call : flow.calls()) {
            Node result = call.results.getFirst();
            text.append(result).append(' ').append(result.spec).append(": ");
            if (next < launches.size() && launches.get(next).call() == call) {
                Launch launch = launches.get(next++);
                text.append(launch.executable().plan().template())
                        .append(", moves ")
                        .append(launch.bytes())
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
