package dev.tilework.internal.gpu;

import dev.tilework.internal.backend.Plan;
import dev.tilework.internal.backend.Template;
import dev.tilework.internal.gpu.common.GpuPolicy;
import dev.tilework.internal.gpu.common.GpuTiling;
import dev.tilework.internal.gpu.common.Kernel;
import dev.tilework.internal.gpu.concat.ConcatPlanner;
import dev.tilework.internal.gpu.convert.ConvertPlanner;
import dev.tilework.internal.gpu.convert.Programs;
import dev.tilework.internal.gpu.copy.CopyPlanner;
import dev.tilework.internal.gpu.copy.RunsPlanner;
import dev.tilework.internal.gpu.lookup.LookupPlanner;
import dev.tilework.internal.gpu.ndtri.NdtriPlanner;
import dev.tilework.internal.gpu.resample.ResamplePlanner;
import dev.tilework.internal.gpu.sheet.SheetPlanner;
import dev.tilework.internal.gpu.sheet.Sheets;
import dev.tilework.internal.move.ConcatMatrix;
import dev.tilework.internal.move.Move;
import dev.tilework.internal.move.PaddedBox;
import dev.tilework.internal.move.Region;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** Turns a move into launches, as a pure function of the move and the policy. The first rule that fits wins. */
public final class GpuPlanner {
    private GpuPlanner() {}

    /** One launch, or two for a move with lookups and with regions that their kernel does not take. */
    public static List<Plan<GpuTiling>> launches(Move move, GpuPolicy policy) {
        if (!move.isIndexed()) {
            return List.of(plan(move, policy));
        }
        Map<Boolean, List<Region>> taken = move.regions().stream()
                .collect(Collectors.partitioningBy(region -> LookupPlanner.takes(region, policy)));
        Plan<GpuTiling> lookups = LookupPlanner.plan(new Move(taken.get(true), move.phases(), move.origin()), policy);
        // CANN's rules apply to whole ops, and this is only a part of one.
        return taken.get(false).isEmpty()
                ? List.of(lookups)
                : List.of(
                        lookups,
                        plan(new Move(taken.get(false), move.phases(), move.origin()), policy.withAscend(false)));
    }

    /** For a move with no indices. */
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
        return move.converts()
                ? converting(move, policy)
                : RunsPlanner.plan(move, policy).orElseGet(() -> copying(move, policy));
    }

    private static Plan<GpuTiling> converting(Move move, GpuPolicy policy) {
        Template template = Template.converting(move, Kernel.VECTOR);
        if (template == Template.NDTRI_ALIGNED || template == Template.NDTRI_UNALIGNED) {
            return NdtriPlanner.plan(move, template, policy);
        }
        Programs programs = new Programs(move);
        return ConvertPlanner.dense(move, template, programs)
                .or(() -> SheetPlanner.plan(move, template, programs, policy))
                .orElseGet(() -> ConvertPlanner.plan(move, template, programs, policy));
    }

    private static Plan<GpuTiling> copying(Move move, GpuPolicy policy) {
        Optional<ConcatMatrix> matrix = ConcatMatrix.in(move);
        boolean pads = matrix.isEmpty() && PaddedBox.in(move).isPresent();
        if (!hasLongRuns(move, policy)) {
            Template template =
                    pads ? Template.PAD_NARROW : move.onlyFills() ? Template.PAD_FILL : Template.STRIDED_COPY;
            Optional<Plan<GpuTiling>> plan = matrix.isPresent()
                    ? joining(move, matrix.get(), policy)
                    : SheetPlanner.plan(move, template, new Programs(move), policy);
            if (plan.isPresent()) {
                return plan.get();
            }
        }
        Plan<GpuTiling> copies = CopyPlanner.plan(move, policy);
        Template family = pads ? Template.PAD_WIDE : move.onlyFills() ? Template.PAD_FILL : copies.template();
        return copies.template() == Template.SIMT ? copies : copies.as(family, family.reason());
    }

    /**
     * Many inputs are staged in shared memory, unless a sheet can read them in vectors. Staging also beats such a sheet
     * when the output is very large and its rows do not start on sectors.
     */
    private static Optional<Plan<GpuTiling>> joining(Move move, ConcatMatrix matrix, GpuPolicy policy) {
        Optional<Plan<GpuTiling>> sheets = SheetPlanner.plan(move, Template.SIMT, new Programs(move), policy);
        boolean readsVectors = sheets.isPresent()
                && ((Sheets) sheets.get().tiling()).sheets().getFirst().path() == Kernel.Path.VECTORS;
        boolean splitsSectors = matrix.rowBytes() % Kernel.SECTOR != 0 && policy.isVeryLarge(move.outputBytes());
        return readsVectors && !splitsSectors
                ? sheets
                : ConcatPlanner.plan(matrix, policy).or(() -> sheets);
    }

    /** Whether the runs are so long, on average, that their ends do not matter. */
    private static boolean hasLongRuns(Move move, GpuPolicy policy) {
        long runs = 0;
        for (Region region : move.regions()) {
            runs += region.runs();
        }
        return runs == move.regions().size() || move.outputBytes() / runs >= policy.longRunBytes();
    }
}
