package dev.tilework.internal.cuda.launch;

import dev.tilework.DeviceException;
import dev.tilework.DeviceLostException;
import dev.tilework.OutOfDeviceMemoryException;
import dev.tilework.internal.cuda.driver.Context;
import dev.tilework.internal.cuda.driver.Pointers;
import dev.tilework.internal.gpu.common.Geometry;
import dev.tilework.kernels.Ptx;
import java.lang.foreign.Arena;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import jcuda.Pointer;
import jcuda.driver.CUfunction;
import jcuda.driver.CUfunction_attribute;
import jcuda.driver.CUmodule;
import jcuda.driver.JCudaDriver;

/** Loads each module when it is first needed. Compiling one takes seconds, and only threads that need it wait. */
final class Kernels {
    /** The smallest module. */
    private static final String PROBE = "simt_runs";

    private final Context context;
    private final Map<String, LazyModule> plain = new ConcurrentHashMap<>();
    private final Map<String, LazyModule> wide = new ConcurrentHashMap<>();

    Kernels(Context context) {
        this.context = context;
    }

    /** A driver that lacks its compiler fails here, while the CPU can still take over. */
    void probe() {
        CUfunction _ =
                plain.computeIfAbsent(PROBE, _ -> new LazyModule(PROBE, false)).function(PROBE, 0);
    }

    CUfunction of(KernelLaunch call) {
        boolean widens = call.parameters().needsWideParameters();
        Map<String, LazyModule> known = widens ? wide : plain;
        String name = call.parameters().module();
        LazyModule code = known.get(name);
        return (code != null ? code : known.computeIfAbsent(name, _ -> new LazyModule(name, widens)))
                .function(call.kernel(), call.plan().sharedBytes());
    }

    private static final class Loaded {
        final CUfunction function = new CUfunction();
        int sharedLimit = Geometry.PLAIN_SHARED_BYTES;
    }

    /** One module, with its own lock. */
    private final class LazyModule {
        private final String name;
        private final boolean widens;
        private final Map<String, Loaded> kernels = new HashMap<>();
        private CUmodule module;

        LazyModule(String name, boolean widens) {
            this.name = name;
            this.widens = widens;
        }

        synchronized CUfunction function(String kernelName, int sharedBytes) {
            module = module == null ? compile() : module;
            Loaded kernel = kernels.containsKey(kernelName) ? kernels.get(kernelName) : load(kernelName);
            if (sharedBytes > kernel.sharedLimit) {
                context.call(
                        "cuFuncSetAttribute",
                        () -> JCudaDriver.cuFuncSetAttribute(
                                kernel.function,
                                CUfunction_attribute.CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                sharedBytes));
                kernel.sharedLimit = sharedBytes;
            }
            return kernel.function;
        }

        private Loaded load(String kernelName) {
            Loaded kernel = new Loaded();
            context.call(
                    "cuModuleGetFunction", () -> JCudaDriver.cuModuleGetFunction(kernel.function, module, kernelName));
            kernels.put(kernelName, kernel);
            return kernel;
        }

        /**
         * A launch copies all of a kernel's parameters, used or not, so the PTX declares 4 KiB. The table comes last in them, so the
         * same code serves with a longer declaration.
         */
        private CUmodule compile() {
            String shipped = Ptx.of(name);
            String ptx = widens
                    ? shipped.replaceAll("(\\.entry \\w+\\(\\s*\\.param [^\\[]*\\[)\\d+", "$1" + Parameters.WIDE_BYTES)
                    : shipped;
            CUmodule compiled = new CUmodule();
            // JCuda would pin a Java array for the whole compile, which stops some collectors.
            try (Arena arena = Arena.ofConfined()) {
                Pointer text = Pointers.host(arena.allocateFrom(ptx).address());
                context.call(
                        "cuModuleLoadDataEx",
                        () -> JCudaDriver.cuModuleLoadDataEx(compiled, text, 0, new int[0], text));
            } catch (OutOfDeviceMemoryException | DeviceLostException e) {
                throw e;
            } catch (DeviceException e) {
                throw new DeviceException(
                        "the driver cannot compile Tilework's PTX (" + e.getMessage()
                                + "); check that its libnvidia-ptxjitcompiler is installed, and that CUDA_DISABLE_PTX_JIT is not set");
            }
            return compiled;
        }
    }
}
