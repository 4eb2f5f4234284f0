package dev.tilework.graph;

import dev.tilework.internal.move.Demand;
import dev.tilework.internal.move.Patch;
import dev.tilework.internal.move.Step;
import dev.tilework.internal.move.View;
import dev.tilework.internal.number.ElementType;
import java.util.List;

/** Weighs fusing a value against storing it. The unit is the time that reading or writing one byte takes. */
enum FusionCost {
    /** Each step is a pass over a tile. */
    CPU(4, 8, 0),

    /** Steps hide behind the memory. But only its own kernel has the table of a 16-bit ndtri in shared memory. */
    GPU(1, 1, 10);

    private static final double NDTRI_PER_BIT = 1.5;
    private static final double REGION = 256;
    private static final double LAUNCH = 4096;

    private final double cast;
    private final double scale;
    private final double fusedLookUp;

    FusionCost(double cast, double scale, double fusedLookUp) {
        this.cast = cast;
        this.scale = scale;
        this.fusedLookUp = fusedLookUp;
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
                case Step.Scale _ -> scale;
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
        double recomputing = (demanded - size) * value.cost;
        double cutting = REGION * (parts.size() - value.patches.size() - value.requests.size());
        double lookingUp = 0;
        for (int i = 0; i < parts.size() && fusedLookUp > 0; i++) {
            Demand demand = parts.get(i).demand();
            lookingUp += demand.fill() == null && looksUp(demand.steps()) ? fusedLookUp * (double) demand.size() : 0;
        }
        if (recomputing + cutting + lookingUp
                <= (size + demanded) * value.spec.type().bits() / Byte.SIZE + LAUNCH) {
            return null;
        }
        return lookingUp > Math.max(recomputing, cutting)
                ? Reason.TABLE
                : recomputing > cutting ? Reason.COSTLY : Reason.PIECES;
    }
}
