package dev.tilework.bench;

import dev.tilework.DType;
import dev.tilework.Device;
import dev.tilework.DeviceException;
import dev.tilework.Scalar;
import dev.tilework.Tensor;
import dev.tilework.TensorScope;
import dev.tilework.internal.inspect.Inspector;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Runs cases on one device, checks each result, and times it beside a plain copy of as many bytes. */
public final class Harness {
    private final Device device;
    private final Stopwatch stopwatch;
    private final Options options;

    /** {@code tune} also times each case under other values of the CUDA profile's thresholds. */
    public record Options(boolean quick, boolean onHeap, boolean tune) {}

    public Harness(Device device, Options options) {
        this.device = device;
        this.options = options;
        stopwatch = new Stopwatch(device, options.quick());
    }

    /** A simulator's times say nothing about any GPU, so none is reported. */
    public static boolean isSimulated(Device device) {
        return device.description().toLowerCase(Locale.ROOT).contains("simulated");
    }

    /** The case's facts and figures, in the order and under the names of the JSON report. */
    public Map<String, Object> run(Workload workload) {
        try (TensorScope _ = TensorScope.open();
                Inputs inputs = new Inputs(workload, options.onHeap())) {
            List<Tensor> tensors = inputs.on(device);
            Workload.OpCall call = workload.call(tensors);
            ResultCheck check = new ResultCheck(inputs);
            Inspector.PlanSummary choice =
                    Inspector.watch(device, () -> call.apply(null).close()).getFirst();
            Tensor out = call.apply(null);
            verify(check, "Tilework", out);

            Map<String, Object> report = facts(workload, choice, check);
            List<String> skipped = new ArrayList<>();
            Map<String, Runnable> calls = new LinkedHashMap<>();
            calls.put("allocating", () -> call.apply(null).close());
            calls.put("into out", () -> call.apply(out));
            Tensor source = Tensor.full(device, DType.UINT8, Scalar.of(1), check.movedBytes() / 2);
            Tensor target = Tensor.zeros(device, DType.UINT8, source.size());
            if (device.isCuda()) {
                CudaCalls cuda = new CudaCalls(device);
                calls.put("kernel copy", () -> target.copyFrom(source));
                calls.put("driver copy", cuda.driverCopy(source, target));
                cuda.joins(workload, tensors, out, skipped).forEach((name, join) -> {
                    clear(out);
                    try {
                        join.run();
                    } catch (DeviceException refused) {
                        skipped.add(name + ": " + refused.getMessage());
                        return;
                    }
                    // The download knows nothing of a baseline's work.
                    device.synchronize();
                    verify(check, name, out);
                    calls.put(name, join);
                });
            } else {
                calls.put("copy", new PlainCopy(source, target, Device.cpuThreads(), PlainCopy.WHOLE));
                calls.put("copy in pieces", new PlainCopy(source, target, Device.cpuThreads(), PlainCopy.PIECE_BYTES));
            }
            if (!isSimulated(device)) {
                addTimes(report, workload, calls, check.movedBytes());
            }
            if (options.tune() && device.isCuda() && !workload.isLatency() && workload.isMain()) {
                report.put("tunings", tunings(call, out, check));
            }
            report.put("skipped", skipped);
            return report;
        } finally {
            device.releaseCache();
        }
    }

    private static void verify(ResultCheck check, String who, Tensor result) {
        try (Tensor host = result.to(Device.cpu())) {
            check.verify(who, host.segment());
        }
    }

    private static Map<String, Object> facts(Workload workload, Inspector.PlanSummary choice, ResultCheck check) {
        Map<String, Object> report = new LinkedHashMap<>();
        report.put("name", workload.name());
        report.put("op", workload.op());
        report.put("dtype", workload.dtype().toString());
        report.put("class", workload.kind());
        report.put("argument", workload.op().equals("cast") ? workload.argument() : workload.numbers());
        report.put(
                "inputs",
                workload.inputs().stream()
                        .map(input -> Map.of("shape", input.shape(), "stored", input.stored()))
                        .toList());
        report.put("template", choice.template());
        report.put("routine", choice.routine());
        report.put("bytes", check.movedBytes());
        report.put("checked", true);
        return report;
    }

    private void addTimes(Map<String, Object> report, Workload workload, Map<String, Runnable> calls, long bytes) {
        Iterator<Stopwatch.Timing> timings = stopwatch
                .time(workload.isLatency(), List.copyOf(calls.values()))
                .iterator();
        Stopwatch.Timing ours = timings.next();
        Map<String, Double> others = new LinkedHashMap<>();
        calls.keySet().stream()
                .skip(1)
                .forEach(name -> others.put(name, timings.next().millis()));
        report.put("millis", ours.millis());
        report.put("spread", ours.spread());
        if (device.isCuda()) {
            report.put("hostMillis", ours.hostMillis());
        }
        report.put("millisIntoOut", others.remove("into out"));
        report.put("gigabytesPerSecond", bytes / ours.millis() / 1e6);
        double copy =
                device.isCuda() ? Math.min(others.get("kernel copy"), others.get("driver copy")) : others.get("copy");
        report.put("shareOfCopy", copy / ours.millis());
        if (others.containsKey("copy in pieces")) {
            report.put("shareOfPiecewiseCopy", others.get("copy in pieces") / ours.millis());
        }
        report.put("baselines", others);
    }

    /** Checks the result under other thresholds, and times it unless the device is simulated. */
    private Map<String, Double> tunings(Workload.OpCall call, Tensor out, ResultCheck check) {
        Map<String, Inspector.Thresholds> variants = new LinkedHashMap<>();
        variants.put("waves 2", new Inspector.Thresholds(0, 0, 2));
        variants.put("waves 4", new Inspector.Thresholds(0, 0, 4));
        variants.put("long run 1024", new Inspector.Thresholds(1024, 0, 0));
        variants.put("long run 32768", new Inspector.Thresholds(32_768, 0, 0));
        variants.put("share 16 KiB", new Inspector.Thresholds(0, 16 << 10, 0));
        variants.put("share 128 KiB", new Inspector.Thresholds(0, 128 << 10, 0));
        Map<String, Double> millis = new LinkedHashMap<>();
        variants.forEach((name, thresholds) -> Inspector.tuned(device, thresholds, () -> {
            clear(out);
            verify(check, name, call.apply(out));
            if (!isSimulated(device)) {
                millis.put(
                        name,
                        stopwatch
                                .time(false, List.of(() -> call.apply(out)))
                                .getFirst()
                                .millis());
            }
        }));
        return millis;
    }

    private void clear(Tensor out) {
        out.copyFrom(Tensor.zeros(device, out.dtype()).broadcastTo(out.shape()));
    }
}
