package dev.tilework.graph;

import dev.tilework.internal.move.Demand;
import dev.tilework.internal.move.Patch;
import dev.tilework.internal.move.Step;
import dev.tilework.internal.move.View;
import dev.tilework.internal.number.ElementType;
import dev.tilework.internal.op.Rearrange;
import java.util.ArrayList;
import java.util.List;

/** Weighs fusing a value against storing it. The unit is the time that reading or writing one byte takes. */
enum FusionCost {
    /** Each step is a pass over a tile. Some are fast only in vectors, which short rows do not fill. */
    CPU(4, 8, 0, 10),

    /** Steps hide behind the memory. But only its own kernel has the table of a 16-bit ndtri in shared memory. */
    GPU(1, 1, 10, 0);

    private static final double NDTRI_PER_BIT = 1.5;
    private static final double REGION = 256;
    private static final double LAUNCH = 4096;
    private static final int SHORT_ROW = 32;

    /** Permutes may undo each other, so a demand is followed through this many. */
    private static final int VIEWS_AHEAD = 4;

    private final double cast;
    private final double scale;
    private final double fusedLookUp;
    private final double inShortRow;

    FusionCost(double cast, double scale, double fusedLookUp, double inShortRow) {
        this.cast = cast;
        this.scale = scale;
        this.fusedLookUp = fusedLookUp;
        this.inShortRow = inShortRow;
    }

    /** The mean over a value's elements, if everything before it is fused too. Its inputs must have their costs. */
    double ofMaking(Value value) {
        if (value.op == null) {
            View view = value.location.view();
            return view.storedType().bits() / 8.0 + of(view.steps());
        }
        if (value.patches.isEmpty()) {
            return value.inputs[0].cost;
        }
        double sum = 0;
        for (Patch patch : value.patches) {
            sum += patch.source() < 0
                    ? 0
                    : (double) patch.size() * (value.inputs[patch.source()].cost + of(patch.steps()));
        }
        return sum / (double) value.size();
    }

    private double of(List<Step> steps) {
        double cost = 0;
        for (int i = 0; i < steps.size(); i++) {
            cost += switch (steps.get(i)) {
                case Step.Cast _ -> cast;
                case Step.Scale _, Step.Clamp _, Step.Round _ -> scale;
                case Step.Ndtri(ElementType type) -> type.bits() == Short.SIZE ? cast : NDTRI_PER_BIT * type.bits();
            };
        }
        return cost;
    }

    private static boolean looksUp(List<Step> steps) {
        for (int i = 0; i < steps.size(); i++) {
            if (steps.get(i) instanceof Step.Ndtri(ElementType type) && type.bits() == Short.SIZE) {
                return true;
            }
        }
        return false;
    }

    /** What fusing adds, since the work before and after the value then goes in the slower of their loops. */
    private double ofSlowerLoops(Value value, List<Fusion.Part> parts) {
        double added = 0;
        for (Fusion.Part part : parts) {
            added += ofSlowLoopsAtBest(part.demand(), part.source(), VIEWS_AHEAD);
            // Columns are woven into words only while they are cut alike.
            Demand whole = part.whole().demand;
            added += part.demand().size() < whole.size() && whole.targetRun() == 1
                    ? inShortRow * (double) part.demand().size()
                    : 0;
        }
        if (added <= LAUNCH) {
            return 0;
        }
        for (Request request : value.requests) {
            added -= ofSlowLoops(request.demand, value);
        }
        for (Patch patch : value.patches) {
            added -= patch.source() < 0
                    ? 0
                    : ofSlowLoops(patch.into(value.dense.layout()), value.inputs[patch.source()]);
        }
        return added;
    }

    /** The least cost, whichever of the views before the source is stored. */
    private double ofSlowLoopsAtBest(Demand demand, Value source, int views) {
        double cost = ofSlowLoops(demand, source);
        if (cost == 0 || views == 0 || !(source.op instanceof Rearrange) || source.patches.size() != 1) {
            return cost;
        }
        List<Demand> through = new ArrayList<>(1);
        demand.addThrough(source.patches.getFirst(), through);
        return Math.min(cost, ofSlowLoopsAtBest(through.getFirst(), source.inputs[0], views - 1));
    }

    private double ofSlowLoops(Demand demand, Value source) {
        return demand.fill() != null || inShortRow == 0
                ? 0
                : ofShortRows(demand, source) + ofTransposing(demand, source);
    }

    /** A transpose is blocked only where it writes whole rows, and it converts bytes with no table. */
    private double ofTransposing(Demand demand, Value source) {
        if (!demand.spreads(source.dense.layout().strides(), 2 * SHORT_ROW)) {
            return 0;
        }
        boolean convertsBytes = !demand.steps().isEmpty() && source.spec.type().bits() == Byte.SIZE;
        return (double) demand.size() * inShortRow * ((demand.targetRun() == 1 ? 1 : 0) + (convertsBytes ? 0.5 : 0));
    }

    private double ofShortRows(Demand demand, Value source) {
        double cost = 0;
        for (int i = 0; i < demand.steps().size(); i++) {
            Step step = demand.steps().get(i);
            boolean narrowFloat = step.to().format() != null && step.to().bits() <= Short.SIZE;
            cost += narrowFloat || step instanceof Step.Ndtri ? inShortRow : 0;
        }
        return cost > 0 && demand.row(source.dense.layout().strides()) <= SHORT_ROW ? cost * (double) demand.size() : 0;
    }

    /** Whether a stored value loses by sharing a launch, or by being written in strides. */
    boolean wantsOwnLaunch(Value value) {
        return fusedLookUp * (double) value.size() > LAUNCH
                && !value.patches.isEmpty()
                && looksUp(value.patches.getFirst().steps());
    }

    /** Why storing is cheaper than answering the value's requests with these parts, or null if it is not. */
    Reason against(Value value, List<Fusion.Part> parts) {
        double size = (double) value.size();
        double demanded = value.demanded();
        double storing = (size + demanded) * value.spec.type().bits() / Byte.SIZE + LAUNCH;
        if (ofSlowerLoops(value, parts) > storing) {
            return Reason.SHORT_ROWS;
        }
        if (value.isView()) {
            return null;
        }
        double recomputing = (demanded - size) * value.cost;
        double cutting = REGION * (parts.size() - value.patches.size() - value.requests.size());
        double lookingUp = 0;
        for (int i = 0; i < parts.size() && fusedLookUp > 0; i++) {
            Demand demand = parts.get(i).demand();
            lookingUp += demand.fill() == null && looksUp(demand.steps()) ? fusedLookUp * (double) demand.size() : 0;
        }
        if (recomputing + cutting + lookingUp <= storing) {
            return null;
        }
        return lookingUp > Math.max(recomputing, cutting)
                ? Reason.TABLE
                : recomputing > cutting ? Reason.COSTLY : Reason.PIECES;
    }
}
