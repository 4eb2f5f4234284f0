package dev.tilework.internal.jvm;

import static java.lang.Math.ceilDiv;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Allocates large blocks in huge pages. With 4 KiB pages, the first page faults cost several times as much as the op
 * that fills the block.
 */
public final class HugePages {
    private static final long HUGE_PAGE = 2 << 20;
    private static final boolean POSSIBLE =
            Arenas.NATIVE_ACCESS && System.getProperty("os.name").equals("Linux");

    private HugePages() {}

    public static boolean serve(long bytes) {
        return POSSIBLE && bytes >= 2 * HUGE_PAGE;
    }

    /** Allocates a block. The size must be one that {@link #serve} accepts. */
    public static MemorySegment allocate(long bytes, Arena arena) {
        return Libc.hugePages(bytes, arena);
    }

    /** The calls into the C library. They have their own class, so that only the first large tensor links them. */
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
