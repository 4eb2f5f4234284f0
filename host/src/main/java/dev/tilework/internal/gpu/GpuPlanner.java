package dev.tilework.internal.gpu;

import dev.tilework.internal.backend.Plan;
import dev.tilework.internal.backend.Template;
import dev.tilework.internal.move.Border;
import dev.tilework.internal.move.Matrix;
import dev.tilework.internal.move.Move;
import java.util.Optional;

/** The way into CUDA's planners: a pure function from a move and a policy to one launch. The first rule that fits wins. */
public final class GpuPlanner {
    /** Below this size a staged block spends longer on its offsets than on its data. */
    private static final long MIN_STAGED_BYTES = 32 << 10;

    private GpuPlanner() {}

    public static Plan<GpuTiling> plan(Move move, GpuPolicy policy) {
        if (move.regions().isEmpty()) {
            return new Plan<>(Template.EMPTY, new GpuTiling.Nothing(), 0, 0, 0);
        }
        if (move.converts()) {
            Template template = Template.converting(move, Geometry.VECTOR);
            return template == Template.NDTRI_ALIGNED || template == Template.NDTRI_UNALIGNED
                    ? NdtriPlanner.plan(move, template, policy)
                    : ConvertPlanner.plan(move, template, policy);
        }
        Optional<Matrix> matrix = Matrix.in(move);
        if (matrix.isPresent()) {
            return concat(matrix.get(), policy);
        }
        Optional<Border> border = Border.in(move);
        if (border.isPresent()) {
            return PadPlanner.plan(border.get(), policy);
        }
        Plan<GpuTiling> pieces = PiecePlanner.plan(move, policy);
        return move.onlyFills() ? pieces.as(Template.PAD_FILL, Template.PAD_FILL.reason()) : pieces;
    }

    private static Plan<GpuTiling> concat(Matrix matrix, GpuPolicy policy) {
        // Aligned runs have no partial vectors at their ends, so they pay off sooner.
        boolean aligned = matrix.unit(Geometry.VECTOR) == Geometry.VECTOR;
        long longRun = policy.longRunBytes() / (aligned ? 4 : 1);
        boolean longRuns = matrix.rows() == 1 || matrix.rowBytes() / matrix.inputs() >= longRun;
        if (!longRuns && matrix.outputBytes() >= MIN_STAGED_BYTES) {
            Optional<Plan<GpuTiling>> staged = StagedPlanner.plan(matrix, policy);
            if (staged.isPresent()) {
                return staged.get();
            }
        }
        Plan<GpuTiling> plan = PiecePlanner.plan(matrix.move(), policy);
        return longRuns || plan.template() == Template.SIMT
                ? plan
                : plan.as(Template.PURE_COPY, "staging would not pay for this size or stride");
    }
}
