package dev.tilework.graph;

import dev.tilework.internal.layout.Spec;
import dev.tilework.internal.move.MoveBuilder;
import dev.tilework.internal.move.Patch;
import dev.tilework.internal.move.View;
import dev.tilework.internal.op.Reshape;
import dev.tilework.internal.op.Transform;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;

/**
 * What a program computes: the calls that its outputs need, in order.
 *
 * @param nodes how many nodes the graph had, which bounds their ids
 * @param fuses whether ops are fused and placed
 */
record Dataflow(List<Node> inputs, List<Call> calls, List<Node> outputs, int nodes, boolean fuses, FusionCost costs) {
    static Dataflow neededFor(
            List<Node> outputs, List<Node> inputs, List<Call> calls, int nodes, boolean fuses, FusionCost costs) {
        BitSet needed = new BitSet(nodes);
        outputs.forEach(node -> needed.set(node.id));
        List<Call> live = new ArrayList<>();
        for (Call call : calls.reversed()) {
            if (needed.get(call.results.getFirst().id) || needed.get(call.results.getLast().id)) {
                call.inputs.forEach(node -> needed.set(node.id));
                live.add(call);
            }
        }
        return new Dataflow(List.copyOf(inputs), List.copyOf(live.reversed()), outputs, nodes, fuses, costs);
    }

    /** The value of each node, by its id, for inputs with these views. Nodes that no output needs have none. */
    Value[] resolve(View[] given) {
        Value[] values = new Value[nodes];
        for (int i = 0; i < inputs.size(); i++) {
            Node node = inputs.get(i);
            if (!OpenDims.admits(node.spec, given[i].spec())) {
                throw new IllegalArgumentException("run: input " + i + " is " + given[i].spec()
                        + ", but the graph takes " + node.spec + " for " + node);
            }
            values[node.id] = Value.given(node, new Location(Block.ofTensor(i), given[i].fromFirstByte()));
        }
        for (Call call : calls) {
            try {
                resolve(call, values);
            } catch (IllegalArgumentException e) {
                // The message mostly starts with the op's name, which the node's completes.
                throw new IllegalArgumentException(
                        call.results.getFirst() + ": " + e.getMessage().replaceFirst("^\\w+: ", ""), e);
            }
        }
        return values;
    }

    private static void resolve(Call call, Value[] values) {
        Value[] operands = new Value[call.inputs.size()];
        Spec[] specs = new Spec[operands.length];
        for (int i = 0; i < operands.length; i++) {
            operands[i] = values[call.inputs.get(i).id];
            specs[i] = operands[i].spec;
        }
        Transform op = call.on(specs);
        View[] dense = Call.denseOperands(specs, op);
        List<Patch> patches = new ArrayList<>();
        if (!(op instanceof Reshape)) {
            op.fold(new MoveBuilder(call.name, dense).takingPatches(patches));
        }
        for (int i = 0; i < call.results.size(); i++) {
            int target = operands.length + i;
            List<Patch> own = call.results.size() == 1
                    ? patches
                    : patches.stream().filter(patch -> patch.target() == target).toList();
            values[call.results.get(i).id] = new Value(call.results.get(i), dense[target], op, operands, own);
        }
    }

    List<Spec> results(Value[] values) {
        List<Spec> specs = new ArrayList<>(outputs.size());
        for (Node output : outputs) {
            specs.add(values[output.id].spec);
        }
        return specs;
    }
}
