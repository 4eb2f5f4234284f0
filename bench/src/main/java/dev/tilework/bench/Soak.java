package dev.tilework.bench;

import com.sun.management.GarbageCollectionNotificationInfo;
import dev.tilework.Device;
import dev.tilework.MemoryStats;
import java.io.IOException;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import javax.management.NotificationEmitter;
import javax.management.openmbean.CompositeData;

/** Runs mixed jobs on many threads for a long time, and watches the process's memory and collections. */
public final class Soak {
    /** The most that the last third's peak of resident memory may be, as a multiple of the first third's. */
    public static final double MAX_GROWTH = 1.1;

    private static final int SAMPLES = 30;

    /** Resident bytes are 0 on a system with no {@code /proc}. */
    public record Sample(long seconds, long jobs, long residentBytes, long heapBytes, MemoryStats memory) {}

    /** Collections count from the end of the first third, once memory has grown. {@code strandedBytes} were forgotten, or still live once every thread had ended. */
    public record Outcome(double growth, int forcedCollections, long strandedBytes) {
        public boolean passed() {
            return growth <= MAX_GROWTH && forcedCollections == 0 && strandedBytes == 0;
        }
    }

    private final Device device;
    private final LongAdder jobs = new LongAdder();
    private final AtomicInteger forced = new AtomicInteger();
    private volatile boolean stopping;

    public Soak(Device device) {
        this.device = device;
        for (GarbageCollectorMXBean collector : ManagementFactory.getGarbageCollectorMXBeans()) {
            ((NotificationEmitter) collector)
                    .addNotificationListener((note, _) -> count((CompositeData) note.getUserData()), null, null);
        }
    }

    private void count(CompositeData collection) {
        if (GarbageCollectionNotificationInfo.from(collection).getGcCause().equals("System.gc()")) {
            forced.incrementAndGet();
        }
    }

    public Outcome run(Duration length, int threads, Consumer<Sample> progress)
            throws IOException, InterruptedException {
        MemoryStats before = device.memory();
        List<Sample> samples = new ArrayList<>();
        try (SoakJobs shared = new SoakJobs(device);
                ExecutorService pool = Executors.newFixedThreadPool(threads)) {
            CompletableFuture<?>[] workers = new CompletableFuture<?>[threads];
            for (int i = 0; i < threads; i++) {
                int seed = i;
                workers[i] = CompletableFuture.runAsync(() -> work(shared.worker(seed)), pool);
            }
            try {
                for (int i = 1; i <= SAMPLES && !stopping; i++) {
                    Thread.sleep(length.dividedBy(SAMPLES));
                    samples.add(sample(length.toSeconds() * i / SAMPLES));
                    progress.accept(samples.getLast());
                    if (i == SAMPLES / 3) {
                        forced.set(0);
                    }
                }
            } finally {
                stopping = true;
            }
            CompletableFuture.allOf(workers).join();
        }
        MemoryStats after = device.memory();
        return new Outcome(
                peak(samples.subList(SAMPLES * 2 / 3, SAMPLES)) / peak(samples.subList(0, SAMPLES / 3)),
                forced.get(),
                after.liveBytes() + after.leakedBytes() - before.liveBytes() - before.leakedBytes());
    }

    private void work(Runnable nextJob) {
        try {
            while (!stopping) {
                nextJob.run();
                jobs.increment();
            }
        } finally {
            stopping = true;
        }
    }

    private static double peak(List<Sample> samples) {
        return Math.max(samples.stream().mapToLong(Sample::residentBytes).max().orElseThrow(), 1);
    }

    private Sample sample(long seconds) throws IOException {
        Path status = Path.of("/proc/self/status");
        long resident = (Files.exists(status) ? Files.readAllLines(status) : List.<String>of())
                .stream()
                        .filter(line -> line.startsWith("VmRSS:"))
                        .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")) << 10)
                        .sum();
        return new Sample(seconds, jobs.sum(), resident, Runtime.getRuntime().totalMemory(), device.memory());
    }
}
