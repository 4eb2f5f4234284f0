package dev.tilework.compare;

import dev.tilework.bench.Workload;
import dev.tilework.bench.job.Job;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Times the contenders on each case. Each has a process of its own, and they take turns at short samples, so that a noisy
 * machine slows them all alike.
 */
public final class Comparison {
    static final String INTO_OUT = " into out";

    /** Calls 3 to 20 of ndtri_f32 in a new process. */
    private static final String FIRST_CALLS = "ndtri_first_calls";

    private static final int SAMPLES = 7;

    /** A slower call takes part in every third round only. */
    private static final double SLOW_MILLIS = 150;

    private final boolean fork;
    private final PrintWriter progress;
    private final Map<String, ContenderProcess> processes = new LinkedHashMap<>();

    /** Median milliseconds by contender and call. */
    public record CaseResult(String name, int threads, Map<String, Double> millis) {
        public Map<String, Object> asMap() {
            return Map.of("name", name, "threads", threads, "millis", millis);
        }

        /** The faster of a contender's two calls. */
        Optional<Double> best(String contender) {
            return Stream.of(contender, contender + INTO_OUT)
                    .map(millis::get)
                    .filter(Objects::nonNull)
                    .min(Double::compare);
        }

        Optional<String> fastestPeer() {
            return Contender.all().entrySet().stream()
                    .filter(contender -> contender.getValue().isPeer()
                            && best(contender.getKey()).isPresent())
                    .map(Map.Entry::getKey)
                    .min(Comparator.comparing(peer -> best(peer).orElseThrow()));
        }
    }

    private record TimedCall(String contender, boolean intoOut) {
        String label() {
            return contender + (intoOut ? INTO_OUT : "");
        }
    }

    /** With {@code fork}, every case gets new processes. */
    public Comparison(boolean fork, PrintWriter progress) {
        this.fork = fork;
        this.progress = progress;
    }

    public static List<String> caseNames() {
        Stream<String> ops = Workload.all(Workload.Size.CPU, 1).stream()
                .filter(workload -> !workload.kind().equals("extra"))
                .map(Workload::name);
        return Stream.of(Job.NAMES.stream(), ops, Stream.of(FIRST_CALLS))
                .flatMap(names -> names)
                .toList();
    }

    public List<CaseResult> run(List<String> names, int threads) throws IOException {
        List<CaseResult> rows = new ArrayList<>();
        try {
            for (String name : names) {
                progress.printf(Locale.ROOT, "[%d/%d] %s, threads %d:", rows.size() + 1, names.size(), name, threads)
                        .flush();
                Map<String, Double> millis = name.equals(FIRST_CALLS) ? firstCalls(threads) : warm(name, threads);
                millis.forEach((label, time) -> progress.printf(Locale.ROOT, " %s %.3g;", label, time));
                progress.println();
                rows.add(new CaseResult(name, threads, millis));
                if (fork) {
                    endProcesses();
                }
            }
        } finally {
            endProcesses();
        }
        return rows;
    }

    private static List<TimedCall> calls() {
        return Contender.all().keySet().stream()
                .flatMap(name -> Stream.of(new TimedCall(name, false), new TimedCall(name, true)))
                .toList();
    }

    private Map<String, Double> warm(String name, int threads) throws IOException {
        Map<TimedCall, List<Double>> samples = new LinkedHashMap<>();
        for (TimedCall call : calls()) {
            if (!processes.containsKey(call.contender)) {
                processes.put(call.contender, new ContenderProcess(call.contender, threads));
            }
            processes
                    .get(call.contender)
                    .ask("prepare", name, call.intoOut)
                    .ifPresent(_ -> samples.put(call, new ArrayList<>()));
        }
        for (int i = 0; i < SAMPLES; i++) {
            for (Map.Entry<TimedCall, List<Double>> entry : samples.entrySet()) {
                TimedCall call = entry.getKey();
                List<Double> times = entry.getValue();
                if (i % 3 != 0 && times.getFirst() > SLOW_MILLIS) {
                    continue;
                }
                times.add(Double.valueOf(processes
                        .get(call.contender)
                        .ask("sample", name, call.intoOut)
                        .orElseThrow()));
            }
        }
        for (ContenderProcess process : processes.values()) {
            process.ask("release", name, false);
        }
        Map<String, Double> medians = new LinkedHashMap<>();
        samples.forEach((call, times) ->
                medians.put(call.label(), times.stream().sorted().toList().get(times.size() / 2)));
        return medians;
    }

    private static Map<String, Double> firstCalls(int threads) throws IOException {
        Map<String, Double> millis = new LinkedHashMap<>();
        for (TimedCall call : calls()) {
            try (ContenderProcess process = new ContenderProcess(call.contender, threads)) {
                process.ask("first-calls", "ndtri_f32", call.intoOut)
                        .ifPresent(time -> millis.put(call.label(), Double.valueOf(time)));
            }
        }
        return millis;
    }

    private void endProcesses() throws IOException {
        for (ContenderProcess process : processes.values()) {
            process.close();
        }
        processes.clear();
    }
}
