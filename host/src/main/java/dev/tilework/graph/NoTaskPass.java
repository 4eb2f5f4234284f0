package dev.tilework.graph;

import dev.tilework.internal.layout.Layout;
import dev.tilework.internal.op.Flatten;
import dev.tilework.internal.op.Join;
import dev.tilework.internal.op.Pad;
import dev.tilework.internal.plan.Box;
import dev.tilework.internal.plan.CopyProblem;
import dev.tilework.internal.plan.PadProblem;
import dev.tilework.internal.plan.Problem;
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
    private final List<Long> workspaceRegions = new ArrayList<>();
    private final int boundary;

    /** The layouts are those of the flow's boundary nodes. */
    NoTaskPass(Dataflow flow, List<Layout> layouts) {
        this.flow = flow;
        boundary = layouts.size();
        for (Node node : flow.boundary()) {
            Layout layout = layouts.get(locations.size());
            locations.put(node, new Location(locations.size(), new Layout(layout.shape(), layout.strides(), 0)));
        }
        for (Call call : flow.calls().reversed()) {
            placed.put(call, new BitSet());
            // A flatten that nothing has placed waits to become a view of its input.
            if (!(call.operation instanceof Flatten) || locations.containsKey(call.results.getFirst())) {
                call.results.forEach(result -> locations.computeIfAbsent(result, this::newRegion));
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

    /** The sizes of the regions that follow the boundary's. */
    List<Long> workspaceRegions() {
        return workspaceRegions;
    }

    private Location newRegion(Node node) {
        workspaceRegions.add(node.spec.bytes());
        return new Location(boundary + workspaceRegions.size() - 1, node.spec.denseLayout());
    }

    private Location viewOfInput(Call flatten) {
        Node result = flatten.results.getFirst();
        Location input = locations.get(flatten.inputs.getFirst());
        Optional<Layout> view = input.layout().reshape(result.spec.shape());
        placed.get(flatten).set(0, view.isPresent());
        return view.map(layout -> new Location(input.region(), layout)).orElseGet(() -> newRegion(result));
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
                locations.put(input, new Location(result.region(), view.get()));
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

    /** The view's run or, if the producer would have to go box by box, the mean run of its boxes. */
    private static long shortestRun(Node value, Layout view) {
        long run = view.run() * value.spec.type().wholeBytes();
        Problem problem = value.call.foldFor(value, view);
        if (problem instanceof PadProblem pad && !pad.denseTarget()) {
            problem = pad.asBoxes(true);
        }
        return problem instanceof CopyProblem copy && copy.outputBytes() > 0
                ? Math.min(
                        run,
                        copy.outputBytes()
                                / copy.boxes().stream().mapToLong(Box::runs).sum())
                : run;
    }
}
