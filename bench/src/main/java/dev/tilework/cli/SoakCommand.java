package dev.tilework.cli;

import dev.tilework.bench.Soak;
import java.io.IOException;
import java.time.Duration;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "soak", description = "Run mixed jobs on many threads, and fail unless memory stays flat.")
final class SoakCommand extends Printing {
    private static final String ROW = "%8s %12s %13s %9s %9s %11s";

    @Mixin
    DeviceOption deviceOption;

    @Option(names = "--seconds", paramLabel = "N", description = "How long; 600 by default.")
    int seconds = 600;

    @Option(names = "--threads", paramLabel = "N", description = "How many threads; 32 by default.")
    int threads = 32;

    @Override
    public Integer call() throws IOException, InterruptedException {
        if (seconds < 1 || threads < 1 || threads > 1000) {
            throw new IllegalArgumentException("use --seconds of at least 1, and --threads of 1 to 1000");
        }
        Soak soak = new Soak(deviceOption.device());
        print(ROW, "seconds", "jobs", "resident MiB", "heap MiB", "live MiB", "cached MiB");
        Soak.Outcome outcome = soak.run(
                Duration.ofSeconds(seconds),
                threads,
                sample -> print(
                        ROW,
                        sample.seconds(),
                        sample.jobs(),
                        sample.residentBytes() >> 20,
                        sample.heapBytes() >> 20,
                        sample.memory().liveBytes() >> 20,
                        sample.memory().cachedBytes() >> 20));
        print("resident memory, last third against first: %.3f (limit %.1f)", outcome.growth(), Soak.MAX_GROWTH);
        print("forced collections: %d", outcome.forcedCollections());
        print("bytes left behind: %d", outcome.strandedBytes());
        return outcome.passed() ? 0 : 1;
    }
}
