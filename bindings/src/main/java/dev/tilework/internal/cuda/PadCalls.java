package dev.tilework.internal.cuda;

import dev.tilework.internal.backend.Operands;
import dev.tilework.internal.plan.Cuda;
import dev.tilework.internal.plan.PadProblem;
import dev.tilework.internal.plan.Plan;
import dev.tilework.internal.plan.Tiling;

/** Writes the launch struct of pad.cuh. */
final class PadCalls {
    private PadCalls() {}

    static KernelCall aligned(Plan plan, Tiling.PadAligned tiling, Operands operands) {
        PadProblem problem = tiling.problem();
        Words launch = start(problem, operands, problem.outputBytes() / Cuda.VECTOR)
                .add(0)
                .add(0)
                .add(0);
        return new KernelCall(plan, "pad_wide", "pad_aligned", addAxes(launch, problem, Cuda.VECTOR), null);
    }

    static KernelCall shifted(Plan plan, Tiling.PadShifted tiling, Operands operands) {
        PadProblem problem = tiling.problem();
        Words launch = start(problem, operands, problem.rows())
                .add(tiling.tileRows(), 0)
                .add(0)
                .addDivisor(tiling.slotsPerRow());
        return new KernelCall(plan, "pad_wide", "pad_shifted", addAxes(launch, problem, 1), null);
    }

    static KernelCall staged(Plan plan, Tiling.PadStaged tiling, Operands operands) {
        PadProblem problem = tiling.problem();
        Words launch = start(problem, operands, problem.axes().size() - 1L - tiling.axis())
                .add(tiling.tileRows(), tiling.lineSpan())
                .add(tiling.cutLines(), tiling.turns())
                .addDivisor(tiling.blocksPerBand());
        return new KernelCall(plan, "pad_narrow", "pad_staged_" + tiling.unit(), addAxes(launch, problem, 1), null);
    }

    private static Words start(PadProblem problem, Operands operands, long count) {
        long source = operands.address(0) + problem.sourceOffset();
        return new Words(10 + 3 * Cuda.MAX_PAD_AXES)
                .add(source)
                .add(operands.address(1))
                .add(source + problem.reach(-1))
                .add(source + problem.reach(1) + 1)
                .add(problem.fill().low())
                .add(problem.fill().high())
                .add(problem.axes().size(), count);
    }

    private static Words addAxes(Words launch, PadProblem problem, int unit) {
        int last = problem.axes().size() - 1;
        for (int i = last; i >= 0; i--) {
            PadProblem.Axis axis = problem.axes().get(i);
            int counted = i == last ? unit : 1;
            launch.addDivisor(axis.extent() / counted)
                    .add(axis.before() / counted, axis.kept() / counted)
                    .add(axis.sourceStride() * counted / unit);
        }
        return launch;
    }
}
