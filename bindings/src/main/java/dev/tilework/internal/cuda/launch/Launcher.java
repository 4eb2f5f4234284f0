package dev.tilework.internal.cuda.launch;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.tilework.DeviceException;
import dev.tilework.internal.backend.Backend;
import dev.tilework.internal.backend.Executable;
import dev.tilework.internal.backend.Operands;
import dev.tilework.internal.backend.Plan;
import dev.tilework.internal.cuda.driver.Context;
import dev.tilework.internal.cuda.driver.DeviceBuffer;
import dev.tilework.internal.cuda.driver.Pointers;
import dev.tilework.internal.cuda.driver.StagingRing;
import dev.tilework.internal.gpu.Geometry;
import dev.tilework.internal.gpu.GpuTiling;
import dev.tilework.internal.gpu.Rectangles;
import dev.tilework.internal.number.FloatFormat;
import dev.tilework.internal.number.NdtriTables;
import dev.tilework.kernels.Ptx;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import jcuda.Pointer;
import jcuda.driver.CUfunction;
import jcuda.driver.CUfunction_attribute;
import jcuda.driver.CUmodule;
import jcuda.driver.CUstream;
import jcuda.driver.JCudaDriver;

/** Launches kernels, and loads each module when it is first needed. */
public final class Launcher {
    private static final System.Logger LOG = System.getLogger("dev.tilework.cuda");
    private static final int PARAMETER_BYTES = 4096;
    private static final int NDTRI_TABLE_ENTRIES = 1 << 14;

    private final Context context;
    private final CUstream stream;
    private final StagingRing tableRing;
    private final Map<String, CUmodule> modules = new HashMap<>();
    private final Map<String, CUfunction> functions = new HashMap<>();
    /** What each kernel has been allowed of shared memory, where that is more than any may have. */
    private final Map<String, Integer> sharedLimits = new HashMap<>();

    private final Map<FloatFormat, Long> ndtriTables = new EnumMap<>(FloatFormat.class);

    /** The launch struct, then the list of one pointer to it. A raw pointer is JCuda's cheapest way to pass arguments. */
    private final MemorySegment parameters = Arena.ofAuto().allocate(PARAMETER_BYTES + 8, 16);

    private final Pointer parameterList = Pointers.host(parameters.address() + PARAMETER_BYTES);

    /** One table serves every launch, since each upload is queued behind the kernel that read the last. */
    private DeviceBuffer table;

    /** Where words get their addresses. It grows to the largest table. */
    private long[] bound = new long[PARAMETER_BYTES / Long.BYTES];

    public Launcher(Context context, CUstream stream) {
        this.context = context;
        this.stream = stream;
        tableRing = new StagingRing(context, stream, 16, 256 << 10);
        parameters.set(JAVA_LONG, PARAMETER_BYTES, parameters.address());
    }

    public Executable prepare(Plan<GpuTiling> plan) {
        Parameters written =
                switch (plan.tiling()) {
                    case GpuTiling.Nothing _ -> null;
                    case GpuTiling.Pieces pieces -> PiecesLaunch.of(pieces);
                    case GpuTiling.Runs runs -> RunsLaunch.of(runs);
                    case Rectangles rectangles -> RectanglesLaunch.of(rectangles);
                    case GpuTiling.Planes planes -> GatherRegistersLaunch.of(planes);
                    case GpuTiling.PadAligned aligned -> PadLaunch.of(aligned);
                    case GpuTiling.Sheets sheets -> SheetsLaunch.of(sheets, this::ndtriTable);
                    case GpuTiling.DenseConvert dense -> DenseConvertLaunch.of(dense, this::ndtriTable);
                    case GpuTiling.DenseNdtri ndtri -> NdtriLaunch.of(ndtri, this::ndtriTable);
                    case GpuTiling.Converted converted -> ConvertLaunch.of(converted, this::ndtriTable);
                };
        return new Launch(this, plan, plan.tiling().routine(), written);
    }

    /** Replays what {@link #prepare} gave, none of it empty, as a CUDA graph. */
    public Backend.Sequence sequence(List<Executable> steps) {
        return new GraphSequence(
                context, this, stream, steps.stream().map(Launch.class::cast).toList());
    }

    synchronized void launch(Launch call, Operands operands) {
        if (call.parameters() == null) {
            context.requireUsable();
            return;
        }
        log(call);
        long address = 0;
        if (call.parameters().needsDeviceTable()) {
            MemorySegment bytes = boundTable(call, operands);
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
        launchOn(stream, call, operands, address);
    }

    void log(Launch call) {
        if (LOG.isLoggable(System.Logger.Level.DEBUG)) {
            LOG.log(System.Logger.Level.DEBUG, context.name() + ": " + call.plan());
        }
    }

    private MemorySegment boundTable(Launch call, Operands operands) {
        Words words = call.parameters().table();
        if (bound.length < words.size()) {
            bound = new long[words.size()];
        }
        words.bind(operands, bound, 0);
        return MemorySegment.ofArray(bound).asSlice(0, (long) Long.BYTES * words.size());
    }

    /** A launch's table in device memory of its own, for a graph to keep. */
    synchronized DeviceBuffer keptTable(Launch call, Operands operands) {
        return constant(boundTable(call, operands));
    }

    synchronized void launchOn(CUstream queue, Launch call, Operands operands, long tableAddress) {
        CUfunction function = function(call);
        Words fields = call.parameters().fields();
        fields.bind(operands, bound, 0);
        int words = fields.size();
        if (call.parameters().table() != null) {
            bound[words + Struct.TABLE_EXTERNAL.offset() / Long.BYTES] = tableAddress;
            words += Struct.TABLE_INTERNAL.offset() / Long.BYTES;
            if (tableAddress == 0) {
                call.parameters().table().bind(operands, bound, words);
                words += call.parameters().table().size();
            }
        }
        MemorySegment.copy(bound, 0, parameters, JAVA_LONG, 0, words);
        Plan<GpuTiling> plan = call.plan();
        int blocks = Math.toIntExact(plan.blocks());
        if (plan.sharedBytes() > Geometry.PLAIN_SHARED_BYTES
                && plan.sharedBytes() > sharedLimits.getOrDefault(call.kernel(), 0)) {
            context.call(
                    "cuFuncSetAttribute",
                    () -> JCudaDriver.cuFuncSetAttribute(
                            function,
                            CUfunction_attribute.CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                            plan.sharedBytes()));
            sharedLimits.put(call.kernel(), plan.sharedBytes());
        }
        context.call(
                "cuLaunchKernel",
                () -> JCudaDriver.cuLaunchKernel(
                        function, blocks, 1, 1, plan.threads(), 1, 1, plan.sharedBytes(), queue, parameterList, null));
    }

    private CUfunction function(Launch call) {
        CUfunction known = functions.get(call.kernel());
        if (known != null) {
            return known;
        }
        CUmodule module = modules.computeIfAbsent(call.parameters().module(), this::load);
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
    private DeviceBuffer constant(MemorySegment bytes) {
        DeviceBuffer buffer = context.allocateTable(bytes.byteSize());
        try {
            tableRing.upload(bytes, buffer.address());
            return buffer;
        } catch (DeviceException e) {
            context.free(buffer);
            throw e;
        }
    }

    private synchronized long ndtriTable(FloatFormat format) {
        return ndtriTables.computeIfAbsent(
                format,
                _ -> constant(MemorySegment.ofArray(NdtriTables.of(format)).asSlice(0, 2 * NDTRI_TABLE_ENTRIES))
                        .address());
    }
}
