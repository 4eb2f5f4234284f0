package dev.tilework.internal.inspect;

import dev.tilework.DType;
import dev.tilework.Device;
import dev.tilework.Padding;
import dev.tilework.internal.ascend.AscendPlanner;
import dev.tilework.internal.backend.Plan;
import dev.tilework.internal.bridge.Internals;
import dev.tilework.internal.cpu.CpuPlanner;
import dev.tilework.internal.cpu.CpuPolicy;
import dev.tilework.internal.gpu.GpuBackend;
import dev.tilework.internal.gpu.GpuPlanner;
import dev.tilework.internal.gpu.common.GpuPolicy;
import dev.tilework.internal.layout.Layout;
import dev.tilework.internal.layout.Shapes;
import dev.tilework.internal.layout.Spec;
import dev.tilework.internal.move.Move;
import dev.tilework.internal.move.PaddedBox;
import dev.tilework.internal.move.RunArguments;
import dev.tilework.internal.move.View;
import dev.tilework.internal.number.ElementType;
import dev.tilework.internal.op.Elementwise;
import dev.tilework.internal.op.Join;
import dev.tilework.internal.op.Pad;
import dev.tilework.internal.op.Transform;
import dev.tilework.internal.runtime.Engine;
import java.util.ArrayList;
import java.util.List;

/**
 * What the command line and the benchmark need beyond the API: plans made with no device, and the plans that a device
 * runs.
 */
public final class Inspector {
    public enum Op {
        CONCAT,
        STACK,
        PAD,
        NDTRI
    }

    /** An input of this shape, which is the leading corner of a dense tensor of the stored shape. */
    public record StoredShape(long[] shape, long[] stored) {}

    /** A device to plan for. */
    public sealed interface Target {
        record Ascend(int cores) implements Target {}

        record Cpu(int threads) implements Target {}

        /** The capability is major * 10 + minor. */
        record Gpu(int capability, int multiprocessors) implements Target {}
    }

    /** What a plan chose. {@code routine} is the kernel or loop. */
    public record PlanSummary(
            String template, String routine, long blocks, int threads, int sharedBytes, String tiling, String reason) {
        private PlanSummary(Plan<?> plan) {
            this(plan, plan.tiling().routine());
        }

        private PlanSummary(Plan<?> plan, String routine) {
            this(
                    plan.template().toString(),
                    routine,
                    plan.blocks(),
                    plan.threads(),
                    plan.sharedBytes(),
                    plan.tiling().toString(),
                    plan.reason());
        }
    }

    /** A plan in full. {@code rowBytes} is the width of the output's rows, or 0 if the plan sees none */
    public record Report(PlanSummary choice, int key, long outputBytes, long rowBytes, Plan<?> plan) {
        /** CANN has keys only for its concat templates. */
        public boolean keyIsCanns() {
            return key < AscendPlanner.OWN_KEYS;
        }
    }

    /** The CUDA thresholds that the benchmark sweeps; 0 keeps the usual value. */
    public record Thresholds(long longRunBytes, long shareBytes, int waves) {}

    private Inspector() {}

    /** Plans an op into a dense, aligned output. Joins take the axis, and pad the padding. */
    public static Report plan(Op op, DType dtype, List<StoredShape> inputs, int axis, Padding padding, Target target) {
        ElementType type = Internals.access().type(dtype);
        inputs.forEach(input -> Shapes.count("plan", input.stored()));
        Spec[] specs = inputs.stream()
                .map(input -> Spec.checked("plan", type, input.shape(), 0))
                .toArray(Spec[]::new);
        Transform operation =
                switch (op) {
                    case CONCAT, STACK -> new Join(op == Op.STACK, specs, axis);
                    case PAD -> new Pad(specs[0], Internals.access().amounts(padding), null);
                    case NDTRI -> Elementwise.ndtri(specs[0]);
                };
        View[] views = new View[specs.length + 1];
        for (int i = 0; i < specs.length; i++) {
            views[i] = new View(
                    specs[i],
                    new Layout(
                            specs[i].shape(),
                            Layout.dense(inputs.get(i).stored()).strides(),
                            0));
        }
        views[specs.length] = View.dense(operation.results().getFirst());
        Move move = operation.work(views, new int[views.length], RunArguments.NONE);
        long rows = move.origin().rows();
        AscendPlanner ascend = new AscendPlanner(move);
        Plan<?> plan =
                switch (target) {
                    case Target.Ascend chip -> ascend.plan(chip.cores());
                    case Target.Cpu cpu -> CpuPlanner.plan(move, CpuPolicy.forThreads(cpu.threads()));
                    case Target.Gpu gpu -> GpuPlanner.plan(move, GpuPolicy.of(gpu.capability(), gpu.multiprocessors()));
                };
        long rowBytes = rows > 1
                ? move.outputBytes() / rows
                : PaddedBox.in(move)
                        .filter(padded -> padded.rows() > 1)
                        .map(padded -> padded.row().extent())
                        .orElse(0L);
        // CANN's plans run as CUDA kernels.
        Plan<?> launch = target instanceof Target.Ascend chip
                ? GpuPlanner.plan(move, GpuPolicy.of(90, chip.cores()).withAscend(true))
                : plan;
        return new Report(
                new PlanSummary(plan, launch.tiling().routine()), ascend.key(plan), move.outputBytes(), rowBytes, plan);
    }

    /** What the device chooses for each eager op while the work runs. */
    public static List<PlanSummary> watch(Device device, Runnable work) {
        List<PlanSummary> choices = new ArrayList<>();
        Engine engine = Internals.access().engine(device);
        engine.observe(plan -> choices.add(new PlanSummary(plan)));
        try {
            work.run();
        } finally {
            engine.observe(null);
        }
        return choices;
    }

    /** The {@code CUstream} of a GPU's kernels. Transfers do not wait for what the caller queues there. */
    public static Object kernelStream(Device gpu) {
        return ((GpuBackend) Internals.access().engine(gpu).backend()).kernelStream();
    }

    /** Runs the work while a GPU plans by other thresholds. */
    public static void tuned(Device gpu, Thresholds other, Runnable work) {
        GpuBackend backend = (GpuBackend) Internals.access().engine(gpu).backend();
        GpuPolicy usual = backend.policy();
        backend.setPolicy(usual.tuned(
                other.longRunBytes() == 0 ? usual.longRunBytes() : other.longRunBytes(),
                other.shareBytes() == 0 ? usual.shareBytes() : other.shareBytes(),
                other.waves() == 0 ? usual.waves() : other.waves()));
        try {
            work.run();
        } finally {
            backend.setPolicy(usual);
        }
    }
}
