package dev.tilework.bench;

import java.util.stream.IntStream;
import java.lang.foreign.MemorySegment;
import dev.tilework.Tensor;
import static java.lang.Math.ceilDiv;

/** The CPU's baseline: the JDK's bulk copy between warm buffers, in equal parts on as many threads as the op gets. */
public final class PlainCopy implements Runnable {
    /** Waking a thread would cost a smaller copy more than it saves. */
    private static final long MIN_PART_BYTES = 512 << 10;

    private final MemorySegment source;
    private final MemorySegment target;
    private final int parts;

    public PlainCopy(Tensor source, Tensor target, int threads) {
        this.source = source.segment();
        this.target = target.segment();
        parts = Math.clamp(source.size() / MIN_PART_BYTES, 1, threads);
    }

    @Override
    public void run() {
        if (parts == 1) {
            target.copyFrom(source);
            return;
        }
        long each = ceilDiv(source.byteSize(), 64L * parts) * 64;
        IntStream.range(0, parts).parallel()
                .forEach(part -> MemorySegment.copy(source, part * each, target, part * each, Math.min(each, source.byteSize() - part * each)));
    }
}
