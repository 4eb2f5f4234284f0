package dev.tilework.internal.cpu;

import dev.tilework.internal.backend.Operands;
import dev.tilework.internal.backend.Tiling;
import dev.tilework.internal.cpu.walk.Run;
import dev.tilework.internal.cpu.walk.Sweep;
import dev.tilework.internal.cpu.walk.Task;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The CPU's tiling: sweeps one after another, dealt to tasks in ranges of equal cost. */
public final class Schedule implements Tiling {

    private final Sweep[] sweeps;

    /** The cost before each sweep, and then of them all. */
    private final long[] starts;

    private final int tasks;

    Schedule(List<Sweep> sweeps, CpuPolicy policy) {

        this.sweeps = sweeps.toArray(new Sweep[0]);
        starts = new long[this.sweeps.length + 1];
        boolean onlyRuns = true;
        for (int i = 0; i < this.sweeps.length; i++) {
            starts[i + 1] = starts[i] + this.sweeps[i].cost();
            onlyRuns &= this.sweeps[i] instanceof Run;
        }
        long cost = starts[this.sweeps.length];
        tasks = cost == 0 ? 0 : (int) (onlyRuns ? policy.longShares(cost) : policy.shares(cost));
    }

    int tasks() {
        return tasks;
    }

    private long start(int task) {
        long cost = starts[sweeps.length];
        return task == tasks ? cost : cost / tasks * task;
    }

    private int sweepAt(long cost) {
        int found = Arrays.binarySearch(starts, cost);
        return found >= 0 ? found : -found - 2;
    }

    void run(int index, Operands operands) {
        long from = index == 0 ? 0 : start(index);
        long to = start(index + 1);
        try (Task task = new Task(operands)) {
            for (int i = index == 0 ? 0 : sweepAt(from); starts[i] < to; i++) {
                sweeps[i].run(task, Math.max(from - starts[i], 0), Math.min(to, starts[i + 1]) - starts[i]);
            }
        }
    }

    /** What one task writes. */
    public Stream<Sweep.Stretch> written(int index) {
        long from = start(index);
        long to = start(index + 1);
        return IntStream.iterate(sweepAt(from), i -> starts[i] < to, i -> i + 1)
                .boxed()
                .flatMap(i ->
                        sweeps[i].written(Math.max(from - starts[i], 0), Math.min(to, starts[i + 1]) - starts[i]));
    }

    @Override
    public String routine() {
        return tasks == 0
                ? "none"
                : Stream.of(sweeps).flatMap(Sweep::routines).distinct().collect(Collectors.joining("+"));
    }

    @Override
    public String toString() {
        return sweeps.length
                + (sweeps.length == 1 ? " sweep in " : " sweeps in ")
                + tasks
                + (tasks == 1 ? " task" : " tasks");
    }
}
