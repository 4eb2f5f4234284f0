package dev.tilework.internal.cpu;

import dev.tilework.internal.backend.Operands;
import dev.tilework.internal.backend.Tiling;
import dev.tilework.internal.cpu.loop.ParallelLoop;
import dev.tilework.internal.cpu.loop.Recording;
import dev.tilework.internal.cpu.loop.Run;
import dev.tilework.internal.cpu.loop.Task;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A move's loops laid end to end, and cut into tasks of equal cost. */
public final class CpuTiling implements Tiling {
    /** Beyond this cost, finding the arguments of the innermost calls is a small part of the time. */
    private static final long SMALL_COST = 64 << 10;

    private final ParallelLoop[] loops;

    /** The total cost of the loops before each one. The last entry is the cost of them all. */
    private final long[] starts;

    private final int tasks;

    CpuTiling(List<ParallelLoop> loops, CpuPolicy policy) {
        this.loops = loops.toArray(new ParallelLoop[0]);
        starts = new long[this.loops.length + 1];
        boolean onlyRuns = true;
        for (int i = 0; i < this.loops.length; i++) {
            starts[i + 1] = starts[i] + this.loops[i].cost();
            onlyRuns &= this.loops[i] instanceof Run;
        }
        long cost = starts[this.loops.length];
        tasks = cost == 0 ? 0 : (int) (onlyRuns ? policy.longShares(cost) : policy.shares(cost));
    }

    int tasks() {
        return tasks;
    }

    private long start(int task) {
        long cost = starts[loops.length];
        return task == tasks ? cost : cost / tasks * task;
    }

    private int loopAt(long cost) {
        int found = Arrays.binarySearch(starts, cost);
        return found >= 0 ? found : -found - 2;
    }

    void run(int index, Operands operands) {
        long from = index == 0 ? 0 : start(index);
        long to = start(index + 1);
        try (Task task = new Task(operands)) {
            for (int i = index == 0 ? 0 : loopAt(from); starts[i] < to; i++) {
                loops[i].run(task, Math.max(from - starts[i], 0), Math.min(to, starts[i + 1]) - starts[i]);
            }
        }
    }

    boolean isSmall() {
        return tasks <= 1 && starts[loops.length] <= SMALL_COST;
    }

    /** Adds the calls that would run all of the work on these operands. */
    void record(Operands operands, Recording recording) {
        try (Task task = new Task(operands)) {
            for (ParallelLoop loop : loops) {
                loop.record(task, recording);
            }
            recording.add(task::close);
        }
    }

    /** What one task writes. */
    public Stream<ParallelLoop.Stretch> written(int index) {
        long from = start(index);
        long to = start(index + 1);
        return IntStream.iterate(loopAt(from), i -> starts[i] < to, i -> i + 1)
                .boxed()
                .flatMap(i -> loops[i].written(Math.max(from - starts[i], 0), Math.min(to, starts[i + 1]) - starts[i]));
    }

    @Override
    public String routine() {
        return tasks == 0
                ? "none"
                : Stream.of(loops).flatMap(ParallelLoop::routines).distinct().collect(Collectors.joining("+"));
    }

    @Override
    public String toString() {
        return loops.length
                + (loops.length == 1 ? " loop in " : " loops in ")
                + tasks
                + (tasks == 1 ? " task" : " tasks");
    }
}
