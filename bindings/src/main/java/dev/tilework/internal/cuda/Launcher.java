package dev.tilework.internal.cuda;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.tilework.DeviceException;
import dev.tilework.internal.backend.Operands;
import dev.tilework.internal.number.FloatFormat;
import dev.tilework.internal.number.NdtriTables;
import dev.tilework.internal.plan.Plan;
import dev.tilework.kernels.Ptx;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import jcuda.Pointer;
import jcuda.driver.CUfunction;
import jcuda.driver.CUmodule;
import jcuda.driver.CUstream;
import jcuda.driver.JCudaDriver;

/** Launches kernels, and loads each module when it is first needed. */
final class Launcher {
    private static final int PARAMETER_BYTES = 4096;
    private static final int NDTRI_TABLE_ENTRIES = 1 << 14;

    private final Context context;
    private final CUstream stream;
    private final StagingRing tableRing;
    private final Map<String, CUmodule> modules = new HashMap<>();
    private final Map<String, CUfunction> functions = new HashMap<>();
    private final Map<FloatFormat, Long> ndtriTables = new EnumMap<>(FloatFormat.class);

    /** The launch struct, then the list of one pointer to it. A raw pointer is JCuda's cheapest way to pass arguments. */
    private final MemorySegment parameters = Arena.ofAuto().allocate(PARAMETER_BYTES + 8, 16);

    private final Pointer parameterList = Pointers.host(parameters.address() + PARAMETER_BYTES);

    /** One table serves every launch, since each upload is queued behind the kernel that read the last. */
    private DeviceBuffer table;

    Launcher(Context context, CUstream stream) {
        this.context = context;
        this.stream = stream;
        tableRing = new StagingRing(context, stream, 16, 256 << 10);
        parameters.set(JAVA_LONG, PARAMETER_BYTES, parameters.address());
    }

    List<KernelCall> calls(Plan plan, Operands operands) {
        return KernelCalls.of(plan, operands, this::ndtriTable);
    }

    synchronized void launch(KernelCall call) {
        long address = 0;
        if (call.needsDeviceTable()) {
            MemorySegment bytes = call.table().bytes();
            if (table == null || table.bytes() < bytes.byteSize()) {
                DeviceBuffer larger =
                        context.allocateTable(Math.max(2 * Long.highestOneBit(bytes.byteSize()), 256 << 10));
                if (table != null) {
                    context.free(table);
                }
                table = larger;
            }
            tableRing.upload(bytes, table.address());
            address = table.address();
        }
        launchOn(stream, call, address);
    }

    synchronized void launchOn(CUstream queue, KernelCall call, long tableAddress) {
        CUfunction function = function(call);
        call.header().copyTo(parameters, 0);
        if (call.table() != null) {
            parameters.set(JAVA_LONG, 8 * KernelCall.HEADER_WORDS, tableAddress);
            if (tableAddress == 0) {
                call.table().copyTo(parameters, 8 * (KernelCall.HEADER_WORDS + 1));
            }
        }
        Plan plan = call.plan();
        int blocks = Math.toIntExact(plan.blocks());
        context.call(
                "cuLaunchKernel",
                () -> JCudaDriver.cuLaunchKernel(
                        function, blocks, 1, 1, plan.threads(), 1, 1, plan.sharedBytes(), queue, parameterList, null));
    }

    synchronized CUfunction function(KernelCall call) {
        CUfunction known = functions.get(call.kernel());
        if (known != null) {
            return known;
        }
        CUmodule module = modules.computeIfAbsent(call.module(), this::load);
        CUfunction function = new CUfunction();
        context.call("cuModuleGetFunction", () -> JCudaDriver.cuModuleGetFunction(function, module, call.kernel()));
        functions.put(call.kernel(), function);
        return function;
    }

    private CUmodule load(String name) {
        String ptx = Ptx.of(name);
        CUmodule module = new CUmodule();
        // The overload for a byte array adds no terminating NUL.
        context.call("cuModuleLoadData", () -> JCudaDriver.cuModuleLoadData(module, ptx));
        return module;
    }

    /** New device memory with these bytes, ready for work that is queued from now on. */
    DeviceBuffer constant(MemorySegment bytes) {
        DeviceBuffer buffer = context.allocateTable(bytes.byteSize());
        try {
            tableRing.upload(bytes, buffer.address());
            return buffer;
        } catch (DeviceException e) {
            context.free(buffer);
            throw e;
        }
    }

    private synchronized Long ndtriTable(FloatFormat format) {
        return ndtriTables.computeIfAbsent(
                format,
                _ -> constant(MemorySegment.ofArray(NdtriTables.of(format)).asSlice(0, 2 * NDTRI_TABLE_ENTRIES))
                        .address());
    }
}
