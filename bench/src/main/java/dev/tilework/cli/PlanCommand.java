package dev.tilework.cli;

import dev.tilework.DType;
import dev.tilework.Padding;
import dev.tilework.bench.InputShape;
import dev.tilework.bench.Json;
import dev.tilework.internal.bridge.Internals;
import dev.tilework.internal.layout.Layout;
import dev.tilework.internal.layout.Shapes;
import dev.tilework.internal.number.ElementType;
import dev.tilework.internal.op.Elementwise;
import dev.tilework.internal.op.Join;
import dev.tilework.internal.op.Operation;
import dev.tilework.internal.op.Pad;
import dev.tilework.internal.op.Spec;
import dev.tilework.internal.plan.DeviceProfile;
import dev.tilework.internal.plan.Plan;
import dev.tilework.internal.plan.Planner;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "plan", description = "Show how an op would be tiled, and why. It needs no device.")
final class PlanCommand extends Printing {
    enum Op {
        CONCAT,
        STACK,
        PAD,
        NDTRI
    }

    enum Profile {
        ASCEND(0, 64),
        CPU(0, Runtime.getRuntime().availableProcessors()),
        V100(70, 80),
        T4(75, 40),
        A100(80, 108),
        A10(86, 72),
        L4(89, 58),
        H100(90, 132);

        private final int capability;
        private final int cores;

        Profile(int capability, int cores) {
            this.capability = capability;
            this.cores = cores;
        }

        DeviceProfile with(int count) {
            return switch (this) {
                case ASCEND -> DeviceProfile.ascend(count);
                case CPU -> DeviceProfile.cpu(count);
                default -> DeviceProfile.cuda(capability, count, DeviceProfile.Tuning.CUDA);
            };
        }
    }

    private static final int MAX_CORES = 65_536;

    @Parameters(paramLabel = "OP", description = "concat, stack, pad or ndtri.")
    Op op;

    @Option(names = "--dtype", paramLabel = "TYPE", description = "float32 by default.")
    String dtype = "float32";

    @Option(
            names = "--shapes",
            required = true,
            paramLabel = "SHAPES",
            description = "The inputs, as in '8223x31*2;8223x33'.")
    String shapes;

    @Option(names = "--axis", paramLabel = "N", description = "For concat and stack; 0 by default.")
    int axis;

    @Option(
            names = "--pads",
            split = "\\s*,\\s*",
            splitSynopsisLabel = ",",
            paramLabel = "N",
            description = "For pad: before and after, last axis first.")
    long[] pads;

    @Option(
            names = "--profile",
            paramLabel = "NAME",
            description = "ascend, cpu, v100, t4, a100, a10, l4 or h100 (the default).")
    Profile profile = Profile.H100;

    @Option(
            names = "--cores",
            paramLabel = "N",
            description = "Cores, threads or multiprocessors, in place of the profile's.")
    Integer cores;

    @Option(names = "--json", description = "Print one JSON object.")
    boolean json;

    @Option(names = "--svg", paramLabel = "FILE", description = "Draw the tiling.")
    Path svg;

    @Override
    public Integer call() throws IOException {
        Plan plan = plan();
        if (svg != null) {
            Json.write(svg, PlanPicture.svg(plan));
        }
        Map<String, Object> fields = new LinkedHashMap<>();
        fields.put("key", plan.key());
        fields.put("template", plan.template().toString());
        fields.put("blocks", plan.blocks());
        fields.put("threads", plan.threads());
        fields.put("sharedBytes", plan.sharedBytes());
        fields.put("outputBytes", plan.problem().outputBytes());
        fields.put("tiling", plan.tiling().toString());
        fields.put("reason", plan.reason());
        if (json) {
            print("%s", Json.of(fields).strip());
        } else {
            fields.forEach((name, value) -> print("%-12s %s", name, value));
        }
        return 0;
    }

    private Plan plan() {
        if (cores != null && (cores < 1 || cores > MAX_CORES)) {
            throw new IllegalArgumentException("--cores is " + cores + "; use 1 to " + MAX_CORES);
        }
        ElementType type = Internals.access().type(DType.named(dtype));
        List<InputShape> inputs = InputShape.parse(shapes, -1);
        inputs.forEach(input -> Shapes.count("plan", input.stored()));
        Spec[] specs = inputs.stream()
                .map(input -> Spec.checked("plan", type, input.shape(), 0))
                .toArray(Spec[]::new);
        if (specs.length > 1 && (op == Op.PAD || op == Op.NDTRI)) {
            throw new IllegalArgumentException("pad and ndtri take one shape, not " + specs.length);
        }
        if ((op == Op.PAD) != (pads != null)) {
            throw new IllegalArgumentException("pad needs --pads, and no other op takes them");
        }
        Operation operation =
                switch (op) {
                    case CONCAT, STACK -> new Join(op == Op.STACK, specs, axis);
                    case PAD -> new Pad(specs[0], Internals.access().amounts(Padding.lastAxisFirst(pads)), null);
                    case NDTRI -> Elementwise.ndtri(specs[0]);
                };
        Layout[] layouts = Stream.concat(
                        inputs.stream().map(InputShape::layout),
                        operation.results().stream().map(Spec::denseLayout))
                .toArray(Layout[]::new);
        return Planner.plan(
                operation.fold(layouts, new int[layouts.length]), profile.with(cores == null ? profile.cores : cores));
    }
}
