package dev.tilework.internal.cpu;

import dev.tilework.internal.backend.Backend;
import dev.tilework.internal.backend.Buffer;
import dev.tilework.internal.backend.HostBuffer;
import dev.tilework.internal.backend.Operands;
import dev.tilework.internal.backend.Settings;
import dev.tilework.internal.plan.DeviceProfile;
import dev.tilework.internal.plan.Plan;
import dev.tilework.internal.plan.Tiling;
import java.lang.foreign.MemorySegment;
import java.util.Optional;

/** Runs plans in Java. An op is complete when its call returns. */
public final class CpuBackend implements Backend {
    public static final int MAX_THREADS = 1024;

    private final Workers workers = new Workers();
    private volatile DeviceProfile profile;

    public CpuBackend() {
        long threads =
                Settings.number("tilework.cpu.threads", Runtime.getRuntime().availableProcessors(), 1);
        profile = DeviceProfile.cpu((int) Math.min(threads, MAX_THREADS));
    }

    @Override
    public void setProfile(DeviceProfile tuned) {
        profile = tuned;
    }

    @Override
    public String name() {
        return "cpu";
    }

    @Override
    public String description() {
        return "Java on " + System.getProperty("os.arch") + ", " + profile.cores()
                + (profile.cores() == 1 ? " thread, " : " threads, ") + Vectors.description();
    }

    @Override
    public DeviceProfile profile() {
        return profile;
    }

    /** The default heap limit is a quarter of the machine's memory, and is known without loading java.management. */
    @Override
    public long capacity() {
        return Math.min(Runtime.getRuntime().maxMemory(), 1L << 40) * 4;
    }

    @Override
    public Optional<Buffer> allocate(long bytes) {
        return HostMemory.allocate(bytes);
    }

    @Override
    public void free(Buffer buffer) {
        HostBuffer.closeThen(((HostBuffer) buffer).arena(), () -> {});
    }

    @Override
    public void run(Plan plan, Operands operands) {
        int tasks = (int) plan.blocks();
        if (tasks == 1) {
            runTask(plan.tiling(), operands, 0);
        } else if (tasks > 1) {
            int threads = Workers.mayShare(operands) ? profile.cores() : 1;
            workers.run(tasks, threads, task -> runTask(plan.tiling(), operands, task));
        }
        Vectors.afterOp();
    }

    private static void runTask(Tiling tiling, Operands operands, int task) {
        try (Task context = new Task(operands)) {
            switch (tiling) {
                case Tiling.Grid grid -> ConcatLoop.run(grid, task, context);
                case Tiling.Batches batches -> BoxLoop.run(batches, task, context);
                case Tiling.PadBands bands -> PadLoop.run(bands, task, context);
                case Tiling.MapBatches batches -> MapLoop.run(batches, task, context);
                case Tiling.Product product -> MatmulLoop.run(product.problem(), context);
                case Tiling.Nothing _,
                        Tiling.Pieces _,
                        Tiling.Staged _,
                        Tiling.PadAligned _,
                        Tiling.PadShifted _,
                        Tiling.PadStaged _,
                        Tiling.MapDense _,
                        Tiling.MapStrided _ -> throw new IllegalArgumentException("not a CPU plan: " + tiling);
            }
        }
    }

    @Override
    public void upload(MemorySegment source, Buffer target, long offset) {
        MemorySegment.copy(source, 0, ((HostBuffer) target).segment(), offset, source.byteSize());
    }

    @Override
    public void download(Buffer source, long offset, MemorySegment target) {
        MemorySegment.copy(((HostBuffer) source).segment(), offset, target, 0, target.byteSize());
    }

    @Override
    public void synchronize() {}
}
