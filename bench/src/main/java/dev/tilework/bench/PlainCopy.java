package dev.tilework.bench;

import static java.lang.Math.ceilDiv;

import dev.tilework.Tensor;
import java.lang.foreign.MemorySegment;
import java.util.stream.IntStream;

/** The CPU's baseline: the JDK's bulk copy between warm buffers, in equal parts on as many threads as the op gets. */
public final class PlainCopy implements Runnable {
    /** With AVX-512 the JDK copies 2.5 MiB or more around the cache. Pieces of this size show the speed without that. */
    public static final long PIECE_BYTES = 1 << 20;

    public static final long WHOLE = Long.MAX_VALUE;

    /** Waking a thread would cost a smaller copy more than it saves. */
    private static final long MIN_PART_BYTES = 512 << 10;

    private final MemorySegment source;
    private final MemorySegment target;
    private final int parts;
    private final long pieceBytes;

    public PlainCopy(Tensor source, Tensor target, int threads, long pieceBytes) {
        this.pieceBytes = pieceBytes;
        // Some processors skip writing zeros over zeros.
        this.source = source.segment().fill((byte) 1);
        this.target = target.segment();
        parts = Math.clamp(source.size() / MIN_PART_BYTES, 1, threads);
    }

    @Override
    public void run() {
        if (parts == 1) {
            copy(0, source.byteSize());
            return;
        }
        long each = ceilDiv(source.byteSize(), 64L * parts) * 64;
        IntStream.range(0, parts)
                .parallel()
                .forEach(part -> copy(part * each, Math.min((part + 1) * each, source.byteSize())));
    }

    private void copy(long from, long end) {
        for (long at = from; at < end; at += Math.min(pieceBytes, end - at)) {
            MemorySegment.copy(source, at, target, at, Math.min(pieceBytes, end - at));
        }
    }
}
