package dev.tilework.internal.cpu;

import dev.tilework.internal.backend.Batches;
import dev.tilework.internal.backend.Plan;
import dev.tilework.internal.backend.Template;
import dev.tilework.internal.move.Convert;
import dev.tilework.internal.move.Move;
import dev.tilework.internal.move.Region;
import dev.tilework.internal.number.FloatFormat;
import java.lang.foreign.MemorySegment;

/** Ndtri of one contiguous run. Its kernels take native memory, so a heap side passes through scratch. */
public record NdtriLoop(Batches batches, FloatFormat format) implements Loop {
    private static final int BLOCK_BYTES = 8192;

    static Plan<Loop> plan(Move move, Template template, CpuPolicy policy) {
        Region region = move.regions().getFirst();
        Batches batches = Batches.of(move.regions(), policy.shares(region.size() * CpuPolicy.BYTES_PER_CONVERTED));
        FloatFormat format = ((Convert.Steps) region.convert()).to().format();
        return new Plan<>(template, new NdtriLoop(batches, format), batches.cores(), 1, 0);
    }

    @Override
    public void run(int index, Task task) {
        for (Region region : batches.ofCore(index)) {
            NdtriLoops.Kernel kernel = Vectors.NDTRI
                    .loops(CpuPolicy.BYTES_PER_CONVERTED * region.size())
                    .kernel(format);
            MemorySegment source = task.memory(region.source());
            MemorySegment target = task.memory(region.target());
            MemorySegment in = source.isNative() ? source : task.scratch().input;
            MemorySegment out = target.isNative() ? target : task.scratch().output;
            long from = task.offset(region.source()) + region.sourceBytes(region.sourceOffset());
            long to = task.offset(region.target()) + region.targetBytes(region.targetOffset());
            for (long left = region.targetBytes(region.run());
                    left > 0;
                    left -= BLOCK_BYTES, from += BLOCK_BYTES, to += BLOCK_BYTES) {
                int bytes = (int) Math.min(left, BLOCK_BYTES);
                if (!source.isNative()) {
                    MemorySegment.copy(source, from, in, 0, bytes);
                }
                kernel.apply(
                        in, source.isNative() ? from : 0, out, target.isNative() ? to : 0, 8 * bytes / format.bits());
                if (!target.isNative()) {
                    MemorySegment.copy(out, 0, target, to, bytes);
                }
            }
        }
    }

    @Override
    public String toString() {
        return batches.toString();
    }
}
