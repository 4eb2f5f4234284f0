package dev.tilework.cli;

import dev.tilework.DType;
import dev.tilework.Padding;
import dev.tilework.bench.InputShape;
import dev.tilework.bench.Json;
import dev.tilework.internal.inspect.Inspector;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "plan", description = "Show how an op would be tiled, and why. It needs no device.")
final class PlanCommand extends Printing {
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

        Inspector.Target with(int count) {
            return switch (this) {
                case ASCEND -> new Inspector.Target.Ascend(count);
                case CPU -> new Inspector.Target.Cpu(count);
                default -> new Inspector.Target.Gpu(capability, count);
            };
        }
    }

    private static final int MAX_CORES = 65_536;

    @Parameters(paramLabel = "OP", description = "concat, stack, pad or ndtri.")
    Inspector.Op op;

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

    @Option(names = "--compare", description = "Show CANN's plan beside the profile's, or beside an H100's.")
    boolean compare;

    @Option(names = "--json", description = "Print one JSON object.")
    boolean json;

    @Option(names = "--svg", paramLabel = "FILE", description = "Draw the tiling.")
    Path svg;

    @Override
    public Integer call() throws IOException {
        Inspector.Report report = plan(profile, cores == null ? profile.cores : cores);
        if (svg != null) {
            Files.writeString(svg, PlanPicture.svg(report));
        }
        if (!compare) {
            print("%s", json ? Json.of(PlanText.fields(report)).strip() : PlanText.of(report));
            return 0;
        }
        Profile other = profile == Profile.ASCEND ? Profile.H100 : profile;
        int count = cores == null ? other.cores : cores;
        Map<String, Inspector.Report> both = new LinkedHashMap<>();
        both.put("ascend", plan(Profile.ASCEND, count));
        both.put(other.name().toLowerCase(Locale.ROOT), plan(other, count));
        Map<String, Object> fields = new LinkedHashMap<>();
        both.forEach((name, plan) -> fields.put(name, PlanText.fields(plan)));
        print("%s", json ? Json.of(fields).strip() : PlanText.sideBySide(both));
        return 0;
    }

    private Inspector.Report plan(Profile device, int count) {
        if (count < 1 || count > MAX_CORES) {
            throw new IllegalArgumentException("--cores is " + count + "; use 1 to " + MAX_CORES);
        }
        DType type = DType.named(dtype);
        List<Inspector.StoredShape> inputs = InputShape.parse(shapes, -1).stream()
                .map(input -> new Inspector.StoredShape(input.shape(), input.stored()))
                .toList();
        if (inputs.size() > 1 && (op == Inspector.Op.PAD || op == Inspector.Op.NDTRI)) {
            throw new IllegalArgumentException("pad and ndtri take one shape, not " + inputs.size());
        }
        if ((op == Inspector.Op.PAD) != (pads != null)) {
            throw new IllegalArgumentException("pad needs --pads, and no other op takes them");
        }
        Padding padding = pads == null ? null : Padding.lastAxisFirst(pads);
        return Inspector.plan(op, type, inputs, axis, padding, device.with(count));
    }
}
