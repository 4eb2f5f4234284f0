package dev.tilework.graph;

import dev.tilework.internal.move.Demand;
import dev.tilework.internal.move.Move;
import dev.tilework.internal.move.MoveBuilder;
import dev.tilework.internal.move.RunArguments;
import dev.tilework.internal.move.View;
import dev.tilework.internal.op.Join;
import dev.tilework.internal.runtime.Handle;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Turns a launch's jobs into one move. Its operands are what the jobs read, and then one for each block that they write. */
final class Folding {
    /** A fill that differs by entry becomes a fill for each, if they are this few or this large. Else it is read from a table. */
    private static final int FEW_FILLS = 16;

    private static final int LARGE_FILL_BYTES = 4096;

    private final Launch launch;
    private final Constants constants;
    private final RunArguments arguments;
    private final List<Location> operands = new ArrayList<>();
    private final Map<Block, Integer> targets = new HashMap<>();
    private final Map<Object, Integer> sources = new HashMap<>();

    Folding(Launch launch, Constants constants, RunArguments arguments) {
        this.arguments = arguments;
        this.launch = launch;
        this.constants = constants;
        for (Job job : launch.jobs()) {
            for (Request request = job.first(); request != null; request = request.following()) {
                if (request.source != null) {
                    number(sources, request.source, request.source.location);
                } else if (needsTable(request.demand)) {
                    Handle table = constants.onDevice(table(request.demand));
                    number(sources, table, new Location(Block.ofTable(table), table.view()));
                }
            }
        }
        for (Job job : launch.jobs()) {
            number(targets, job.target.block(), job.target);
        }
    }

    private <K> void number(Map<K, Integer> numbers, K key, Location location) {
        if (numbers.putIfAbsent(key, operands.size()) == null) {
            operands.add(location);
        }
    }

    List<Location> operands() {
        return operands;
    }

    Move move(int[] phases) {
        View[] views = new View[operands.size()];
        for (int i = 0; i < views.length; i++) {
            views[i] = operands.get(i).view();
        }
        Job last = launch.jobs().getLast();
        MoveBuilder move = new MoveBuilder(last.value.node.toString(), views, arguments);
        if (last.value.op instanceof Join join && !last.absorbed) {
            join.describeTo(move);
        }
        for (Job job : launch.jobs()) {
            int target = targets.get(job.target.block());
            long origin = views[target].layout().offset();
            for (Request request = job.first(); request != null; request = request.following()) {
                Demand demand = request.demand;
                if (request.source != null) {
                    demand.addCopy(move, sources.get(request.source), target, origin);
                } else if (demand.steps().isEmpty()) {
                    demand.addFill(move, demand.fill(), target, origin);
                } else if (needsTable(demand)) {
                    demand.addLookUp(move, sources.get(constants.onDevice(table(demand))), target, origin);
                } else {
                    addFills(move, demand, table(demand), target, origin);
                }
            }
        }
        return move.build(phases);
    }

    private Constants.Table table(Demand fill) {
        return constants.after(fill.fill(), fill.steps());
    }

    private static boolean needsTable(Demand fill) {
        long entries = 1;
        for (Demand.Dim dim : fill.dims()) {
            if (dim.entryStride() != 0) {
                if (Math.abs(dim.targetStride()) == 1) {
                    return true;
                }
                entries *= dim.extent();
            }
        }
        return entries > FEW_FILLS && fill.steps().getLast().to().bytes(fill.size() / entries) < LARGE_FILL_BYTES;
    }

    private static void addFills(MoveBuilder move, Demand fill, Constants.Table table, int target, long origin) {
        for (int i = 0; i < fill.dims().length; i++) {
            if (fill.dims()[i].entryStride() != 0) {
                for (long index = 0; index < fill.dims()[i].extent(); index++) {
                    addFills(move, fill.narrow(i, index, 1), table, target, origin);
                }
                return;
            }
        }
        fill.addFill(move, table.at(fill.firstEntry()), target, origin);
    }
}
