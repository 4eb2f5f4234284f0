package dev.tilework.cli;

import dev.tilework.Device;
import dev.tilework.bench.CliffCases;
import dev.tilework.bench.GraphCases;
import dev.tilework.bench.GraphPlanning;
import dev.tilework.bench.GrowthCases;
import dev.tilework.bench.Harness;
import dev.tilework.bench.JobCases;
import dev.tilework.bench.Json;
import dev.tilework.bench.ProgramCalls;
import dev.tilework.bench.ServerCases;
import dev.tilework.bench.Startup;
import dev.tilework.bench.TransferCases;
import dev.tilework.bench.Workload;
import dev.tilework.bench.job.Job;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "bench", description = "Check and time each case beside a plain copy of as many bytes.")
final class BenchCommand extends Printing {
    @Mixin
    DeviceOption deviceOption;

    @Option(names = "--quick", description = "The main cases only, with fewer samples.")
    boolean quick;

    @Option(names = "--only", split = ",", paramLabel = "NAME", description = "Run only these cases.")
    List<String> only = new ArrayList<>();

    @Option(names = "--json", paramLabel = "FILE", description = "Also write the results as JSON.")
    Path json;

    @Option(names = "--scale", paramLabel = "X", description = "Multiply each case's size.")
    double scale = 1;

    @Option(names = "--heap", description = "Keep the inputs in wrapped Java arrays.")
    boolean heap;

    @Option(names = "--tune", description = "On a GPU, also try other values of the planner's thresholds.")
    boolean tune;

    private static final String ROW = "%-18s %-16s %10s %9s %7s %9s %8s %10s  %s";

    private interface Measurement {
        Map<String, Object> get() throws IOException;
    }

    private record Case(String name, boolean main, Predicate<Device> runsOn, Measurement run) {}

    private final List<Map<String, Object>> cases = new ArrayList<>();
    private final List<String> pending = new ArrayList<>();

    @Override
    public Integer call() throws IOException {
        if (!(scale > 0 && scale <= 1000)) {
            throw new IllegalArgumentException("--scale is " + scale + "; use more than 0, up to 1000");
        }
        Json.requireWritable(json);
        Device device = deviceOption.device();
        List<Case> all = cases(device);
        Workload.requireKnown(only, all.stream().map(Case::name).toList());
        print("%s: %s", device, device.description());
        if (Harness.isSimulated(device)) {
            print("This device is simulated, so results are checked and no time is reported.");
        }
        print(ROW, "case", "template", "ms", "host ms", "spread", "GB/s", "of copy", "of pieces", "result");
        List<Case> wanted = all.stream()
                .filter(each -> only.isEmpty() ? each.main() || !quick : only.contains(each.name()))
                .toList();
        wanted.stream().filter(each -> each.runsOn().test(device)).forEach(each -> pending.add(each.name()));
        for (Case each : wanted) {
            if (each.runsOn().test(device)) {
                record(device, each.run().get());
            } else if (!only.isEmpty()) {
                print("%s was skipped: it is not for %s", each.name(), device);
            }
        }
        return 0;
    }

    /** The main ones come first, so that a run which is cut short has them. */
    private List<Case> cases(Device device) {
        Harness harness = new Harness(device, new Harness.Options(quick, heap, tune));
        Workload.Size size = Harness.isSimulated(device)
                ? Workload.Size.SIMULATED
                : device.isCuda() ? Workload.Size.GPU : Workload.Size.CPU;
        List<Case> all = new ArrayList<>();
        Workload.atSmallSizes()
                .forEach(workload ->
                        all.add(new Case(workload.name(), false, Device::isCuda, () -> harness.run(workload))));
        Workload.all(size, scale)
                .forEach(workload ->
                        all.add(new Case(workload.name(), workload.isMain(), _ -> true, () -> harness.run(workload))));
        Job.NAMES.forEach(name -> all.add(new Case(name, true, _ -> true, () -> JobCases.run(name, device, quick))));
        TransferCases.NAMES.forEach(
                name -> all.add(new Case(name, true, Device::isCuda, () -> TransferCases.run(name, device, quick))));
        GraphCases.NAMES.forEach(
                name -> all.add(new Case(name, false, _ -> true, () -> GraphCases.run(name, device, quick))));
        ProgramCalls.NAMES.forEach(name ->
                all.add(new Case(name, false, Predicate.not(Device::isCuda), () -> ProgramCalls.run(name, quick))));
        GraphPlanning.NAMES.forEach(name ->
                all.add(new Case(name, false, Predicate.not(Device::isCuda), () -> GraphPlanning.run(name, quick))));
        Startup.NAMES.forEach(
                name -> all.add(new Case(name, false, Predicate.not(Device::isCuda), () -> Startup.run(name))));
        ServerCases.NAMES.forEach(name ->
                all.add(new Case(name, false, Predicate.not(Device::isCuda), () -> ServerCases.run(name, quick))));
        CliffCases.NAMES.forEach(name ->
                all.add(new Case(name, false, Predicate.not(Device::isCuda), () -> CliffCases.run(name, quick))));
        GrowthCases.NAMES.forEach(name ->
                all.add(new Case(name, false, Predicate.not(Device::isCuda), () -> GrowthCases.run(name, quick))));
        all.sort(Comparator.comparing(each -> !each.main()));
        return all;
    }

