package dev.tilework.bench;

import dev.tilework.Device;
import dev.tilework.Tensor;
import dev.tilework.TensorScope;
import dev.tilework.bench.job.Job;
import dev.tilework.internal.inspect.Inspector;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/** Checks a whole job against its hand loop, and times the two. */
public final class JobCases {
    private JobCases() {}

    /** On the CPU the job ends with a lease of each result. On a GPU it ends there, and its time includes the uploads. */
    public static Map<String, Object> run(String name, Device device, boolean quick) {
        try (TensorScope _ = TensorScope.open()) {
            Job job = Job.named(name, Harness.isSimulated(device));
            List<Tensor> results = new ArrayList<>();
            List<Inspector.PlanSummary> plans = Inspector.watch(device, () -> results.addAll(job.run(device)));
            List<ByteBuffer> expected = job.byHand();
            for (int i = 0; i < results.size(); i++) {
                verify(name, job, expected.get(i), results.get(i));
            }
            Map<String, Object> report = new LinkedHashMap<>();
            report.put("name", name);
            report.put("op", "job");
            // A GPU launches nothing for a job that the host does and then uploads.
            report.put(
                    "template", plans.isEmpty() ? "transfer" : plans.getLast().template());
            report.put("routine", plans.isEmpty() ? "upload" : plans.getLast().routine());
            report.put("checked", true);
            report.putAll(job.facts());
            Optional<Supplier<Tensor>> resident = device.isCuda() ? job.resident(device) : Optional.empty();
            resident.ifPresent(op -> verify(name, job, expected.getFirst(), op.get()));
            if (!Harness.isSimulated(device)) {
                Stopwatch stopwatch = new Stopwatch(device, quick);
                List<Runnable> calls = new ArrayList<>(List.of(() -> Job.handOver(job.run(device)), job::byHand));
                job.intoKeptOutput().filter(_ -> !device.isCuda()).ifPresent(calls::add);
                List<Stopwatch.Timing> timings = stopwatch.time(true, calls);
                if (calls.size() > 2) {
                    report.put("keptMillis", timings.getLast().millis());
                }
                report.put("millis", timings.getFirst().millis());
                report.put("spread", timings.getFirst().spread());
                if (device.isCuda()) {
                    report.put("hostMillis", timings.getFirst().hostMillis());
                }
                report.put("handMillis", timings.get(1).millis());
                resident.ifPresent(op -> report.put(
                        "residentMillis",
                        stopwatch
                                .time(true, List.of(() -> op.get().close()))
                                .getFirst()
                                .millis()));
            }
            return report;
        } finally {
            device.releaseCache();
        }
    }

    private static void verify(String name, Job job, ByteBuffer expected, Tensor result) {
        if (!Job.agree(
                MemorySegment.ofArray(result.toByteArray()), MemorySegment.ofBuffer(expected), job.tolerance())) {
            throw new IllegalStateException(name + " differs from its hand loop");
        }
    }
}
