package dev.tilework.internal.plan;

import java.util.Locale;

/**
 * Everything that a backend needs to run a problem; no backend makes a second choice.
 *
 * @param reason why the planner chose the template, in words
 * @param blocks thread blocks on CUDA, cores on Ascend, tasks on the CPU
 * @param sharedBytes what a block needs of the profile's buffer
 */
public record Plan(
        Problem problem, Template template, String reason, Tiling tiling, long blocks, int threads, int sharedBytes) {

    static Plan empty(Problem problem) {
        return new Plan(problem, Template.EMPTY, "the output has no elements", new Tiling.Nothing(), 0, 0, 0);
    }

    /** The same launch, as the answer to a problem that was reduced to this one. */
    Plan answering(Problem original, Template as, String why) {
        return new Plan(original, as, why, tiling, blocks, threads, sharedBytes);
    }

    /** CANN's tiling key for the concat templates. The other templates, which have none, are numbered from 40000. */
    public int key() {
        if (template == Template.EMPTY) {
            return 0;
        }
        if (!(problem instanceof ConcatProblem concat)) {
            return 40_000 + template.ordinal();
        }
        int element = Math.min(concat.elementBytes(), 8);
        int rowsOnly = tiling.splitsColumns() ? 0 : 10_000;
        return switch (template) {
            case SIMT -> 30_000 + element;
            case PURE_COPY -> tiling.splitsColumns() ? 20_002 : 20_001;
            case ALIGNED -> rowsOnly + (concat.equalWidths() ? 2110 : 2120) + element;
            case UNALIGNED_EQUAL -> rowsOnly + 2210 + AscendRules.unalignedUnit(concat);
            case GATHER -> rowsOnly + 2310 + AscendRules.unalignedUnit(concat);
            case SCATTER -> rowsOnly + 2220 + element;
            default -> 40_000 + template.ordinal();
        };
    }

    @Override
    public String toString() {
        return String.format(
                Locale.ROOT,
                "%s (key %d): %d blocks of %d threads, %d shared bytes; %s",
                template,
                key(),
                blocks,
                threads,
                sharedBytes,
                tiling);
    }
}