    /** The file is written after each case, so that a run which is cut short loses nothing, and shows what it lacks. */
    private void record(Device device, Map<String, Object> report) throws IOException {
        show(report);
        cases.add(report);
        pending.removeFirst();
        if (json != null) {
            Files.writeString(
                    json,
                    Json.of(Map.of(
                            "device",
                            device.description(),
                            "simulated",
                            Harness.isSimulated(device),
                            "cases",
                            cases,
                            "notReached",
                            pending)));
        }
    }

    private void show(Map<String, Object> report) {
        String note = report.containsKey("checked") ? "checked" : "";
        note += beside(report, "handMillis", "the hand loop takes");
        if (report.get("keptMillis") instanceof Double kept && report.get("handMillis") instanceof Double hand) {
            note += String.format(
                    Locale.ROOT,
                    "; into a kept output the job takes %.4g ms, and the hand loop %.2f times as long",
                    kept,
                    hand / kept);
        }
        if (report.get("growth") instanceof Double growth) {
            note += String.format(
                    Locale.ROOT,
                    "ten times the work takes %.1f times as long, and the hand loop %.1f; a call allocates %s bytes at the two sizes",
                    growth,
                    (Double) report.get("handGrowth"),
                    report.get("extraBytes"));
        }
        if (report.get("cliff") instanceof Double cliff) {
            note += String.format(
                    Locale.ROOT,
                    "%.2f times %s; the target is at most %s",
                    cliff,
                    report.get("beside"),
                    report.get("target"));
        }
        note += beside(report, "eagerMillis", "eager calls take")
                + beside(report, "separateMillis", "with fusion off it takes")
                + beside(report, "oneThreadMillis", "one thread takes")
                + beside(report, "tenthMillis", "a tenth of the outputs take");
        if (report.get("garbageBytes") instanceof Double bytes) {
            note += String.format(Locale.ROOT, "; a run makes %.0f bytes of garbage", bytes);
        }
        if (report.get("meanShareOfSeparate") instanceof Double mean) {
            note += String.format(
                    Locale.ROOT,
                    "; fused graphs take %.2f of the time with fusion off, and at worst %.2f",
                    mean,
                    (Double) report.get("worstShareOfSeparate"));
        }
        if (report.get("mostAddedEagerRuns") instanceof Double runs) {
            note += String.format(Locale.ROOT, "a new size adds up to %.1f tiny eager runs", runs);
        }
        if (report.get("skipped") instanceof List<?> skipped) {
            note += skipped.stream().map(why -> "; skipped " + why).collect(Collectors.joining());
        }
        print(
                ROW,
                report.get("name"),
                report.get("template"),
                cell(report, "millis", 1, "%.4g"),
                cell(report, "hostMillis", 1, "%.3g"),
                cell(report, "spread", 100, "%.0f%%"),
                cell(report, "gigabytesPerSecond", 1, "%.1f"),
                cell(report, "shareOfCopy", 100, "%.0f%%"),
                cell(report, "shareOfPiecewiseCopy", 100, "%.0f%%"),
                note);
    }

    private static String beside(Map<String, Object> report, String name, String words) {
        return report.get(name) instanceof Double other
                ? String.format(
                        Locale.ROOT,
                        "; %s %.4g ms, %.2f times as long",
                        words,
                        other,
                        other / (Double) report.get("millis"))
                : "";
    }

    private static String cell(Map<String, Object> report, String name, double factor, String format) {
        return report.get(name) instanceof Double value ? String.format(Locale.ROOT, format, value * factor) : "-";
    }
}
