package dev.tilework.internal.plan;

import static java.lang.Math.ceilDiv;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Plans a list of boxes: the general strided copy that every other copying op can fall back on. */
final class CopyPlanner {
    static final String REASON = "the operands are not plain matrices, so each box is walked by its own strides";

    private CopyPlanner() {}

    static Plan plan(CopyProblem problem, DeviceProfile profile) {
        Box first = problem.boxes().getFirst();
        if (problem.boxes().size() == 1 && isMatrix(first, problem)) {
            ConcatProblem matrix = new ConcatProblem(
                    false,
                    problem.elementBytes(),
                    first.extents()[0],
                    new int[] {first.source()},
                    new long[] {0, first.run()},
                    first.sourceStrides(),
                    first.targetStrides()[0],
                    problem.phases());
            Plan plan = ConcatPlanner.plan(matrix, profile);
            return plan.answering(problem, plan.template(), plan.reason());
        }
        if (profile.family() == DeviceProfile.Family.CUDA) {
            return PiecePlanner.plan(problem, profile);
        }
        Tiling.Batches batches = batches(
                problem.boxes(),
                first.rank() == 0 ? profile.longShares(problem.outputBytes()) : profile.shares(problem.outputBytes()));
        return first.rank() == 0 && problem.boxes().size() == 1
                ? new Plan(problem, Template.PURE_COPY, ConcatPlanner.PURE_COPY_REASON, batches, batches.cores(), 1, 0)
                : new Plan(problem, Template.STRIDED_COPY, REASON, batches, batches.cores(), 1, 0);
    }

    /** One box of rows is a concat of one input, which has the templates for narrow rows. */
    private static boolean isMatrix(Box box, CopyProblem problem) {
        return !box.isFill()
                && box.rank() == 1
                && box.sourceOffset() == 0
                && box.targetOffset() == 0
                && box.target() == problem.phases().length - 1;
    }

    /** Cuts large boxes and groups small ones into at most {@code shares} batches of about equal size. */
    static Tiling.Batches batches(List<Box> boxes, long shares) {
        if (shares == 1) {
            return new Tiling.Batches(boxes, new int[] {0, boxes.size()});
        }
        long total = 0;
        for (Box box : boxes) {
            total += box.size();
        }
        long share = ceilDiv(total, shares);
        List<Box> parts = new ArrayList<>(boxes.size() + (int) shares);
        for (Box box : boxes) {
            box.splitInto(parts, share);
        }
        int[] starts = new int[(int) shares + 1];
        int batches = 0;
        long dealt = 0;
        for (int i = 0; i < parts.size(); i++) {
            long size = parts.get(i).size();
            if (batches == 0 || (batches < shares && dealt + size / 2 >= batches * share)) {
                starts[batches++] = i;
            }
            dealt += size;
        }
        starts[batches] = parts.size();
        return new Tiling.Batches(parts, Arrays.copyOf(starts, batches + 1));
    }
}
