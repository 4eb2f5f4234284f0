package dev.tilework.cli;

import dev.tilework.Device;
import dev.tilework.bench.GraphCases;
import dev.tilework.bench.Harness;
import dev.tilework.bench.JobCases;
import dev.tilework.bench.Json;
import dev.tilework.bench.Startup;
import dev.tilework.bench.Workload;
import dev.tilework.bench.job.Job;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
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

    private final List<Map<String, Object>> cases = new ArrayList<>();

    @Override
    public Integer call() throws IOException {
        if (!(scale > 0 && scale <= 1000)) {
            throw new IllegalArgumentException("--scale is " + scale + "; use more than 0, up to 1000");
        }
        Json.requireWritable(json);
        Device device = deviceOption.device();
        boolean simulated = Harness.isSimulated(device);
        List<Workload> workloads = Workload.all(
                simulated ? Workload.Size.SIMULATED : device.isCuda() ? Workload.Size.GPU : Workload.Size.CPU, scale);
        Workload.requireKnown(
                only,
                Stream.of(workloads.stream().map(Workload::name).toList(), Job.NAMES, GraphCases.NAMES, Startup.NAMES)
                        .flatMap(List::stream)
                        .toList());
        print("%s: %s", device, device.description());
        if (simulated) {
            print("This device is simulated, so results are checked and no time is reported.");
        }
        print(
                "%-16s %-16s %10s %7s %9s %8s %10s  %s",
                "case", "template", "ms", "spread", "GB/s", "of copy", "of pieces", "result");

        Harness harness = new Harness(device, new Harness.Options(quick, heap, tune));
        for (Workload workload : workloads) {
            if (wanted(workload.name(), !workload.kind().equals("extra"))) {
                record(device, harness.run(workload));
            }
        }
        for (String name : Job.NAMES) {
            if (wanted(name, true)) {
                record(device, JobCases.run(name, device, quick));
            }
        }
        for (String name : GraphCases.NAMES) {
            if (wanted(name, false)) {
                record(device, GraphCases.run(name, device, quick));
            }
        }
        for (String name : Startup.NAMES) {
            if (wanted(name, false) && !device.isCuda()) {
                record(device, Startup.run(name));
            }
        }
        return 0;
    }

    private boolean wanted(String name, boolean main) {
        return only.isEmpty() ? main || !quick : only.contains(name);
    }

    /** The file is written after each case, so that a run which is cut short loses nothing. */
    private void record(Device device, Map<String, Object> report) throws IOException {
        show(report);
        cases.add(report);
        if (json != null) {
            Files.writeString(
                    json,
                    Json.of(Map.of(
                            "device", device.description(), "simulated", Harness.isSimulated(device), "cases", cases)));
        }
    }

    private void show(Map<String, Object> report) {
        String note = report.containsKey("checked") ? "checked" : "";
        if (report.get("handMillis") instanceof Double hand) {
            note += String.format(
                    Locale.ROOT,
                    "; the hand loop takes %.4g ms, %.2f times as long",
                    hand,
                    hand / (Double) report.get("millis"));
        }
        if (report.get("eagerMillis") instanceof Double eager) {
            double ours = (Double) report.get("millis");
            note += String.format(
                    Locale.ROOT,
                    "; eager calls take %.2f ms, %.2f times as long; saves %.0f%% of their join",
                    eager,
                    eager / ours,
                    100 * (eager - ours) / (Double) report.get("eagerJoinMillis"));
        }
        print(
                "%-16s %-16s %10s %7s %9s %8s %10s  %s",
                report.get("name"),
                report.get("template"),
                cell(report, "millis", 1, "%.4g"),
                cell(report, "spread", 100, "%.0f%%"),
                cell(report, "gigabytesPerSecond", 1, "%.1f"),
                cell(report, "shareOfCopy", 100, "%.0f%%"),
                cell(report, "shareOfPiecewiseCopy", 100, "%.0f%%"),
                note);
    }

    private static String cell(Map<String, Object> report, String name, double factor, String format) {
        return report.get(name) instanceof Double value ? String.format(Locale.ROOT, format, value * factor) : "-";
    }
}
