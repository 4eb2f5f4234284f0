package dev.tilework.internal.jvm;

import com.sun.management.HotSpotDiagnosticMXBean;
import com.sun.management.OperatingSystemMXBean;
import com.sun.management.VMOption;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.management.ManagementFactory;
import java.util.Optional;
import javax.management.MBeanServer;
import javax.management.MalformedObjectNameException;
import javax.management.ObjectName;

/** The memory of the machine or container. Asking for its size takes tens of milliseconds, so small programs never do. */
public final class Machine {
    /** Stands for an unknown size. No address space is larger. */
    private static final long UNKNOWN_BYTES = 1L << 47;

    /**
     * What the JVM needs for classes, compiled code and stacks. The collector's tables take a sixteenth more, which is
     * added separately.
     */
    private static final long JVM_BYTES = 64 << 20;

    private static final long USEFUL_CACHE_BYTES = 256 << 20;

    private Machine() {}

    public static long heapLimit() {
        return Math.min(Runtime.getRuntime().maxMemory(), 1L << 40);
    }

    /**
     * What tensors may take without the system ending the process: the memory, less the largest heap and the JVM's other needs.
     * A heap limit over three quarters of the memory counts as that, since such a heap could never be filled.
     */
    public static long room() {

        if (!isManaged()) {
            return UNKNOWN_BYTES;
        }
        long total = Managed.BYTES;
        return Math.max(total - Math.min(heapLimit(), total / 4 * 3) - JVM_BYTES - total / 16, total / 16);
    }

    /**
     * What the cache of free blocks may hold: an eighth of {@link #room}, or up to half in a small container, so that a
     * batch or two still fit.
     */
    public static long cacheBytes() {
        return isManaged() ? Math.min(room() / 2, Math.max(room() / 8, USEFUL_CACHE_BYTES)) : USEFUL_CACHE_BYTES;
    }

    /** Asks the C library to return freed memory to the system. Otherwise it keeps that memory. */
    public static void trim() {
        try {
            Optional<MethodHandle> trimming = trimming();
            if (trimming.isPresent()) {
                trimming.get().invokeExact();
            }
        } catch (Throwable unsupported) {
            // Trimming is optional: this process can still reuse the memory.
        }
    }

    static Optional<MethodHandle> trimming() {
        return isManaged() ? Optional.of(NativeTrim.CALL) : Optional.empty();
    }

    /** A runtime that jlink has cut down may lack the module. */
    private static boolean isManaged() {
        return ModuleLayer.boot().findModule("jdk.management").isPresent();
    }

    private static final class Managed {
        private static final OperatingSystemMXBean SYSTEM =
                ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);
        static final long BYTES =
                Math.min(SYSTEM.getTotalMemorySize() + Math.max(SYSTEM.getTotalSwapSpaceSize(), 0), declared());

        /** What {@code -XX:MaxRAM} says that the process has. */
        private static long declared() {
            try {
                VMOption option = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class)
                        .getVMOption("MaxRAM");
                return option.getOrigin() == VMOption.Origin.DEFAULT || option.getOrigin() == VMOption.Origin.ERGONOMIC
                        ? UNKNOWN_BYTES
                        : Long.parseLong(option.getValue());
            } catch (RuntimeException noSuchOption) {
                return UNKNOWN_BYTES;
            }
        }
    }

    private static final class NativeTrim {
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
