package dev.tilework.compare;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tilework.Device;
import dev.tilework.bench.Inputs;
import dev.tilework.bench.ResultCheck;
import dev.tilework.bench.Workload;
import dev.tilework.bench.job.Job;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.lang.foreign.MemorySegment;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** The process of one contender. It answers each line of its input with one line, which starts with {@link #REPLY}. */
public final class ContenderMain {
    /** Native libraries print lines of their own. */
    static final String REPLY = "reply ";

    static final String UNSUPPORTED = "unsupported";

    /** Every contender gets the same. */
    private static final double WARM_UP_MILLIS = 600;

    /** A short call spends its time in code that runs once a call, which the JIT compiles much later than a loop. */
    private static final double SHORT_CALL_MILLIS = 2;

    private static final double MORE_WARM_UP_MILLIS = 3000;

    private static final double SETTLE_MILLIS = 10;
    private static final double SAMPLE_MILLIS = 30;
    private static final int FIRST_TIMED_CALL = 3;
    private static final int LAST_TIMED_CALL = 20;

    private final Contender contender;
    private final int threads;
    private final Map<Boolean, Contender.Trial> trials = new HashMap<>();
    private Inputs inputs;

    private ContenderMain(Contender contender, int threads) {
        this.contender = contender;
        this.threads = threads;
    }

    /** Takes the contender's name, and its number of threads. */
    public static void main(String[] args) throws Exception {
        ContenderMain process = new ContenderMain(Contender.all().get(args[0]), Integer.parseInt(args[1]));
        BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        for (String line = requests.readLine(); line != null; line = requests.readLine()) {
            String[] words = line.split(" ", -1);
            System.out.println(REPLY + process.answer(words[0], words[1], Boolean.parseBoolean(words[2])));
        }
        System.exit(0);
    }

    private String answer(String request, String name, boolean intoOut) throws Exception {
        return switch (request) {
            case "prepare" -> prepare(name, intoOut);
            case "first-calls" -> firstCalls(name, intoOut);
            case "sample" -> {
                // The contender before has left its own data in the cache, which only a short call would notice.
                double settling = millisPerCall(trials.get(intoOut), SETTLE_MILLIS);
                yield Double.toString(
                        settling > SAMPLE_MILLIS ? settling : millisPerCall(trials.get(intoOut), SAMPLE_MILLIS));
            }
            default -> release();
        };
    }

    private String prepare(String name, boolean intoOut) throws Exception {
        Optional<Contender.Trial> trial =
                Job.NAMES.contains(name) ? checkedJob(name, intoOut) : checkedCase(name, intoOut);
        if (trial.isEmpty()) {
            return UNSUPPORTED;
        }
        trials.put(intoOut, trial.get());
        if (millisPerCall(trial.get(), WARM_UP_MILLIS) < SHORT_CALL_MILLIS) {
            millisPerCall(trial.get(), MORE_WARM_UP_MILLIS);
        }
        return "ready";
    }

    private Optional<Contender.Trial> checkedJob(String name, boolean intoOut) throws Exception {
        Job job = Job.named(name, false);
        Optional<Contender.Trial> trial = contender.prepare(job, threads, intoOut);
        if (trial.isPresent()
                && !Job.agree(
                        trial.get().result(),
                        MemorySegment.ofBuffer(Job.named(name, false).byHand().getFirst()),
                        Math.max(trial.get().tolerance(), job.tolerance()))) {
            throw new IllegalStateException(name + " differs from its hand loop");
        }
        return trial;
    }

    private Optional<Contender.Trial> checkedCase(String name, boolean intoOut) throws Exception {
        if (!contender.supports(workload(name), intoOut)) {
            return Optional.empty();
        }
        contender.beforeWarmCases();
        inputs = inputs == null ? new Inputs(workload(name), false) : inputs;
        Contender.Trial trial = contender.prepare(inputs, threads, intoOut);
        check(trial);
        return Optional.of(trial);
    }

    private void check(Contender.Trial trial) throws Exception {
        MemorySegment result = trial.result();
        if (result != null) {
            new ResultCheck(inputs).verify(contender.getClass().getSimpleName(), result);
        }
    }

    /** The mean of the early calls, in a process that has run nothing else. Preparing makes the first call. */
    private String firstCalls(String name, boolean intoOut) throws Exception {
        if (!contender.supports(workload(name), intoOut)) {
            return UNSUPPORTED;
        }
        inputs = new Inputs(workload(name), false);
        Contender.Trial trial = contender.prepare(inputs, threads, intoOut);
        long start = 0;
        for (int call = 2; call <= LAST_TIMED_CALL; call++) {
            start = call == FIRST_TIMED_CALL ? System.nanoTime() : start;
            trial.run();
        }
        double millis = (System.nanoTime() - start) / 1e6 / (LAST_TIMED_CALL - FIRST_TIMED_CALL + 1);
        check(trial);
        return Double.toString(millis);
    }

    private static Workload workload(String name) {
        return Workload.all(Workload.Size.CPU, 1).stream()
                .filter(known -> known.name().equals(name))
                .findFirst()
                .orElseThrow();
    }

    /** Calls come in growing batches, so that reading the clock does not show in a tiny op. */
    private static double millisPerCall(Contender.Trial trial, double millis) throws Exception {
        long start = System.nanoTime();
        long calls = 0;
        double spent = 0;
        while (spent < millis) {
            for (long left = calls / 8 + 1; left > 0; left--, calls++) {
                trial.run();
            }
            spent = (System.nanoTime() - start) / 1e6;
        }
        return spent / calls;
    }

    private String release() {
        trials.values().forEach(Contender.Trial::close);
        trials.clear();
        if (inputs != null) {
            inputs.close();
            inputs = null;
        }
        Device.cpu().releaseCache();
        return "released";
    }
}
