package dev.tilework.bench.job;

import dev.tilework.Device;
import dev.tilework.Tensor;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** A user's whole job, from Java arrays to a model's input, or from its output to an answer: as an example does it, and as a user would by hand. */
public interface Job {
    List<String> NAMES = List.of(
            "job_letterbox",
            "job_letterbox_nv12",
            "job_letterbox_whole",
            "job_crop",
            "job_images",
            "job_tokens",
            "job_features",
            "job_features_16",
            "job_lookups",
            "job_histories",
            "job_sound",
            "job_pooling",
            "job_argmax_0",
            "job_argmax_1");

    /** A simulator gets small inputs. */
    static Job named(String name, boolean simulated) {
        return switch (name) {
            // A width of 1900 keeps the scale from being a whole number, at which half of the taps vanish.
            case "job_letterbox", "job_letterbox_nv12" ->
                simulated
                        ? new LetterboxJob(name.endsWith("nv12"), 108, 190, 64)
                        : new LetterboxJob(name.endsWith("nv12"), 1080, 1900, 640);
            case "job_letterbox_whole" ->
                simulated ? new LetterboxJob(false, 108, 192, 64) : new LetterboxJob(false, 1080, 1920, 640);
            case "job_crop" -> simulated ? new CropJob(108, 192, 22) : new CropJob(1080, 1920, 224);
            case "job_images" -> simulated ? new ImageJob(3, 96) : new ImageJob(8, 640);
            case "job_tokens" -> new TokenJob();
            case "job_features" -> new FeatureJob(12_000, false);
            case "job_features_16" -> new FeatureJob(16, true);
            default ->
                scaled(name, simulated ? 1.0 / 16 : 1)
                        .orElseThrow(() -> new IllegalArgumentException("there is no job named " + name));
        };
    }

    /** A job at so many times its usual size, if it has other sizes. */
    static Optional<ViewJob> scaled(String name, double times) {
        return Optional.ofNullable(
                switch (name) {
                    case "job_lookups" -> new LookupJob((int) (10_000 * times));
                    case "job_histories" -> new HistoryJob((int) (10_000 * times));
                    case "job_sound" -> new SoundJob((int) (30 * times));
                    case "job_pooling" -> new PoolingJob((int) (32 * times));
                    case "job_argmax_0" -> new ArgmaxJob((int) (8400 * times), 0);
                    case "job_argmax_1" -> new ArgmaxJob((int) (8400 * times), 1);
                    default -> null;
                });
    }

    /** The results for the next batch, which the caller closes. */
    List<Tensor> run(Device device);

    /** The hand loop's results for its next batch. It writes into direct buffers that it made in advance. */
    List<ByteBuffer> byHand();

    /** How far a float32 result may be from the hand loop's, on average. 0 asks for the same bits. */
    default double tolerance() {
        return 0;
    }

    /** Whether two results are equal or, as float32, within a tolerance on average. */
    static boolean agree(MemorySegment got, MemorySegment expected, double tolerance) {
        if (tolerance == 0 || got.byteSize() != expected.byteSize()) {
            return got.mismatch(expected) < 0;
        }
        float[] floats = got.toArray(ValueLayout.JAVA_FLOAT_UNALIGNED);
        float[] wanted = expected.toArray(ValueLayout.JAVA_FLOAT_UNALIGNED);
        return IntStream.range(0, wanted.length)
                        .mapToDouble(i -> Math.abs(floats[i] - wanted[i]))
                        .sum()
                <= tolerance * wanted.length;
    }

    /** A CPU call into an output that is made once, as the hand loop's is. */
    default Optional<Runnable> intoKeptOutput() {
        return Optional.empty();
    }

    /** Ends a run: leases each host result, as an engine would, and closes it. */
    static void handOver(List<Tensor> results) {
        for (Tensor result : results) {
            if (!result.device().isCuda()) {
                result.lease().close();
            }
            result.close();
        }
    }

    /** The op alone, on inputs that this puts on the device, if the job can start there. */
    default Optional<Supplier<Tensor>> resident(Device device) {
        return Optional.empty();
    }

    /** What another library needs to build the same inputs. */
    Map<String, Object> facts();

    static ByteBuffer direct(int bytes) {
        return ByteBuffer.allocateDirect(bytes).order(ByteOrder.nativeOrder());
    }
}
