package dev.tilework.internal.plan;

/** The way into the planners: pure functions from a problem and a profile to a plan. */
public final class Planner {
    private Planner() {}

    public static Plan plan(Problem problem, DeviceProfile profile) {
        if (problem.outputBytes() == 0) {
            return Plan.empty(problem);
        }
        return switch (problem) {
            case ConcatProblem concat -> ConcatPlanner.plan(concat, profile);
            case CopyProblem copy -> CopyPlanner.plan(copy, profile);
            case PadProblem pad -> PadPlanner.plan(pad, profile);
            case MapProblem map -> MapPlanner.plan(map, profile);
            case MatmulProblem product ->
                new Plan(product, Template.MATMUL, "the op is a matrix product", new Tiling.Product(product), 1, 1, 0);
        };
    }
}
