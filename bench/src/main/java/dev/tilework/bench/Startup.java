package dev.tilework.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tilework.Device;
import dev.tilework.Ops;
import dev.tilework.Tensor;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;

/** Measures first calls, each in a new JVM with no flags. */
public final class Startup {
    public static final List<String> NAMES = List.of("first_tiny", "first_ndtri");

    private Startup() {}

    /** The median milliseconds over several JVMs: of a tiny concat from the start of main, or of ndtri of 8M floats. */
    public static Map<String, Object> run(String name) throws IOException {
        double[] millis = new double[7];
        for (int i = 0; i < millis.length; i++) {
            Process child = new ProcessBuilder(
                            Path.of(System.getProperty("java.home"), "bin", "java")
                                    .toString(),
                            "-cp",
                            System.getProperty("java.class.path"),
                            Child.class.getName(),
                            name)
                    .redirectError(ProcessBuilder.Redirect.DISCARD)
                    .start();
            millis[i] = Long.parseLong(new String(child.getInputStream().readAllBytes(), UTF_8).strip()) / 1e6;
        }
        Stopwatch.Timing timing = Stopwatch.Timing.of(millis, Double.NaN);
        return Map.of(
                "name",
                name,
                "op",
                "startup",
                "template",
                "new JVM",
                "millis",
                timing.millis(),
                "spread",
                timing.spread());
    }

    /** Prints nanoseconds. */
    public static final class Child {
        private Child() {}

        public static void main(String[] args) {
            long start = System.nanoTime();
            if (args[0].equals("first_tiny")) {
                Tensor part = Tensor.of(new float[128], 8, 16).to(Device.best());
                Ops.concat(List.of(part, part), 1);
            } else {
                float[] values = new float[8 << 20];
                SplittableRandom random = new SplittableRandom(1);
                for (int i = 0; i < values.length; i++) {
                    values[i] = random.nextFloat();
                }
                Tensor input = Tensor.of(values);
                start = System.nanoTime();
                Ops.ndtri(input);
            }
            System.out.println(System.nanoTime() - start);
        }
    }
}
