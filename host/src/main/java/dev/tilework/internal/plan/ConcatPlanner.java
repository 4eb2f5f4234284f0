package dev.tilework.internal.plan;

import static java.lang.Math.ceilDiv;

import java.util.Optional;

/** Plans concat and stack. On every profile the first rule that fits wins: SIMT, pure copy, then a tiled template. */
final class ConcatPlanner {
    static final String SIMT_REASON = "there are many small inputs, so each is moved whole by one worker";
    static final String PURE_COPY_REASON = "the runs are long enough to pass straight through, with no tile";

    /** Below this size a staged block spends longer on its offsets than on its data. */
    private static final long MIN_STAGED_BYTES = 32 << 10;

    /** Enough long rows for a CPU to copy four at a time, each from another page. */
    private static final long CPU_COPY_ROWS = 32;

    private ConcatPlanner() {}

    static Plan plan(ConcatProblem problem, DeviceProfile profile) {
        return switch (profile.family()) {
            case ASCEND -> AscendRules.plan(problem, profile);
            case CUDA -> forCuda(problem, profile);
            case CPU -> forCpu(problem, profile);
        };
    }

    static String tiledReason(Template template) {
        return switch (template) {
            case ALIGNED -> "the rows are short, and every width and address is aligned";
            case GATHER -> "the rows are equal, unaligned and under 128 bytes, so a tile is staged and gathered";
            case UNALIGNED_EQUAL -> "the rows are equal and short but not aligned, so a tile is staged";
            default -> "the rows are short, unequal and not aligned, so a tile is staged";
        };
    }

    private static Plan forCuda(ConcatProblem problem, DeviceProfile profile) {
        // Aligned runs have no partial vectors at their ends, so they pay off sooner.
        boolean aligned = problem.unit(Cuda.VECTOR) == Cuda.VECTOR;
        long longRun = profile.tuning().longRunBytes() / (aligned ? 4 : 1);
        boolean longRuns = problem.rowBytes() / problem.inputs() >= longRun;
        if (problem.rows() > 1 && !longRuns && problem.outputBytes() >= MIN_STAGED_BYTES) {
            Optional<Plan> staged = StagedPlanner.plan(problem, profile);
            if (staged.isPresent()) {
                return staged.get();
            }
        }
        Plan plan = PiecePlanner.plan(problem.asBoxes(), profile);
        String why =
                longRuns || problem.rows() == 1 ? PURE_COPY_REASON : "staging would not pay for this size or stride";
        return plan.template() == Template.SIMT
                ? plan.answering(problem, Template.SIMT, SIMT_REASON)
                : plan.answering(problem, Template.PURE_COPY, why);
    }

    private static Plan forCpu(ConcatProblem problem, DeviceProfile profile) {
        long rows = problem.rows();
        long width = problem.rowBytes();
        long shares = rows == 1 ? profile.longShares(problem.outputBytes()) : profile.shares(problem.outputBytes());
        // Few rows cannot be dealt evenly, so they are cut at multiples of a cache line too.
        long across = rows >= 4 * shares ? 1 : ceilDiv(shares, rows);
        long coreBytes = across == 1 ? width : ceilDiv(width, 64 * across) * 64;
        long coreRows = ceilDiv(rows, shares);
        long meanWidth = width / problem.inputs();
        if (rows == 1 || meanWidth >= profile.tuning().longRunBytes()) {
            Tiling.Grid grid =
                    new Tiling.Grid(problem, coreRows, coreBytes, Math.min(coreRows, CPU_COPY_ROWS), coreBytes);
            return new Plan(problem, Template.PURE_COPY, PURE_COPY_REASON, grid, grid.cores(), 1, 0);
        }
        // Each input's loop needs some rows to pay for its start, even if a tile then holds only part of a row.
        long tileRows = Math.min(coreRows, Math.max(profile.bufferBytes() / coreBytes, 64));
        long tileBytes = Math.min(coreBytes, profile.bufferBytes() / tileRows);
        Tiling.Grid grid = new Tiling.Grid(problem, coreRows, coreBytes, tileRows, tileBytes);
        Template template = Template.tiled(problem, profile.alignment());
        return new Plan(problem, template, tiledReason(template), grid, grid.cores(), 1, (int) (tileRows * tileBytes));
    }
}
