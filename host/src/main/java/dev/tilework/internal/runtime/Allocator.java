package dev.tilework.internal.runtime;

import dev.tilework.internal.backend.Buffer;
import dev.tilework.internal.backend.Bus;
import dev.tilework.internal.backend.Memory;
import dev.tilework.internal.backend.Settings;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.function.Predicate;

/** A device's caching allocator, with its accounts. A device runs work in order, so a freed buffer is reusable at once. */
public final class Allocator {
    /** Until it holds this much, an allocator does not ask how much it may hold, which would slow a small program's start. */
    private static final long SMALL_BYTES = 16 << 20;

    /** The bytes held by all host allocators that have no limit of their own. Ordinary and pinned memory share the machine's RAM. */
    private static final AtomicLong HOST_BYTES = new AtomicLong();

    /** A request of at least this size may take a larger cached block, of up to {@link #MAX_OVERSIZE} times its size. */
    private static final long MIN_BEST_FIT_BYTES = 1 << 20;

    private static final int MAX_OVERSIZE = 16;

    /** Pinned memory is scarce, so once this many cached blocks of a size are waiting, a request takes the oldest even if it is busy. */
    private static final int MAX_BUSY_PINNED = 2;

    /** Each kind has its own prefix of system properties. */
    enum MemoryKind {
        HOST("tilework.cpu."),
        DEVICE("tilework.cuda."),
        PINNED("tilework.pinned.");

        private final String prefix;

        MemoryKind(String prefix) {
            this.prefix = prefix;
        }
    }

    private final Memory memory;
    private final MemoryKind kind;

    /** Null unless the memory is a GPU's. */
    private final Bus bus;

    private final Function<String, RuntimeException> outOfMemory;
    private final BlockCache cache;
    private final boolean exactSizes;
    private final long maxBytes;
    private final boolean sharesHost;
    private final Collector collector = new Collector(() -> this.live);
    private final Leaks leaks;
    private volatile boolean cacheIsSized;
    private volatile long live;
    private long peak;
    private long leaked;

    /** The bytes that live blocks waste by being larger than the size class that was asked for. */
    private long slack;

    /** Bytes that tensors hold, that the cache holds, the most that were live, and that the collector had to free. */
    public record Accounts(long live, long cached, long peak, long leaked) {}

    Allocator(Memory memory, MemoryKind kind, Bus bus, Function<String, RuntimeException> outOfMemory) {
        this.memory = memory;
        this.outOfMemory = outOfMemory;
        this.kind = kind;
        this.bus = bus;
        String prefix = kind.prefix;
        exactSizes = Boolean.getBoolean(prefix + "exactSizes");
        maxBytes = Settings.number(prefix + "maxBytes", Long.MAX_VALUE, 0);
        sharesHost = kind != MemoryKind.DEVICE && maxBytes == Long.MAX_VALUE;
        leaks = new Leaks(memory.name());
        long cacheBytes = Settings.number(prefix + "cacheBytes", -1, 0);
        cacheIsSized = cacheBytes >= 0;
        cache = new BlockCache(cacheIsSized ? cacheBytes : SMALL_BYTES);
    }

    /** False for a size that would be refused even with nothing else held. */
    public boolean canEverHold(long bytes) {
        return bytes <= maxBytes
                && (bytes <= SMALL_BYTES || (kind != MemoryKind.DEVICE && !sharesHost) || bytes <= memory.capacity());
    }

    Leaks leaks() {
        return leaks;
    }

    /** {@code idle} tells which cached blocks are worth taking, or is null if all are. */
    Buffer allocate(long bytes, Predicate<Buffer> idle) {
        long size = exactSizes ? Math.max(bytes, 1) : BlockCache.classSize(bytes);
        if (!canEverHold(bytes)) {
            throw exhausted(bytes);
        }
        collector.bound(bytes);
        synchronized (this) {
            Buffer cached = exactSizes ? null : fromCache(size, idle);
            if (cached != null) {
                slack += cached.bytes() - size;
                live += bytes;
                peak = Math.max(peak, live);
                return cached;
            }
            if (!cacheIsSized && live + cache.bytes() + size > SMALL_BYTES) {
                cacheIsSized = true;
                List<Buffer> _ = cache.setLimit(Math.max(memory.defaultCacheBytes(), cache.bytes()));
            }
        }
        Optional<Buffer> fresh = fromDevice(bytes, size);
        return fresh.isPresent() ? fresh.get() : afterMakingRoom(bytes);
    }

