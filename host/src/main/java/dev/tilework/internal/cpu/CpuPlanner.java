package dev.tilework.internal.cpu;

import dev.tilework.internal.backend.Plan;
import dev.tilework.internal.backend.Template;
import dev.tilework.internal.move.Border;
import dev.tilework.internal.move.Matrix;
import dev.tilework.internal.move.Move;
import java.util.Optional;

/** A pure function from a move and a policy to the loop that runs it. The first rule that fits wins. */
public final class CpuPlanner {
    private CpuPlanner() {}

    public static Plan<Loop> plan(Move move, CpuPolicy policy) {
        if (move.converts()) {
            Template template = Template.converting(move, CpuPolicy.ALIGNMENT);
            if (template == Template.NDTRI_ALIGNED || template == Template.NDTRI_UNALIGNED) {
                return NdtriLoop.plan(move, template, policy);
            }
            return ConvertRowsLoop.fits(move)
                    ? ConvertRowsLoop.plan(move, policy)
                    : ConvertLoop.plan(move, template, policy);
        }
        Optional<Matrix> matrix = Matrix.in(move);
        if (matrix.isPresent()) {
            return ConcatLoop.plan(matrix.get(), policy);
        }
        Optional<Border> border = Border.in(move);
        if (border.isPresent() && PadLoop.fits(border.get())) {
            return PadLoop.plan(border.get(), policy);
        }
        if (border.isPresent()) {
            return RegionLoop.plan(move, Template.PAD_WIDE, policy);
        }
        return RegionLoop.plan(
                move,
                move.regions().isEmpty()
                        ? Template.EMPTY
                        : move.onlyFills() ? Template.PAD_FILL : Template.STRIDED_COPY,
                policy);
    }
}
