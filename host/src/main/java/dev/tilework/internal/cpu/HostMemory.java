package dev.tilework.internal.cpu;

import static java.lang.Math.ceilDiv;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.tilework.internal.backend.Buffer;
import dev.tilework.internal.backend.HostBuffer;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;

/** Fresh off-heap memory. Each buffer has its own arena, so a stale segment throws and never reads freed memory. */
final class HostMemory {
    private static final long HUGE_PAGE = 2 << 20;
    private static final boolean HUGE_PAGES =
            HostBuffer.NATIVE_ACCESS && System.getProperty("os.name").equals("Linux");

    private HostMemory() {}

    static Optional<Buffer> allocate(long bytes) {
        Arena arena = Arena.ofShared();
        try {
            MemorySegment memory =
                    HUGE_PAGES && bytes >= 2 * HUGE_PAGE ? Libc.hugePages(bytes, arena) : arena.allocate(bytes, 64);
            return Optional.of(new HostBuffer(memory, arena));
        } catch (OutOfMemoryError noRoom) {
            return Optional.empty();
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
            return MemorySegment.ofAddress(address + stagger)
                    .reinterpret(bytes, arena, _ -> call("free", address, 0, 0));
        }

        private static long call(String function, long first, long second, long third) {
            MemorySegment symbol = Linker.nativeLinker().defaultLookup().findOrThrow(function);
            try {
                return (long) CALL.invokeExact(symbol, first, second, third);
            } catch (Throwable e) {
                throw new IllegalStateException(function + " failed", e);
            }
        }
    }
}
