package dev.tilework.graph;

import dev.tilework.internal.move.Patch;
import dev.tilework.internal.move.Step;
import dev.tilework.internal.move.View;
import java.util.List;

/** Weighs fusing a value against storing it. The unit is the time that moving one byte takes. */
final class FusionCost {
    private static final double NDTRI = 24;
    private static final double STEP = 1;
    private static final double REGION = 256;
    private static final double LAUNCH = 4096;

    private FusionCost() {}

    static double ofReading(View view) {
        return view.storedType().bits() / 8.0 + of(view.convert().steps());
    }

    /** The mean over a value's elements, if everything before it is fused too. */
    static double ofMaking(List<Patch> patches, Value[] inputs) {
        double sum = 0;
        double size = 0;
        for (Patch patch : patches) {
            size += (double) patch.size();
            sum += patch.source() < 0 ? 0 : (double) patch.size() * (inputs[patch.source()].cost + of(patch.steps()));
        }
        return sum / Math.max(size, 1);
    }

    private static double of(List<Step> steps) {
        double cost = 0;
        for (int i = 0; i < steps.size(); i++) {
            cost += steps.get(i) instanceof Step.Ndtri ? NDTRI : STEP;
        }
        return cost;
    }

    /** Why storing is cheaper than answering the value's requests with this many regions, or null if it is not. */
    static Reason against(Value value, int regions) {
        double bytes = value.spec.type().bits() / 8.0;
        double size = (double) value.size();
        double demanded = value.demanded();
        double recomputing = (demanded - size) * value.cost;
        double cutting = REGION * (regions - value.patches.size() - value.requests.size());
        if (recomputing + cutting <= (size + demanded) * bytes + LAUNCH) {
            return null;
        }
        return recomputing > cutting ? Reason.COSTLY : Reason.PIECES;
    }
}
