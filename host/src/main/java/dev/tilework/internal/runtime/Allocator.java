package dev.tilework.internal.runtime;

import dev.tilework.internal.backend.Buffer;
import dev.tilework.internal.backend.Bus;
import dev.tilework.internal.backend.Memory;
import dev.tilework.internal.backend.Settings;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.function.Predicate;

/** A device's caching allocator, with its accounts. A device runs work in order, so a freed buffer is reusable at once. */
public final class Allocator {
    /** Waits for the collector add up to about half a second. */
    private static final int LONGEST_WAIT_MILLIS = 256;

    /** A larger cached block serves a request of this size or more, up to {@link #MAX_OVERSIZE} times its size. */
    private static final long MIN_BEST_FIT_BYTES = 1 << 20;

    private static final int MAX_OVERSIZE = 16;

    /** Pinned memory is scarce, so a size that has this many busy blocks waits for the oldest and gets no more. */
    private static final int MAX_BUSY_PINNED = 2;

    /** Unless memory runs out, the collector is called at most once for this much growth, or for the default cache's size. */
    private static final long MIN_GROWTH_BYTES = 32 << 20;

    /** Each has its own settings. */
    enum Kind {
        HOST("tilework.cpu."),
        DEVICE("tilework.cuda."),
        PINNED("tilework.pinned.");

        private final String prefix;

        Kind(String prefix) {
            this.prefix = prefix;
        }
    }

    private final Memory memory;
    private final Kind kind;

    /** Null unless the memory is a GPU's. */
    private final Bus bus;

    private final Function<String, RuntimeException> outOfMemory;
    private final BlockCache cache;
    private final boolean exactSizes;
    private final long maxBytes;
    private final boolean mayCollect;
    private final long growth;
    private final Leaks leaks;
    private long watermark;

    /** Whether the collector has found a leak since it was last called. */
    private boolean leaking;

    private long live;
    private long peak;
    private long leaked;

    /** What live blocks have beyond the size class that they were taken for. */
    private long slack;

    /** Bytes that tensors hold, that the cache holds, the most that were live, and that the collector had to free. */
    public record Accounts(long live, long cached, long peak, long leaked) {}

    Allocator(Memory memory, Kind kind, Bus bus, Function<String, RuntimeException> outOfMemory) {
        this.memory = memory;
        this.outOfMemory = outOfMemory;
        this.kind = kind;
        this.bus = bus;
        String prefix = kind.prefix;
        exactSizes = Boolean.getBoolean(prefix + "exactSizes");
        maxBytes = Settings.number(prefix + "maxBytes", Long.MAX_VALUE, 0);
        mayCollect = Settings.choice("tilework.explicitGc", "true", "false").equals("true");
        growth = Math.max(memory.defaultCacheBytes(), MIN_GROWTH_BYTES);
        watermark = growth;
        leaks = new Leaks(memory.name());
        cache = new BlockCache(Settings.number(prefix + "cacheBytes", memory.defaultCacheBytes(), 0));
    }

    /** False for a size that would be refused even with nothing else held. */
    public boolean canEverHold(long bytes) {
        return bytes <= maxBytes && memory.canEverHold(bytes);
    }

    Leaks leaks() {
        return leaks;
    }

    /** {@code idle} tells which cached blocks are worth taking, or is null if all are. */
    Buffer allocate(long bytes, Predicate<Buffer> idle) {
        long size = exactSizes ? Math.max(bytes, 1) : BlockCache.classSize(bytes);
        long held;
        synchronized (this) {
            Buffer cached = exactSizes ? null : fromCache(size, idle);
            if (cached != null) {
                slack += cached.bytes() - size;
                live += bytes;
                peak = Math.max(peak, live);
                return cached;
            }
            held = live > watermark ? live + cache.bytes() : 0;
        }
        if (!canEverHold(bytes)) {
            throw exhausted(bytes);
        }
        if (held > 0) {
            relieve(memory.isShort(held + bytes));
        }
        Optional<Buffer> fresh = fromDevice(bytes, size);
        return fresh.isPresent() ? fresh.get() : afterMakingRoom(bytes);
    }

    private Buffer afterMakingRoom(long bytes) {
        for (int wait = 0; wait <= LONGEST_WAIT_MILLIS; wait = Math.max(2 * wait, 1)) {
            if (wait == 1) {
                if (!mayCollect || accounts().live() == 0) {
                    break;
                }
                System.gc();
            }
            pause(wait);
            releaseCache();
            // Rounding up must not be what fails.
            Optional<Buffer> fresh = fromDevice(bytes, Math.max(bytes, 1));
            if (fresh.isPresent()) {
                return fresh.get();
            }
        }
        throw exhausted(bytes);
    }

    /** An interrupt stays set, and does not shorten the wait: that would report a shortage that is about to end. */
    private static void pause(int millis) {
        long end = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(millis);
        boolean interrupted = false;
        while (end - System.nanoTime() > 0) {
            interrupted |= Thread.interrupted();
            LockSupport.parkNanos(end - System.nanoTime());
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    /** Freeing a GPU's memory can stall it, so there the best fit serves, as long as all that is wasted stays within the cache's limit. */
    private Buffer fromCache(long size, Predicate<Buffer> idle) {
        boolean fitsBest = kind == Kind.DEVICE && size >= MIN_BEST_FIT_BYTES && maxBytes == Long.MAX_VALUE;
        long largest = fitsBest ? size + Math.min((MAX_OVERSIZE - 1) * size, Math.max(cache.limit() - slack, 0)) : size;
        return cache.take(size, largest, idle, kind == Kind.PINNED ? MAX_BUSY_PINNED : Integer.MAX_VALUE);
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
            fresh = memory.allocate(size);
            return fresh;
        } finally {
            synchronized (this) {
                live -= fresh.isEmpty() ? bytes : 0;
                peak = Math.max(peak, live);
            }
        }
    }

    /**
     * Tensors are small on the heap, so an idle heap would never collect forgotten ones. A collection stops the whole program, so
     * one is forced only if the program is known to leak or is about to run out.
     */
    private void relieve(boolean isShort) {
        if (isShort) {
            releaseCache();
        }
        synchronized (this) {
            if (!mayCollect || !(leaking || isShort) || live <= watermark) {
                return;
            }
            leaking = false;
            watermark = live + growth;
        }
        System.gc();
        long before;
        do {
            before = accounts().leaked();
            pause(10);
        } while (accounts().leaked() != before);
        synchronized (this) {
            watermark = live + growth;
        }
    }

    private RuntimeException exhausted(long bytes) {
        Accounts now = accounts();
        return outOfMemory.apply(memory.name() + " is out of memory: " + bytes + " bytes requested, " + now.live()
                + " live, " + now.cached() + " cached");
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
            leaking |= forgotten;
            boolean cacheable = reusable && !exactSizes && buffer.bytes() == BlockCache.classSize(buffer.bytes());
            evicted = cacheable ? cache.put(buffer) : List.of(buffer);
        }
        if (!reusable) {
            memory.retire(buffer);
        } else if (!evicted.isEmpty()) {
            evicted.forEach(memory::free);
        }
    }

    public void releaseCache() {
        List<Buffer> evicted;
        synchronized (this) {
            evicted = cache.trimTo(0);
        }
        evicted.forEach(memory::free);
    }

    public void setCacheLimit(long bytes) {
        List<Buffer> evicted;
        synchronized (this) {
            evicted = cache.setLimit(bytes);
        }
        evicted.forEach(memory::free);
    }

    public synchronized Accounts accounts() {
        return new Accounts(live, cache.bytes(), peak, leaked);
    }
}
