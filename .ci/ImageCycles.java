import dev.tilework.Device;
import dev.tilework.TensorScope;
import dev.tilework.bench.job.CropJob;
import dev.tilework.bench.job.FrameJob;
import dev.tilework.bench.job.Job;
import dev.tilework.bench.job.LetterboxJob;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;

/** Prints the image jobs' modelled cycles over those of a copy of the bytes that they touch. It runs under the simulator. */
final class ImageCycles {
    private static final double LAUNCH_CYCLES = 3500;
    private static final double LATENCY_CYCLES = 650;

    private ImageCycles() {}

    public static void main(String[] args) throws IOException {
        Device gpu = Device.cuda(0);
        for (String name : List.of("job_letterbox", "job_letterbox_nv12", "job_letterbox_whole", "job_crop")) {
            FrameJob job = (FrameJob) Job.named(name, false);
            try (TensorScope _ = TensorScope.open()) {
                job.resident(gpu).orElseThrow().get();
                gpu.synchronize();
            }
            String launch = Files.readAllLines(Path.of(System.getenv("PTXSIM_REPORT"))).getLast();
            double cycles = number(launch, "cycles");
            double copy = (bytesRead(job) + 3.0 * Float.BYTES * job.side() * job.side()) / number(launch, "bytes_per_cycle");
            System.out.printf(Locale.ROOT, "%-20s %5.2f times a copy; %5.2f with a launch on both sides%n",
                    name, cycles / copy, (LAUNCH_CYCLES + cycles) / (LAUNCH_CYCLES + LATENCY_CYCLES + copy));
        }
    }

    private static double number(String launch, String key) {
        return Double.parseDouble(launch.replaceAll(".*\"" + key + "\":([0-9.]+).*", "$1"));
    }

    /** Only the rows and columns that have a weight count. */
    private static double bytesRead(FrameJob job) {
        if (job instanceof CropJob crop) {
            return 3.0 * crop.height() * (crop.side() + 3) * crop.width() / crop.columns();
        }
        LetterboxJob letterbox = (LetterboxJob) job;
        int[] rows = IntStream.range(0, letterbox.rows())
                .mapToDouble(row -> (row + 0.5) * job.height() / letterbox.rows() - 0.5)
                .boxed()
                .flatMapToInt(at -> IntStream.of((int) Math.floor(at), (int) Math.ceil(at)))
                .distinct()
                .toArray();
        long chromaRows = IntStream.of(rows).map(row -> row / 2).distinct().count();
        return (double) job.width() * (letterbox.isNv12() ? rows.length + chromaRows : 3L * rows.length);
    }
}
