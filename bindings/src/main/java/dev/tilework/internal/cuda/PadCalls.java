package dev.tilework.internal.cuda;

import dev.tilework.internal.plan.Cuda;
import dev.tilework.internal.backend.Operands;
import dev.tilework.internal.plan.PadProblem;
import dev.tilework.internal.plan.Plan;
import dev.tilework.internal.plan.Tiling;

/** Writes the launch struct of pad.cuh. */
final class PadCalls {
    private PadCalls() {}

    static KernelCall aligned(Plan plan, Tiling.PadAligned tiling, Operands operands) {
        PadProblem problem = tiling.problem();
        Words launch = start(problem, operands, problem.outputBytes() / Cuda.VECTOR).add(0).add(0);
        return new KernelCall(plan, "pad_wide", "pad_aligned", addAxes(launch, problem, Cuda.VECTOR), null);
    }

    static KernelCall shifted(Plan plan, Tiling.PadShifted tiling, Operands operands) {
        PadProblem problem = tiling.problem();
        Words launch = start(problem, operands, problem.rows()).add(tiling.tileRows(), 0).addDivisor(tiling.slotsPerRow());
        return new KernelCall(plan, "pad_wide", "pad_shifted", addAxes(launch, problem, 1), null);
    }

    static KernelCall staged(Plan plan, Tiling.PadStaged tiling, Operands operands) {
        PadProblem problem = tiling.problem();
        Words launch = start(problem, operands, problem.axes().size() - 1L - tiling.axis())
                .add(tiling.tileRows(), tiling.slabSpan())
                .addDivisor(tiling.blocksPerPlane());
        return new KernelCall(plan, "pad_narrow", "pad_staged_" + tiling.unit(), addAxes(launch, problem, 1), null);
    }

    private static Words start(PadProblem problem, Operands operands, long count) {
        long source = operands.address(0) + problem.sourceOffset();
        long low = source;
        long high = source + 1;
        for (PadProblem.Axis axis : problem.axes()) {
            low += Math.min(axis.sourceStride(), 0) * (axis.kept() - 1);
            high += Math.max(axis.sourceStride(), 0) * (axis.kept() - 1);
        }
        return new Words(9 + 3 * Cuda.MAX_PAD_AXES)
                .add(source)
                .add(operands.address(1))
                .add(low)
                .add(high)
                .add(problem.fill().low())
                .add(problem.fill().high())
                .add(problem.axes().size(), count);
    }

    private static Words addAxes(Words launch, PadProblem problem, int rowUnit) {
        int unit = rowUnit;
        for (PadProblem.Axis axis : problem.axes().reversed()) {
            launch.addDivisor(axis.extent() / unit).add(axis.before() / unit, axis.kept() / unit).add(axis.sourceStride());
            unit = 1;
        }
        return launch;
    }
}
