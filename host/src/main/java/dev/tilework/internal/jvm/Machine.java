package dev.tilework.internal.jvm;

import com.sun.management.OperatingSystemMXBean;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.management.ManagementFactory;
import java.util.Optional;
import javax.management.MBeanServer;
import javax.management.MalformedObjectNameException;
import javax.management.ObjectName;

/** The memory of the machine or container. Asking for its size takes tens of milliseconds, so small programs never do. */
public final class Machine {
    /** No address space is larger. */
    private static final long UNKNOWN_BYTES = 1L << 47;

    private Machine() {}

    public static long heapLimit() {
        return Math.min(Runtime.getRuntime().maxMemory(), 1L << 40);
    }

    public static boolean canEverHold(long bytes) {
        return bytes <= heapLimit() || bytes <= (isManaged() ? Managed.BYTES + Managed.SWAP_BYTES : UNKNOWN_BYTES);
    }

    /** Whether this much beside the heap would leave under an eighth of the memory. */
    public static boolean isShort(long bytes) {
        return isManaged() && bytes + Runtime.getRuntime().totalMemory() > Managed.BYTES / 8 * 7;
    }

    /** The C library keeps what is freed, unless it is told to return it. */
    public static void trim() {
        try {
            Optional<MethodHandle> trimming = trimming();
            if (trimming.isPresent()) {
                trimming.get().invokeExact();
            }
        } catch (Throwable unsupported) {
            // The memory is free for this process all the same.
        }
    }

    static Optional<MethodHandle> trimming() {
        return isManaged() ? Optional.of(Trimming.CALL) : Optional.empty();
    }

    /** A runtime that jlink has cut down may lack the module. */
    private static boolean isManaged() {
        return ModuleLayer.boot().findModule("jdk.management").isPresent();
    }

    private static final class Managed {
        private static final OperatingSystemMXBean SYSTEM =
                ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);
        static final long BYTES = SYSTEM.getTotalMemorySize();
        static final long SWAP_BYTES = Math.max(SYSTEM.getTotalSwapSpaceSize(), 0);
    }

    private static final class Trimming {
        static final MethodHandle CALL = MethodHandles.dropReturn(MethodHandles.filterReturnValue(
                Unloading.method(ManagementFactory.class, "getPlatformMBeanServer"),
                MethodHandles.insertArguments(
                        Unloading.method(
                                MBeanServer.class,
                                "invoke",
                                ObjectName.class,
                                String.class,
                                Object[].class,
                                String[].class),
                        1,
                        commands(),
                        "systemTrimNativeHeap",
                        null,
                        null)));

        private static ObjectName commands() {
            try {
                return new ObjectName("com.sun.management:type=DiagnosticCommand");
            } catch (MalformedObjectNameException e) {
                throw new IllegalStateException(e);
            }
        }
    }
}
