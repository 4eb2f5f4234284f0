package dev.tilework.internal.cuda.launch;

import dev.tilework.DeviceException;
import dev.tilework.internal.cuda.driver.Context;
import dev.tilework.internal.gpu.Geometry;
import dev.tilework.kernels.Ptx;
import java.util.HashMap;
import java.util.Map;
import jcuda.driver.CUfunction;
import jcuda.driver.CUfunction_attribute;
import jcuda.driver.CUmodule;
import jcuda.driver.JCudaDriver;

/** Loads each module when it is first needed. Its user has a lock. */
final class Kernels {
    /** The smallest module. */
    private static final String PROBE = "pad_aligned";

    private final Context context;
    private final Map<String, CUmodule> modules = new HashMap<>();
    private final Map<String, Loaded> plain = new HashMap<>();
    private final Map<String, Loaded> wide = new HashMap<>();

    private static final class Loaded {
        final CUfunction function = new CUfunction();
        int sharedLimit = Geometry.PLAIN_SHARED_BYTES;
    }

    Kernels(Context context) {
        this.context = context;
    }

    /** A driver that lacks its compiler fails here, while the CPU can still take over. */
    void probe() {
        CUmodule _ = module(PROBE, false);
    }

    CUfunction of(Launch call) {
        boolean widens = call.parameters().needsWideParameters();
        Map<String, Loaded> known = widens ? wide : plain;
        Loaded kernel = known.containsKey(call.kernel()) ? known.get(call.kernel()) : load(call, widens);
        known.putIfAbsent(call.kernel(), kernel);
        int sharedBytes = call.plan().sharedBytes();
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

    private Loaded load(Launch call, boolean widens) {
        CUmodule module = module(call.parameters().module(), widens);
        Loaded kernel = new Loaded();
        context.call(
                "cuModuleGetFunction", () -> JCudaDriver.cuModuleGetFunction(kernel.function, module, call.kernel()));
        return kernel;
    }

    /**
     * A launch copies all of a kernel's parameters, used or not, so the PTX declares 4 KiB. The table comes last in them, so the
     * same code serves with a longer declaration.
     */
    private CUmodule module(String name, boolean widens) {
        return modules.computeIfAbsent(widens ? "wide " + name : name, _ -> {
            String shipped = Ptx.of(name);
            String ptx = widens
                    ? shipped.replaceAll("(\\.entry \\w+\\(\\s*\\.param [^\\[]*\\[)\\d+", "$1" + Parameters.WIDE_BYTES)
                    : shipped;
            CUmodule module = new CUmodule();
            try {
                // The overload for a byte array adds no terminating NUL.
                context.call("cuModuleLoadData", () -> JCudaDriver.cuModuleLoadData(module, ptx));
            } catch (DeviceException e) {
                context.requireUsable();
                throw new DeviceException(
                        "the driver cannot compile Tilework's PTX (" + e.getMessage()
                                + "); check that its libnvidia-ptxjitcompiler is installed, and that CUDA_DISABLE_PTX_JIT is not set");
            }
            return module;
        });
    }
}
