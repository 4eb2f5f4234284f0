package dev.tilework.internal.cuda.launch;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.tilework.DeviceException;
import dev.tilework.internal.backend.Backend;
import dev.tilework.internal.backend.Executable;
import dev.tilework.internal.backend.Operands;
import dev.tilework.internal.backend.Plan;
import dev.tilework.internal.backend.Verdict;
import dev.tilework.internal.cuda.driver.Context;
import dev.tilework.internal.cuda.driver.DeviceBuffer;
import dev.tilework.internal.cuda.driver.Pointers;
import dev.tilework.internal.cuda.driver.StagingRing;
import dev.tilework.internal.cuda.driver.Streams;
import dev.tilework.internal.cuda.driver.Verdicts;
import dev.tilework.internal.gpu.common.GpuTiling;
import dev.tilework.internal.gpu.concat.Rectangles;
import dev.tilework.internal.gpu.convert.ConvertTiling;
import dev.tilework.internal.gpu.convert.DenseConvert;
import dev.tilework.internal.gpu.copy.CopyTiling;
import dev.tilework.internal.gpu.copy.Runs;
import dev.tilework.internal.gpu.lookup.RowBands;
import dev.tilework.internal.gpu.ndtri.DenseNdtri;
import dev.tilework.internal.gpu.reduce.LineParts;
import dev.tilework.internal.gpu.resample.Resamplings;
import dev.tilework.internal.gpu.sheet.Sheets;
import dev.tilework.internal.number.FloatFormat;
import dev.tilework.internal.number.NdtriTables;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import jcuda.Pointer;
import jcuda.driver.CUDA_KERNEL_NODE_PARAMS;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUfunction;
import jcuda.driver.CUgraph;
import jcuda.driver.CUgraphNode;
import jcuda.driver.JCudaDriver;

/** Launches kernels. The lock of the streams guards it. */
public final class Launcher {
    private static final System.Logger LOG = System.getLogger("dev.tilework.cuda");

    private static final int NDTRI_TABLE_ENTRIES = 1 << 14;

    private final Context context;
    private final Streams streams;
    private final Kernels kernels;
    private final Verdicts verdicts;
    private final StagingRing tableRing;
    private final Map<FloatFormat, Long> ndtriTables = new ConcurrentHashMap<>();

    /** The launch struct, then the list of one pointer to it. A raw pointer is JCuda's cheapest way to pass arguments. */
    private final MemorySegment parameters = Arena.ofAuto().allocate(Parameters.WIDE_BYTES + 8, 16);

    private final Pointer parameterList = Pointers.host(parameters.address() + Parameters.WIDE_BYTES);

    /** One table serves every launch, since each upload is queued behind the kernel that read the last. */
    private DeviceBuffer table;

    /** Scratch space in which a launch's words get a run's addresses. It grows to the largest table. */
    private long[] bound = new long[Parameters.WIDE_BYTES / Long.BYTES];

    /** Throws if the driver cannot compile the kernels. */
    public Launcher(Context context, Streams streams, Verdicts verdicts) {
        this.verdicts = verdicts;
        this.context = context;
        this.streams = streams;
        kernels = new Kernels(context);
        kernels.probe();
        tableRing = new StagingRing(context, 2 << 20, event -> context.record(event, streams.kernels()));
        parameters.set(JAVA_LONG, Parameters.WIDE_BYTES, parameters.address());
    }

    public Executable prepare(List<Plan<GpuTiling>> plans) {
        Executable first = prepare(plans.getFirst());
        return plans.size() == 1 ? first : new LaunchPair(first, prepare(plans.getLast()));
    }

    public Executable prepare(Plan<GpuTiling> plan) {
        Parameters written =
                switch (plan.tiling()) {
                    case GpuTiling.Nothing _ -> null;
                    case CopyTiling copies -> CopyLaunch.of(copies);
                    case Runs runs -> RunsLaunch.of(runs);
                    case Rectangles rectangles -> RectanglesLaunch.of(rectangles);

                    case Sheets sheets -> SheetsLaunch.of(sheets, this::ndtriTable);
                    case DenseConvert dense -> DenseConvertLaunch.of(dense, this::ndtriTable);
                    case DenseNdtri ndtri -> NdtriLaunch.of(ndtri, this::ndtriTable);
                    case Resamplings resampled -> ResampleLaunch.of(resampled, this::ndtriTable);
                    case RowBands bands -> new LookupLaunch(bands, this::ndtriTable).parameters();
                    case LineParts parts -> ReduceLaunch.of(parts, this::ndtriTable);
                    case ConvertTiling converted -> ConvertLaunch.of(converted, this::ndtriTable);
                };
        return new KernelLaunch(this, plan, plan.tiling().routine(), written);
    }

    /** Whether a CUDA graph can hold the step: it is one kernel of ours, and needs no new place for a verdict at each run. */
    public static boolean replays(Executable step) {
        return step instanceof KernelLaunch launch
                && launch.parameters() != null
                && launch.parameters().faults() == null;
    }

    /** Replays such steps as a CUDA graph. */
    public Backend.Sequence sequence(List<Executable> steps) {
        return new GraphSequence(
                context,
                this,
                streams,
                steps.stream().map(KernelLaunch.class::cast).toList());
    }

