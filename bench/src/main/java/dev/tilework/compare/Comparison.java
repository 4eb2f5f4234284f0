package dev.tilework.compare;

import dev.tilework.bench.Workload;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;

/** Runs every contender on each case in turn, so that the times in a row were taken within seconds of each other. */
public final class Comparison {
    static final String INTO_OUT = " into out";

    private final boolean fork;
    private final PrintWriter progress;

    /** Median milliseconds by contender. */
    public record Row(String name, int threads, Map<String, Double> millis) {
        public Map<String, Object> asMap() {
            return Map.of("name", name, "threads", threads, "millis", millis);
        }

        /** The fastest peer's allocating call. */
        Optional<Map.Entry<String, Double>> fastestPeer() {
            return millis.entrySet().stream()
                    .filter(entry -> !List.of("copy", "pieces", "Tilework").contains(entry.getKey())
                            && !entry.getKey().endsWith(INTO_OUT))
                    .min(Map.Entry.comparingByValue());
        }
    }

    public Comparison(boolean fork, PrintWriter progress) {
        this.fork = fork;
        this.progress = progress;
    }

    public List<Row> run(List<Workload> workloads, int threads) throws RunnerException {
        List<Row> rows = new ArrayList<>();
        for (Workload workload : workloads) {
            progress.printf(
                            Locale.ROOT,
                            "[%d/%d] %s, threads %d:",
                            rows.size() + 1,
                            workloads.size(),
                            workload.name(),
                            threads)
                    .flush();
            Map<String, Double> millis = new LinkedHashMap<>();
            for (Map.Entry<String, Contender> contender : Contender.all().entrySet()) {
                for (boolean intoOut : new boolean[] {false, true}) {
                    if (contender.getValue().supports(workload, intoOut)) {
                        String label = contender.getKey() + (intoOut ? INTO_OUT : "");
                        millis.put(label, measure(workload, contender.getKey(), threads, intoOut));
                        progress.printf(Locale.ROOT, " %s %.3g;", label, millis.get(label))
                                .flush();
                    }
                }
            }
            progress.println();
            rows.add(new Row(workload.name(), threads, millis));
        }
        return rows;
    }

    private double measure(Workload workload, String contender, int threads, boolean intoOut) throws RunnerException {
        return new Runner(new OptionsBuilder()
                        .include(CaseBenchmark.class.getName())
                        .param("workload", workload.name())
                        .param("contender", contender)
                        .param("threads", Integer.toString(threads))
                        .param("intoOut", Boolean.toString(intoOut))
                        .mode(Mode.AverageTime)
                        .timeUnit(TimeUnit.MILLISECONDS)
                        .forks(fork ? 1 : 0)
                        .warmupIterations(2)
                        // Java code needs time to be compiled; the native peers need that only for their shortest
                        // calls.
                        .warmupTime(TimeValue.milliseconds(
                                fork || workload.isLatency() || (contender.equals("Tilework") && !intoOut) ? 600 : 120))
                        .measurementIterations(5)
                        .measurementTime(TimeValue.milliseconds(70))
                        .shouldFailOnError(true)
                        .verbosity(VerboseMode.SILENT)
                        .build())
                .runSingle()
                .getPrimaryResult()
                .getStatistics()
                .getPercentile(50);
    }
}
