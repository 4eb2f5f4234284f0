package dev.tilework.cuda;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.tilework.internal.cuda.driver.NativeLibraries;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import java.nio.file.Path;

/** The stand-in driver's controls, for a JVM that was started on it. */
@SuppressWarnings("restricted")
final class FakeDriver {
    private static final SymbolLookup LIBRARY =
            SymbolLookup.libraryLookup(Path.of(System.getProperty(NativeLibraries.DRIVER_PROPERTY)), Arena.global());
    private static final MethodHandle CALL =
            Linker.nativeLinker().downcallHandle(FunctionDescriptor.of(JAVA_LONG, JAVA_LONG));

    private FakeDriver() {}

    /** Restarts the call counts. A status other than 0 fails the next call that has not been failed at its count before. */
    static void failNextNew(int status) {
        call("fakeFailNextNew", status);
    }

    static String lastFailed() {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment name = arena.allocate(64);
            call("fakeLastFailed", name.address());
            return name.getString(0).replaceFirst("(_v2|WithFlags)$", "");
        }
    }

    /** One more call of that name finds no device memory. */
    static void lackMemory(String name) {
        try (Arena arena = Arena.ofConfined()) {
            call("fakeLackMemory", arena.allocateFrom(name).address());
        }
    }

    /** Makes compiles wait, or lets them go on, and counts those that have started. */
    static long holdCompiles(boolean hold) {
        return call("fakeHoldCompiles", hold ? 1 : 0);
    }

    static long calls(String name) {
        try (Arena arena = Arena.ofConfined()) {
            return call("fakeCalls", arena.allocateFrom(name).address());
        }
    }

    /** Allocations, streams, modules, graphs and context references that exist. */
    static long objects() {
        return call("fakeObjects", 0);
    }

    private static long call(String function, long argument) {
        try {
            return (long) CALL.invokeExact(LIBRARY.findOrThrow(function), argument);
        } catch (Throwable e) {
            throw new IllegalStateException(e);
        }
    }
}
