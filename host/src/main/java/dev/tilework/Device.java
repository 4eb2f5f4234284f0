package dev.tilework;

import dev.tilework.internal.backend.Backend;
import dev.tilework.internal.backend.CudaProvider;
import dev.tilework.internal.bridge.Internals;
import dev.tilework.internal.cpu.CpuBackend;
import dev.tilework.internal.cpu.CpuPolicy;
import dev.tilework.internal.layout.Arguments;
import dev.tilework.internal.runtime.Allocator;
import dev.tilework.internal.runtime.Engine;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.ServiceLoader;

/** The CPU or one GPU. There is one instance for each, and any thread may use it. */
public final class Device {
    private static final String VARIABLE = "TILEWORK_DEVICE";
    private static final Map<Integer, Device> GPUS = new HashMap<>();
    private static volatile Device cpu;
    private static CudaProvider provider;
    private static Choice best;

    static {
        Internals.install(new ApiAccess());
    }

    final Engine engine;

    private record Choice(Device device, String reason) {}

    private Device(Backend backend) {
        engine = new Engine(backend, OutOfDeviceMemoryException::new);
    }

    /** The Java backend, which is always there. */
    public static Device cpu() {
        if (cpu == null) {
            // CUDA starts under another lock, so a slow start does not block this.
            synchronized (Device.class) {
                if (cpu == null) {
                    cpu = new Device(new CpuBackend());
                }
            }
        }
        return cpu;
    }

    /**
     * A GPU by its CUDA number. This never falls back.
     *
     * @throws DeviceException with a one-line reason, if it cannot be used
     */
    public static Device cuda(int ordinal) {
        if (ordinal < 0) {
            throw new IllegalArgumentException("cuda: the device number is " + ordinal + "; they start at 0");
        }
        synchronized (GPUS) {
            return GPUS.computeIfAbsent(ordinal, _ -> new Device(provider().open(ordinal)));
        }
    }

    /** How many GPUs the driver shows; 0 where CUDA cannot be used at all. */
    public static int cudaCount() {
        synchronized (GPUS) {
            try {
                return provider().deviceCount();
            } catch (DeviceException unavailable) {
                return 0;
            }
        }
    }

    private static CudaProvider provider() {
        if (provider == null) {
            provider = ServiceLoader.load(CudaProvider.class, Device.class.getClassLoader())
                    .findFirst()
                    .orElseThrow(() ->
                            new DeviceException("CUDA is unavailable: tilework-bindings is not on the class path"));
        }
        return provider;
    }

    /** The first GPU that works, else the CPU. The environment variable {@code TILEWORK_DEVICE} overrides that. */
    public static Device best() {
        return choice().device();
    }

    /** Why {@link #best} is what it is, in one line. */
    public static String whyBest() {
        return choice().reason();
    }

    private static Choice choice() {
        synchronized (GPUS) {
            if (best == null) {
                String name = System.getenv().getOrDefault(VARIABLE, "").strip();
                best = name.isEmpty() || name.equalsIgnoreCase("auto")
                        ? automatic()
                        : new Choice(parse(VARIABLE, name), VARIABLE + " is " + name);
            }
            return best;
        }
    }

    private static Choice automatic() {
        String firstFailure = null;
        for (int ordinal = 0; ordinal == 0 || ordinal < cudaCount(); ordinal++) {
            try {
                Device gpu = cuda(ordinal);
                return new Choice(gpu, gpu + " is the first GPU that works");
            } catch (DeviceException unavailable) {
                firstFailure = firstFailure == null ? unavailable.getMessage() : firstFailure;
            }
        }
        return new Choice(cpu(), firstFailure);
    }

    /** The device for {@code auto}, {@code cpu}, {@code cuda} or {@code cuda:N}. */
    public static Device named(String name) {
        String wanted = Arguments.given("named", "the name", name).strip();
        return wanted.equalsIgnoreCase("auto") ? best() : parse("the device", wanted);
    }

    private static Device parse(String source, String name) {
        String lower = name.toLowerCase(Locale.ROOT);
        if (lower.equals("cpu")) {
            return cpu();
        }
        if (!lower.matches("cuda(:\\d{1,9})?")) {
            throw new IllegalArgumentException(source + " is '" + name + "'; use auto, cpu, cuda or cuda:N");
        }
        return cuda(lower.equals("cuda") ? 0 : Integer.parseInt(lower.substring("cuda:".length())));
    }

    /** Sets how many threads one CPU op may use, the caller's included. The default is one for each processor. */
    public static void setCpuThreads(int threads) {
        if (threads < 1 || threads > CpuBackend.MAX_THREADS) {
            throw new IllegalArgumentException(
                    "setCpuThreads: the count is " + threads + "; use 1 to " + CpuBackend.MAX_THREADS);
        }
        cpuBackend().setPolicy(CpuPolicy.forThreads(threads));
    }

    /** How many threads one CPU op may use. */
    public static int cpuThreads() {
        return cpuBackend().policy().threads();
    }

    private static CpuBackend cpuBackend() {
        return (CpuBackend) cpu().engine.backend();
    }

    /** Whether this is a GPU. */
    public boolean isCuda() {
        return engine.backend().isCuda();
    }

    /** The hardware and how it is used, in one line for people. */
    public String description() {
        return engine.backend().description();
    }

    /** Waits for all work on this device. CPU ops are complete when they return. */
    public void synchronize() {
        engine.backend().synchronize();
    }

    /** The device's memory accounts. */
    public MemoryStats memory() {
        return statsOf(engine.allocator().accounts());
    }

    /** The accounts of the host memory that is {@linkplain Tensor#pinned pinned} for this GPU; zeros for the CPU. */
    public MemoryStats pinnedMemory() {
        return statsOf(engine.pinnedAccounts());
    }

    private static MemoryStats statsOf(Allocator.Accounts now) {
        return new MemoryStats(now.live(), now.cached(), now.peak(), now.leaked());
    }

    /** Bounds the freed memory that is kept for reuse. */
    public void setCacheLimit(long bytes) {
        if (bytes < 0) {
            throw new IllegalArgumentException("setCacheLimit: the limit is " + bytes + "; use 0 or more");
        }
        engine.allocator().setCacheLimit(bytes);
    }

    /** Returns all cached memory to the system, and for a GPU its cached pinned memory too. */
    public void releaseCache() {
        engine.releaseCache();
    }

    /** {@code cpu} or {@code cuda:N}, which {@link #named} reads back. */
    @Override
    public String toString() {
        return engine.backend().name();
    }
}
