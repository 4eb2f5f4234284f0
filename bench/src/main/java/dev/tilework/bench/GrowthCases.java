package dev.tilework.bench;

import dev.tilework.Device;
import dev.tilework.bench.job.Job;
import dev.tilework.bench.job.ViewJob;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Whether a job's time and memory grow in step with its work: each runs at its usual size and at ten times that, into a kept output. */
public final class GrowthCases {
    public static final List<String> NAMES = Stream.of(
                    "lookups", "histories", "sound", "pooling", "argmax_0", "argmax_1")
            .map(job -> "growth_" + job)
            .toList();

    private static final int TIMES = 10;

    private GrowthCases() {}

    public static Map<String, Object> run(String name, boolean quick) {
        List<ViewJob> jobs = Stream.of(1, TIMES)
                .map(times -> Job.scaled(name.replace("growth_", "job_"), times).orElseThrow())
                .toList();
        List<Runnable> calls = new ArrayList<>();
        jobs.forEach(job -> calls.add(job.intoKeptOutput().orElseThrow()));
        jobs.forEach(job -> calls.add(job::byHand));
        List<Stopwatch.Timing> timings = new Stopwatch(Device.cpu(), quick).time(true, calls);
        Map<String, Object> report = new LinkedHashMap<>();
        report.put("name", name);
        report.put("op", "growth");
        report.put("template", "-");
        report.put("millis", timings.get(1).millis());
        report.put("growth", timings.get(1).millis() / timings.get(0).millis());
        report.put("handGrowth", timings.get(3).millis() / timings.get(2).millis());
        report.put("extraBytes", List.of(extraBytes(calls.get(0)), extraBytes(calls.get(1))));
        return report;
    }

    /** The garbage of one call, and the tensor memory that it asks for. */
    private static long extraBytes(Runnable call) {
        var threads = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
        Device.cpu().releaseCache();
        long before = threads.getTotalThreadAllocatedBytes();
        call.run();
        return threads.getTotalThreadAllocatedBytes()
                - before
                + Device.cpu().memory().cachedBytes();
    }
}