    private Buffer afterMakingRoom(long bytes) {
        return collector.collectFor(() -> withoutCache(bytes)).orElseThrow(() -> exhausted(bytes));
    }

    /** Empties the cache and asks for the exact size, so that rounding up to a size class cannot cause the failure. */
    private Optional<Buffer> withoutCache(long bytes) {
        releaseCache();
        if (sharesHost) {
            memory.trim();
        }
        return fromDevice(bytes, Math.max(bytes, 1));
    }

    /**
     * Freeing a GPU's memory can stall it, so a GPU request may take a larger cached block, while the total waste stays within
     * the cache's limit.
     */
    private Buffer fromCache(long size, Predicate<Buffer> idle) {
        boolean fitsBest = kind == MemoryKind.DEVICE && size >= MIN_BEST_FIT_BYTES && maxBytes == Long.MAX_VALUE;
        long largest = fitsBest ? size + Math.min((MAX_OVERSIZE - 1) * size, Math.max(cache.limit() - slack, 0)) : size;
        return cache.take(size, largest, idle, kind == MemoryKind.PINNED ? MAX_BUSY_PINNED : Integer.MAX_VALUE);
    }

    private Optional<Buffer> fromDevice(long bytes, long size) {
        synchronized (this) {
            if (bytes > maxBytes - live - cache.bytes()) {
                return Optional.empty();
            }
            live += bytes;
        }
        Optional<Buffer> fresh = Optional.empty();
        try {
            long held = sharesHost ? HOST_BYTES.addAndGet(size) : 0;
            fresh = held <= SMALL_BYTES || held <= memory.capacity() ? memory.allocate(size) : fresh;
            return fresh;
        } finally {
            HOST_BYTES.addAndGet(sharesHost && fresh.isEmpty() ? -size : 0);
            synchronized (this) {
                live -= fresh.isEmpty() ? bytes : 0;
                peak = Math.max(peak, live);
            }
        }
    }

    private RuntimeException exhausted(long bytes) {
        Accounts now = accounts();
        return outOfMemory.apply(memory.name() + " is out of memory: " + bytes + " bytes requested, " + now.live()
                + " live, " + now.cached() + " cached"
                + (sharesHost
                        ? ". Tensors may take " + memory.capacity() + " bytes beside the heap; lower -Xmx, or set "
                                + kind.prefix + "maxBytes"
                        : ""));
    }

    void free(Buffer buffer, long bytes, boolean reusable, boolean forgotten) {
        List<Buffer> evicted;
        if (bus != null) {
            bus.recycle(buffer);
        }
        synchronized (this) {
            live -= bytes;
            slack -= Math.max(buffer.bytes() - BlockCache.classSize(bytes), 0);
            leaked += forgotten ? bytes : 0;

            boolean cacheable = reusable && !exactSizes && buffer.bytes() == BlockCache.classSize(buffer.bytes());
            evicted = cacheable ? cache.put(buffer) : List.of(buffer);
        }
        discard(evicted, reusable);
    }

    private void discard(List<Buffer> buffers, boolean reusable) {
        for (int i = 0; i < buffers.size(); i++) {
            try {
                if (reusable) {
                    memory.free(buffers.get(i));
                } else {
                    memory.retire(buffers.get(i));
                }
            } finally {
                HOST_BYTES.addAndGet(sharesHost ? -buffers.get(i).bytes() : 0);
            }
        }
    }

    public void releaseCache() {
        List<Buffer> evicted;
        synchronized (this) {
            evicted = cache.trimTo(0);
        }
        discard(evicted, true);
    }

    public void setCacheLimit(long bytes) {
        List<Buffer> evicted;
        synchronized (this) {
            cacheIsSized = true;
            evicted = cache.setLimit(bytes);
        }
        discard(evicted, true);
    }

    public synchronized Accounts accounts() {
        return new Accounts(live, cache.bytes(), peak, leaked);
    }
}
