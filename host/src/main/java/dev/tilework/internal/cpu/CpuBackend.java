package dev.tilework.internal.cpu;

import dev.tilework.internal.backend.Backend;
import dev.tilework.internal.backend.Buffer;
import dev.tilework.internal.backend.Bus;
import dev.tilework.internal.backend.Executable;
import dev.tilework.internal.backend.HostBuffer;
import dev.tilework.internal.backend.Multiplication;
import dev.tilework.internal.backend.Operands;
import dev.tilework.internal.backend.Plan;
import dev.tilework.internal.backend.Settings;
import dev.tilework.internal.cpu.jit.LoopCode;
import dev.tilework.internal.cpu.lookup.IndexReader;
import dev.tilework.internal.cpu.loop.Task;
import dev.tilework.internal.cpu.ragged.RaggedWriter;
import dev.tilework.internal.jvm.Machine;
import dev.tilework.internal.move.Move;
import dev.tilework.internal.move.Product;
import dev.tilework.internal.move.Ragged;
import dev.tilework.internal.move.Reduce;
import dev.tilework.internal.move.Region;
import dev.tilework.internal.move.Source;
import dev.tilework.internal.move.Work;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.IntConsumer;

/** Runs plans in Java. An op is complete when its call returns. */
public final class CpuBackend implements Backend {
    public static final int MAX_THREADS = 1024;

    private final Workers workers = new Workers();
    private final HostMemory memory = new HostMemory();
    private volatile CpuPolicy policy;

    public CpuBackend() {
        long threads =
                Settings.number("tilework.cpu.threads", Runtime.getRuntime().availableProcessors(), 1);
        policy = CpuPolicy.forThreads((int) Math.min(threads, MAX_THREADS));
    }

    public void setPolicy(CpuPolicy other) {
        policy = other;
    }

    @Override
    public boolean isCuda() {
        return false;
    }

    @Override
    public String name() {
        return "cpu";
    }

    @Override
    public String description() {
        return "Java on " + System.getProperty("os.arch") + ", " + policy.threads()
                + (policy.threads() == 1 ? " thread" : " threads");
    }

    @Override
    public CpuPolicy policy() {
        return policy;
    }

    @Override
    public long capacity() {
        return Machine.room();
    }

    @Override
    public long defaultCacheBytes() {
        return Machine.cacheBytes();
    }

    @Override
    public Optional<Buffer> allocate(long bytes) {
        return memory.allocate(bytes);
    }

    @Override
    public void free(Buffer buffer) {
        memory.free((HostBuffer) buffer, true);
    }

    @Override
    public void retire(Buffer buffer) {
        memory.free((HostBuffer) buffer, false);
    }

    @Override
    public void trim() {
        memory.trim();
    }

    @Override
    public Executable prepare(Work work) {
        return switch (work) {
            case Move move -> {
                // The plan cache's weight for a move allows for plain runs. A plan of rows takes several times as much
                // memory.
                long rows = move.regions().stream()
                        .filter(region -> region.rank() > 0 || region.converts())
                        .count();
                yield new Prepared(CpuPlanner.plan(move, policy), checksOf(move), 4 * rows, this);
            }
            case Reduce reduce -> new Prepared(CpuPlanner.plan(reduce, policy), List.of(), 0, this);
            case Product product -> {
                MatmulLoop loop = new MatmulLoop(product);
                yield new Multiplication(product, "MatmulLoop", (_, operands) -> loop.run(operands));
            }
            case Ragged rows -> new RaggedWriter(rows);
        };
    }

    private static List<IndexReader> checksOf(Move move) {
        List<IndexReader> checks = new ArrayList<>(0);
        for (Region region : move.regions()) {
            if (region.source() instanceof Source.Indexed indexed) {
                checks.add(new IndexReader(region, indexed));
            }
        }
        return checks;
    }

    @Override
    public Sequence sequence(List<Executable> steps) {
        return new CpuSequence(steps);
    }

    record Prepared(Plan<CpuTiling> plan, List<IndexReader> checks, long weight, CpuBackend backend)
            implements Executable {
        @Override
        public void run(Operands operands) {
            if (!checks.isEmpty()) {
                try (Task task = new Task(operands)) {
                    checks.forEach(reader -> reader.check(task));
                }
            }
            CpuTiling tiling = plan.tiling();
            int tasks = tiling.tasks();
            if (tasks == 1) {
                tiling.run(0, operands);
            } else if (tasks > 1) {
                int threads = Workers.mayShare(operands) ? backend.policy.threads() : 1;
                backend.workers.run(tasks, threads, index -> tiling.run(index, operands));
            }
        }
    }

    /** Runs tasks on as many threads as ops may use. */
    public void share(int tasks, IntConsumer body) {
        workers.run(tasks, policy.threads(), body);
    }

    /** Whether other threads may touch this memory. */
    public static boolean isShared(MemorySegment memory) {
        return memory.isAccessibleBy(LoopCode.STRANGER);
    }

    @Override
    public Bus bus() {
        return null;
    }

    @Override
    public void synchronize() {}
}
