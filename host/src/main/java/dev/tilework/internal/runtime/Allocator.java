package dev.tilework.internal.runtime;

import dev.tilework.internal.backend.Backend;
import dev.tilework.internal.backend.Buffer;
import dev.tilework.internal.backend.Settings;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;

/** A device's caching allocator, with its accounts. A device runs work in order, so a freed buffer is reusable at once. */
public final class Allocator {
    /** Waits for the collector add up to about half a second. */
    private static final int LONGEST_WAIT_MILLIS = 256;

    private final Backend backend;
    private final Function<String, RuntimeException> outOfMemory;
    private final BlockCache cache;
    private final boolean exactSizes;
    private final long maxBytes;
    private final long firstWatermark;
    private long watermark;
    private long live;
    private long peak;
    private long leaked;

    /** Bytes that tensors hold, that the cache holds, the most that were live, and that the collector had to free. */
    public record Accounts(long live, long cached, long peak, long leaked) {}

    Allocator(Backend backend, Function<String, RuntimeException> outOfMemory) {
        this.backend = backend;
        this.outOfMemory = outOfMemory;
        String prefix = backend.isCuda() ? "tilework.cuda." : "tilework.cpu.";
        exactSizes = Boolean.getBoolean(prefix + "exactSizes");
        maxBytes = Settings.number(prefix + "maxBytes", Long.MAX_VALUE, 0);
        firstWatermark = Math.max(backend.capacity() / 8, 256 << 20);
        watermark = firstWatermark;
        cache = new BlockCache(Settings.number(prefix + "cacheBytes", firstWatermark, 0));
    }

    Buffer allocate(long bytes) {
        long size = exactSizes ? Math.max(bytes, 1) : BlockCache.classSize(bytes);
        boolean grew;
        synchronized (this) {
            Buffer cached = exactSizes ? null : cache.take(size);
            if (cached != null) {
                live += bytes;
                peak = Math.max(peak, live);
                return cached;
            }
            grew = live > watermark;
            watermark = grew ? 2 * live : watermark;
        }
        if (grew) {
            collectForgotten();
        }
        Optional<Buffer> fresh = fromDevice(bytes, size);
        for (int wait = 0; fresh.isEmpty() && wait <= LONGEST_WAIT_MILLIS; wait = Math.max(2 * wait, 1)) {
            if (wait == 1) {
                System.gc();
            }
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(wait));
            releaseCache();
            // Rounding up must not be what fails.
            fresh = fromDevice(bytes, Math.max(bytes, 1));
        }
        return fresh.orElseThrow(() -> exhausted(bytes));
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
            fresh = backend.allocate(size);
            return fresh;
        } finally {
            synchronized (this) {
                live -= fresh.isEmpty() ? bytes : 0;
                peak = Math.max(peak, live);
            }
        }
    }

    /** Tensors are small on the heap, so an idle heap would never collect forgotten ones. */
    private void collectForgotten() {
        System.gc();
        long before;
        do {
            before = accounts().leaked();
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(10));
        } while (accounts().leaked() != before);
        synchronized (this) {
            watermark = Math.max(firstWatermark, 2 * live);
        }
    }

    private RuntimeException exhausted(long bytes) {
        Accounts now = accounts();
        return outOfMemory.apply(backend.name() + " is out of memory: " + bytes + " bytes requested, " + now.live()
                + " live, " + now.cached() + " cached");
    }

    void free(Buffer buffer, long bytes, boolean reusable, boolean forgotten) {
        List<Buffer> evicted;
        synchronized (this) {
            live -= bytes;
            leaked += forgotten ? bytes : 0;
            boolean cacheable = reusable && !exactSizes && buffer.bytes() == BlockCache.classSize(bytes);
            evicted = cacheable ? cache.put(buffer) : List.of(buffer);
        }
        if (!evicted.isEmpty()) {
            evicted.forEach(backend::free);
        }
    }

    public void releaseCache() {
        List<Buffer> evicted;
        synchronized (this) {
            evicted = cache.trimTo(0);
        }
        evicted.forEach(backend::free);
    }

    public void setCacheLimit(long bytes) {
        List<Buffer> evicted;
        synchronized (this) {
            evicted = cache.setLimit(bytes);
        }
        evicted.forEach(backend::free);
    }

    public synchronized Accounts accounts() {
        return new Accounts(live, cache.bytes(), peak, leaked);
    }
}
