package dev.tilework.internal.gpu;

import dev.tilework.internal.backend.Plan;
import dev.tilework.internal.backend.Template;
import dev.tilework.internal.move.Border;
import dev.tilework.internal.move.Matrix;
import dev.tilework.internal.move.Move;
import dev.tilework.internal.move.Region;
import java.util.Optional;

/** The way into CUDA's planners: a pure function from a move and a policy to one launch. The first rule that fits wins. */
public final class GpuPlanner {
    private GpuPlanner() {}

    public static Plan<GpuTiling> plan(Move move, GpuPolicy policy) {
        if (move.regions().isEmpty()) {
            return new Plan<>(Template.EMPTY, new GpuTiling.Nothing(), 0, 0, 0);
        }
        // CANN has no template for this.
        if (move.resamples()) {
            return ResamplePlanner.plan(move, policy);
        }
        if (policy.ascend()) {
            return AscendLaunches.plan(move, policy);
        }
        return move.converts() ? converting(move, policy) : copying(move, policy);
    }

    private static Plan<GpuTiling> converting(Move move, GpuPolicy policy) {
        Template template = Template.converting(move, Geometry.VECTOR);
        if (template == Template.NDTRI_ALIGNED || template == Template.NDTRI_UNALIGNED) {
            return NdtriPlanner.plan(move, template, policy);
        }
        Programs programs = new Programs(move);
        return ConvertPlanner.dense(move, template, programs)
                .or(() -> SheetPlanner.plan(move, template, programs, policy))
                .orElseGet(() -> ConvertPlanner.plan(move, template, programs, policy));
    }

    private static Plan<GpuTiling> copying(Move move, GpuPolicy policy) {
        Optional<Plan<GpuTiling>> runs = RunsPlanner.plan(move, policy);
        if (runs.isPresent()) {
            return runs.get();
        }
        Matrix matrix = Matrix.in(move).orElse(null);
        if (matrix != null) {
            return matrix.rows() == 1 ? PiecePlanner.plan(move, policy) : ConcatPlanner.plan(matrix, policy);
        }
        Border border = Border.in(move).orElse(null);
        Optional<Plan<GpuTiling>> tiled = border == null ? Optional.empty() : PadPlanner.aligned(border, policy);
        if (tiled.isEmpty() && !hasLongRuns(move, policy)) {
            Template template =
                    border != null ? Template.PAD_NARROW : move.onlyFills() ? Template.PAD_FILL : Template.STRIDED_COPY;
            tiled = SheetPlanner.plan(move, template, new Programs(move), policy);
        }
        if (tiled.isPresent()) {
            return tiled.get();
        }
        Plan<GpuTiling> pieces = PiecePlanner.plan(move, policy);
        Template family = border != null ? Template.PAD_WIDE : move.onlyFills() ? Template.PAD_FILL : pieces.template();
        return pieces.template() == Template.SIMT ? pieces : pieces.as(family, family.reason());
    }

    /** Whether nearly all bytes are in runs that lose nothing at their ends. */
    private static boolean hasLongRuns(Move move, GpuPolicy policy) {
        long wasted = 0;
        for (Region region : move.regions()) {
            long bits = region.run()
                    | region.targetOffset()
                    | Geometry.bits(region.sourceStrides())
                    | Geometry.bits(region.targetStrides());
            boolean aligned = region.alignment(move.phases(), Geometry.VECTOR) == Geometry.VECTOR;
            wasted += region.runs()
                    * (!aligned ? policy.longRunBytes() : bits % Geometry.SECTOR == 0 ? 0 : policy.longRunBytes() / 16);
        }
        return wasted <= move.outputBytes();
    }
}
