package dev.tilework.internal.runtime;

import dev.tilework.internal.backend.Buffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/** Freed buffers by size, up to a bound; the longest unused go first. The caller frees what is evicted. */
final class BlockCache {
    /** Each buffer also costs heap objects and allocator headers, so very many tiny ones are bounded too. */
    private static final int MAX_BUFFERS = 1 << 16;

    private record Idle(Buffer buffer, long since) {}

    private final List<ArrayDeque<Idle>> classes = new ArrayList<>();
    private long limit;
    private long bytes;
    private int count;
    private long clock;

    BlockCache(long limit) {
        this.limit = limit;
    }

    /** Rounds up to one of eight sizes between two powers of two, which wastes at most an eighth. */
    static long classSize(long bytes) {
        long step = Math.max(Long.highestOneBit(bytes) >> 3, 64);
        return Math.max((bytes + step - 1) & -step, 64);
    }

    private ArrayDeque<Idle> classOf(long size) {
        int shift = Long.SIZE - 4 - Long.numberOfLeadingZeros(size);
        int index = 8 * shift + (int) ((size >> shift) & 7);
        while (classes.size() <= index) {
            classes.add(new ArrayDeque<>(0));
        }
        return classes.get(index);
    }

    /**
     * Takes the smallest block of {@code size} to {@code largest} bytes, or returns null. If {@code idle} is null it takes the
     * newest of a size, which a processor's cache may still hold. Otherwise it takes the oldest, provided that this passes
     * {@code idle} or that {@code crowd} blocks of its size are cached.
     */
    Buffer take(long size, long largest, Predicate<Buffer> idle, int crowd) {
        for (long tried = size; tried <= largest; tried = classSize(tried + 1)) {
            ArrayDeque<Idle> blocks = classOf(tried);
            if (!blocks.isEmpty()
                    && (idle == null
                            || blocks.size() >= crowd
                            || idle.test(blocks.getFirst().buffer()))) {
                return removed(idle == null ? blocks.pollLast() : blocks.pollFirst());
            }
        }
        return null;
    }

    long limit() {
        return limit;
    }

    List<Buffer> put(Buffer buffer) {
        if (buffer.bytes() > limit) {
            return List.of(buffer);
        }
        classOf(buffer.bytes()).addLast(new Idle(buffer, clock++));
        bytes += buffer.bytes();
        count++;
        return trimTo(limit);
    }

    List<Buffer> setLimit(long newLimit) {
        limit = newLimit;
        return trimTo(limit);
    }

    List<Buffer> trimTo(long most) {
        if (bytes <= most && count <= MAX_BUFFERS) {
            return List.of();
        }
        List<Buffer> evicted = new ArrayList<>();
        while (bytes > most || count > MAX_BUFFERS) {
            ArrayDeque<Idle> oldest = null;
            for (ArrayDeque<Idle> idle : classes) {
                if (!idle.isEmpty()
                        && (oldest == null
                                || idle.getFirst().since() < oldest.getFirst().since())) {
                    oldest = idle;
                }
            }
            evicted.add(removed(oldest.pollFirst()));
        }
        return evicted;
    }

    private Buffer removed(Idle idle) {
        bytes -= idle.buffer().bytes();
        count--;
        return idle.buffer();
    }

    long bytes() {
        return bytes;
    }
}
