package dev.tilework.internal.cpu;

import static java.lang.Math.ceilDiv;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.tilework.internal.backend.Buffer;
import dev.tilework.internal.backend.HostBuffer;
import dev.tilework.internal.jvm.Arenas;
import dev.tilework.internal.jvm.Machine;
import dev.tilework.internal.jvm.Unloading;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/** Fresh off-heap memory. All of it is an arena's, so a stale segment throws and never reads freed memory. */
final class HostMemory {
    private static final long HUGE_PAGE = 2 << 20;
    private static final boolean HUGE_PAGES =
            Arenas.NATIVE_ACCESS && System.getProperty("os.name").equals("Linux");

    /** The first trim starts the JVM's management server, which is not worth it for less. */
    private static final long MIN_TRIMMED_BYTES = 4 << 20;

    private final Slabs slabs = new Slabs();
    private final AtomicLong untrimmed = new AtomicLong();

    Optional<Buffer> allocate(long bytes) {
        Arena arena = null;
        try {
            if (bytes <= Slabs.MAX_BLOCK_BYTES) {
                return Optional.of(slabs.take((int) bytes));
            }
            boolean huge = HUGE_PAGES && bytes >= 2 * HUGE_PAGE;
            arena = huge ? Arena.ofShared() : Arenas.open();
            return Optional.of(new HostBuffer(huge ? Libc.hugePages(bytes, arena) : arena.allocate(bytes, 64), arena));
        } catch (OutOfMemoryError noRoom) {
            if (arena != null) {
                Arenas.close(arena);
            }
            return Optional.empty();
        }
    }

    void free(HostBuffer buffer, boolean reusable) {
        untrimmed.addAndGet(buffer.bytes());
        if (buffer.sharesArena()) {
            slabs.give(buffer, reusable);
        } else {
            Arenas.close(buffer.arena());
        }
    }

    void trim() {
        if (untrimmed.get() >= MIN_TRIMMED_BYTES) {
            untrimmed.set(0);
            Machine.trim();
        }
    }

    /** First touching 4 KiB pages costs several times the op that fills them. This is loaded by the first large tensor. */
    @SuppressWarnings("restricted")
    private static final class Libc {
        private static final int MADV_HUGEPAGE = 14;
        private static final long PAGE = 4096;
        private static final AtomicInteger ALLOCATIONS = new AtomicInteger();

        // One descriptor for all three, since linking each new one takes milliseconds. Surplus arguments are harmless.
        private static final MethodHandle CALL =
                Linker.nativeLinker().downcallHandle(FunctionDescriptor.of(JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG));

        static MemorySegment hugePages(long bytes, Arena arena) {
            // Tensors that all start on a huge page would meet in the same cache sets when they are read side by side.
            long stagger = Math.floorMod(ALLOCATIONS.getAndIncrement(), 64) * (1024L + 64);
            long size = ceilDiv(stagger + bytes, PAGE) * PAGE;
            long address = call("memalign", HUGE_PAGE, size, 0);
            if (address == 0) {
                throw new OutOfMemoryError();
            }
            // A kernel without huge pages refuses the advice, and the memory works all the same.
            call("madvise", address, size, MADV_HUGEPAGE);
            if (Unloading.POSSIBLE) {
                // The arena's action is our code, so the loader cannot go while any segment of this memory is in use.
                Unloading.owe(
                        address,
                        MethodHandles.dropReturn(
                                MethodHandles.insertArguments(CALL, 0, symbol("free"), address, 0L, 0L)));
            }
            return MemorySegment.ofAddress(address + stagger).reinterpret(bytes, arena, _ -> {
                Unloading.settle(address);
                call("free", address, 0, 0);
            });
        }

        private static MemorySegment symbol(String function) {
            return Linker.nativeLinker().defaultLookup().findOrThrow(function);
        }

        private static long call(String function, long first, long second, long third) {
            try {
                return (long) CALL.invokeExact(symbol(function), first, second, third);
            } catch (Throwable e) {
                throw new IllegalStateException(function + " failed", e);
            }
        }
    }
}