    /** The result is null unless the kernel checks indices. */
    Verdict launch(KernelLaunch call, Operands operands) {
        if (call.parameters() == null) {
            context.requireUsable();
            return null;
        }
        log(call);
        Faults faults = call.parameters().faults();
        if (faults == null) {
            context.withRoom(() -> queue(call, kernels.of(call), operands));
            return null;
        }
        Verdicts.LaunchVerdict[] verdict = new Verdicts.LaunchVerdict[1];
        context.withRoom(() -> {
            CUfunction function = kernels.of(call);
            synchronized (streams) {
                verdict[0] = verdicts.take((value, where) -> faults.describe(operands, value, where));
                queue(call, function, operands.and(verdict[0].buffer()));
            }
        });
        return verdict[0];
    }

    private void queue(KernelLaunch call, CUfunction function, Operands operands) {
        synchronized (streams) {
            bind(call, operands, call.parameters().needsDeviceTable() ? sharedTable(call, operands) : 0);
            streams.beforeKernels(operands.buffers());
            Plan<GpuTiling> plan = call.plan();
            int blocks = Math.toIntExact(plan.blocks());
            context.call(
                    "cuLaunchKernel",
                    () -> JCudaDriver.cuLaunchKernel(
                            function,
                            blocks,
                            1,
                            1,
                            plan.threads(),
                            1,
                            1,
                            plan.sharedBytes(),
                            streams.kernels(),
                            parameterList,
                            null));
        }
    }

    private long sharedTable(KernelLaunch call, Operands operands) {
        MemorySegment bytes = boundTable(call, operands);
        if (table == null || table.bytes() < bytes.byteSize()) {
            DeviceBuffer larger = context.allocateTable(Math.max(2 * Long.highestOneBit(bytes.byteSize()), 256 << 10));
            if (table != null) {
                streams.free(table);
            }
            table = larger;
        }
        upload(bytes, table);
        return table.address();
    }

    private void upload(MemorySegment bytes, DeviceBuffer target) {
        for (long done = 0; done < bytes.byteSize(); done += tableRing.partBytes()) {
            MemorySegment staged = tableRing.take(Math.min(tableRing.partBytes(), bytes.byteSize() - done));
            MemorySegment.copy(bytes, done, staged, 0, staged.byteSize());
            CUdeviceptr to = Pointers.device(target.address() + done);
            context.call(
                    "cuMemcpyHtoDAsync",
                    () -> JCudaDriver.cuMemcpyHtoDAsync(
                            to, Pointers.host(staged.address()), staged.byteSize(), streams.kernels()));
        }
    }

    void log(KernelLaunch call) {
        if (LOG.isLoggable(System.Logger.Level.DEBUG)) {
            LOG.log(System.Logger.Level.DEBUG, context.name() + ": " + call.plan());
        }
    }

    private MemorySegment boundTable(KernelLaunch call, Operands operands) {
        StructWriter words = call.parameters().table();
        if (bound.length < words.size()) {
            bound = new long[words.size()];
        }
        words.bind(operands, bound, 0);
        return MemorySegment.ofArray(bound).asSlice(0, (long) Long.BYTES * words.size());
    }

    /** Adds a launch to a graph, after a node or after none. A table in device memory is the graph's own, and goes in the list. */
    CUgraphNode addNode(
            CUgraph graph, CUgraphNode after, KernelLaunch call, Operands operands, List<DeviceBuffer> tables) {
        CUDA_KERNEL_NODE_PARAMS launch = new CUDA_KERNEL_NODE_PARAMS();
        launch.func = kernels.of(call);
        synchronized (streams) {
            launch.gridDimX = Math.toIntExact(call.plan().blocks());
            launch.blockDimX = call.plan().threads();
            launch.gridDimY = 1;
            launch.gridDimZ = 1;
            launch.blockDimY = 1;
            launch.blockDimZ = 1;
            launch.sharedMemBytes = call.plan().sharedBytes();
            launch.kernelParams = parameterList;
            if (call.parameters().needsDeviceTable()) {
                tables.add(constant(boundTable(call, operands)));
            }
            bind(
                    call,
                    operands,
                    call.parameters().needsDeviceTable() ? tables.getLast().address() : 0);
            CUgraphNode node = new CUgraphNode();
            CUgraphNode[] before = after == null ? null : new CUgraphNode[] {after};
            context.call(
                    "cuGraphAddKernelNode",
                    () -> JCudaDriver.cuGraphAddKernelNode(node, graph, before, after == null ? 0 : 1, launch));
            return node;
        }
    }

    /** Writes the kernel's parameters. The table is among them if its address is 0. */
    private void bind(KernelLaunch call, Operands operands, long tableAddress) {
        StructWriter fields = call.parameters().fields();
        fields.bind(operands, bound, 0);
        int words = fields.size();
        if (call.parameters().table() != null) {
            bound[words + Structs.TABLE.external.offset() / Long.BYTES] = tableAddress;
            words += Structs.TABLE.internal.offset() / Long.BYTES;
            if (tableAddress == 0) {
                call.parameters().table().bind(operands, bound, words);
                words += call.parameters().table().size();
            }
        }
        MemorySegment.copy(bound, 0, parameters, JAVA_LONG, 0, words);
    }

    /** New device memory with these bytes, ready for work that is queued from now on. */
    private DeviceBuffer constant(MemorySegment bytes) {
        DeviceBuffer buffer = context.allocateTable(bytes.byteSize());
        try {
            upload(bytes, buffer);
            return buffer;
        } catch (DeviceException e) {
            streams.free(buffer);
            throw e;
        }
    }

    private long ndtriTable(FloatFormat format) {
        context.withRoom(() -> {
            synchronized (streams) {
                ndtriTables.computeIfAbsent(
                        format,
                        _ -> constant(MemorySegment.ofArray(NdtriTables.of(format))
                                        .asSlice(0, 2 * NDTRI_TABLE_ENTRIES))
                                .address());
            }
        });
        return ndtriTables.get(format);
    }
}
