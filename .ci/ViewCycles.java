import dev.tilework.Device;
import dev.tilework.TensorScope;
import dev.tilework.bench.job.Job;
import dev.tilework.bench.job.ViewJob;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;

/** Prints the lookup and output jobs' modelled cycles over those of a copy of the bytes that they touch. It runs under the simulator. */
final class ViewCycles {
    private static final double LAUNCH_CYCLES = 3500;
    private static final double LATENCY_CYCLES = 650;

    private ViewCycles() {}

    /** Takes the jobs' names, or none for all. */
    public static void main(String[] args) throws IOException {
        Device gpu = Device.cuda(0);
        Path report = Path.of(System.getenv("PTXSIM_REPORT"));
        for (String name : args.length == 0 ? Job.NAMES : List.of(args)) {
            ViewJob job = Job.scaled(name, 1).orElse(null);
            if (job == null) {
                continue;
            }
            int before = Files.exists(report) ? Files.readAllLines(report).size() : 0;
            try (TensorScope _ = TensorScope.open()) {
                job.resident(gpu).orElseThrow().get();
                gpu.synchronize();
            }
            List<String> launches = Files.readAllLines(report).stream().skip(before).toList();
            double cycles = launches.stream().mapToDouble(launch -> number(launch, "cycles")).sum();
            double copy = job.bytesTouched() / number(launches.getLast(), "bytes_per_cycle");
            System.out.printf(Locale.ROOT, "%-14s %5.2f times a copy; %5.2f with its %d launches, and one for the copy%n",
                    name, cycles / copy, (launches.size() * LAUNCH_CYCLES + cycles) / (LAUNCH_CYCLES + LATENCY_CYCLES + copy),
                    launches.size());
        }
    }

    private static double number(String launch, String key) {
        return Double.parseDouble(launch.replaceAll(".*\"" + key + "\":([0-9.]+).*", "$1"));
    }
}
