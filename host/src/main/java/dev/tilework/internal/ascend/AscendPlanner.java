package dev.tilework.internal.ascend;

import dev.tilework.internal.backend.Plan;
import dev.tilework.internal.backend.Template;
import dev.tilework.internal.move.ConcatMatrix;
import dev.tilework.internal.move.Move;
import dev.tilework.internal.move.PaddedBox;
import java.util.Optional;

/** Plans one move for Ascend, and gives tiling keys. */
public record AscendPlanner(Move move) {
    private static final int MAX_CORES = 72;
    private static final long MIN_SHARE = 8192;

    /** CANN has no key for our other templates, so they are numbered from here. */
    public static final int OWN_KEYS = 40_000;

    public Plan<AscendTiling> plan(int deviceCores) {
        int cores = Math.min(deviceCores, MAX_CORES);
        Optional<ConcatRules> concat = concat(cores);
        if (concat.isPresent()) {
            return concat.get().plan();
        }
        Batches batches = Batches.of(move.regions(), Math.clamp(move.outputBytes() / MIN_SHARE, 1, cores));
        return new Plan<>(
                template(), new AscendTiling.Regions(batches), move.regions().isEmpty() ? 0 : batches.cores(), 1, 0);
    }

    private Template template() {
        if (move.regions().isEmpty()) {
            return Template.EMPTY;
        }
        if (move.converts()) {
            return Template.converting(move, ConcatRules.ALIGNMENT);
        }
        return PaddedBox.in(move)
                .map(padded ->
                        padded.row().extent() < ConcatRules.LONG_ROW_BYTES ? Template.PAD_NARROW : Template.PAD_WIDE)
                .orElse(move.onlyFills() ? Template.PAD_FILL : Template.STRIDED_COPY);
    }

    /** The key of a plan for this move, on any device. */
    public int key(Plan<?> plan) {
        // The gap in the numbering keeps the keys that `plan` has always printed.
        int number = plan.template().ordinal() + (plan.template().compareTo(Template.PAD_FILL) > 0 ? 1 : 0);
        return plan.template() == Template.EMPTY
                ? 0
                : concat(1).flatMap(rules -> rules.key(plan)).orElse(OWN_KEYS + number);
    }

    private Optional<ConcatRules> concat(int cores) {
        return ConcatMatrix.in(move)
                .map(matrix -> new ConcatRules(matrix.inRows(move.origin().rows()), cores));
    }
}
