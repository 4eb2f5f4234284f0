package dev.tilework.graph;

import dev.tilework.internal.layout.Layout;
import dev.tilework.internal.move.Matrix;
import dev.tilework.internal.move.Move;
import dev.tilework.internal.move.Region;
import dev.tilework.internal.move.View;
import dev.tilework.internal.op.Flatten;
import dev.tilework.internal.op.Join;
import dev.tilework.internal.op.Pad;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Gives every value a location. Consumers choose first: a concat, stack, pad or flatten hands each input the very view where
 * it would have copied it, and then has that much less to do. Only where the bytes land decides, so this holds for nested
 * joins and for FRACTAL_NZ alike.
 */
final class NoTaskPass {
    /** A producer that writes shorter runs than this loses more than the copy would cost. */
    private static final long MIN_STRIDED_RUN_BYTES = 256;

    private final Dataflow flow;
    private final Map<Node, Location> locations = new HashMap<>();
    private final Map<Call, BitSet> placed = new HashMap<>();
    private final Map<Call, Map<String, List<Integer>>> obstacles = new HashMap<>();
    private final List<Long> workspaceBlocks = new ArrayList<>();
    private final int boundary;

    /** The views are those of the flow's boundary nodes. */
    NoTaskPass(Dataflow flow, List<View> views) {
        this.flow = flow;
        boundary = views.size();
        for (Node node : flow.boundary()) {
            locations.put(
                    node,
                    new Location(locations.size(), views.get(locations.size()).fromFirstByte()));
        }
        for (Call call : flow.calls().reversed()) {
            placed.put(call, new BitSet());
            // A flatten that nothing has placed waits to become a view of its input.
            if (!(call.operation instanceof Flatten) || locations.containsKey(call.results.getFirst())) {
                call.results.forEach(result -> locations.computeIfAbsent(result, this::newBlock));
                placeInputs(call);
            }
        }
        for (Call call : flow.calls()) {
            if (!locations.containsKey(call.results.getFirst())) {
                locations.put(call.results.getFirst(), viewOfInput(call));
            }
        }
    }

    Location location(Node node) {
        return locations.get(node);
    }

    /** The inputs of a call that already lie where it would put them. */
    BitSet placed(Call call) {
        return placed.get(call);
    }

    /** For each rule that stopped some of a call's inputs, those inputs. */
    Map<String, List<Integer>> obstacles(Call call) {
        return obstacles.getOrDefault(call, Map.of());
    }

    /** The sizes of the blocks that follow the boundary's. */
    List<Long> workspaceBlocks() {
        return workspaceBlocks;
    }

    private Location newBlock(Node node) {
        workspaceBlocks.add(node.spec.bytes());
        return new Location(boundary + workspaceBlocks.size() - 1, View.dense(node.spec));
    }

    private Location viewOfInput(Call flatten) {
        Node result = flatten.results.getFirst();
        Location input = locations.get(flatten.inputs.getFirst());
        Optional<View> view = input.view().reshaped(result.spec.shape());
        placed.get(flatten).set(0, view.isPresent());
        return view.map(reshaped -> new Location(input.block(), reshaped)).orElseGet(() -> newBlock(result));
    }

    private void placeInputs(Call call) {
        Location result = locations.get(call.results.getFirst());
        for (int i = 0; i < call.inputs.size(); i++) {
            Node input = call.inputs.get(i);
            Optional<Layout> view;
            String noView;
            if (call.operation instanceof Join join) {
                view = join.part(result.layout(), i);
                noView = "its FRACTAL_NZ blocks do not line up with the output's";
            } else if (call.operation instanceof Pad pad) {
                view = pad.interior(result.layout(), input.spec);
                noView = "the pad crops or repeats it";
            } else if (call.operation instanceof Flatten) {
                view = result.layout().reshape(input.spec.shape());
                noView = "no view has its shape";
            } else {
                return;
            }
            Optional<String> obstacle = view.isEmpty() ? Optional.of(noView) : obstacle(call, input, view.get());
            if (obstacle.isPresent()) {
                obstacles
                        .computeIfAbsent(call, _ -> new LinkedHashMap<>())
                        .computeIfAbsent(obstacle.get(), _ -> new ArrayList<>())
                        .add(i);
            } else {
                locations.put(input, new Location(result.block(), new View(input.spec, view.get())));
                placed.get(call).set(i);
            }
        }
    }

    private Optional<String> obstacle(Call consumer, Node input, Layout view) {
        if (!flow.inPlace() && !(consumer.operation instanceof Flatten)) {
            return Optional.of("placement is off");
        }
        if (input.call == null) {
            return Optional.of("it is a graph input");
        }
        if (locations.containsKey(input)) {
            return Optional.of(
                    flow.outputs().contains(input) ? "it is a graph output" : "it is used twice, and already placed");
        }
        if (view.isDense()) {
            return input.spec.type().bits() < 8 && view.offset() % 2 != 0
                    ? Optional.of("it would split a byte")
                    : Optional.empty();
        }
        if (input.spec.type().bits() < 8) {
            return Optional.of("4-bit values are placed only in contiguous parts");
        }
        return shortestRun(input, view) < MIN_STRIDED_RUN_BYTES
                ? Optional.of("its producer would write strided runs under " + MIN_STRIDED_RUN_BYTES
                        + " bytes, which is slower than a copy")
                : Optional.empty();
    }

    /** The view's run or, if the producer would have to go region by region, the mean run of its regions. */
    private static long shortestRun(Node value, Layout view) {
        long run = view.run() * value.spec.type().wholeBytes();
        Move move = value.call.foldFor(value, view);
        return move.regions().isEmpty() || move.converts() || Matrix.in(move).isPresent()
                ? run
                : Math.min(
                        run,
                        move.outputBytes()
                                / move.regions().stream()
                                        .mapToLong(Region::runs)
                                        .sum());
    }
}
