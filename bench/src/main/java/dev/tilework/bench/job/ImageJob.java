package dev.tilework.bench.job;

import dev.tilework.Device;
import dev.tilework.Tensor;
import dev.tilework.examples.Letterbox;
import java.nio.ByteBuffer;
import java.nio.FloatBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.function.Supplier;

/** BGR frames of mixed sizes to a letterboxed, normalised NCHW batch. Each frame's longer side is the batch's. */
public final class ImageJob implements Job {
    private static final float[] MEAN = {123.675f, 116.28f, 103.53f};
    private static final float[] INVERSE_STD = {(float) (1 / 58.395), (float) (1 / 57.12), (float) (1 / 57.375)};

    private final List<Letterbox.BgrFrame> frames = new ArrayList<>();
    private final int side;
    private final ByteBuffer batch;

    ImageJob(int count, int side) {
        this.side = side;
        Random random = new Random(1);
        for (int i = 0; i < count; i++) {
            int shorter = random.nextInt(side * 9 / 16, side + 1);
            byte[] bgr = new byte[side * shorter * 3];
            random.nextBytes(bgr);
            frames.add(
                    i % 3 == 2
                            ? new Letterbox.BgrFrame(bgr, side, shorter)
                            : new Letterbox.BgrFrame(bgr, shorter, side));
        }
        batch = Job.direct(count * 3 * side * side * Float.BYTES);
    }

    public List<Letterbox.BgrFrame> frames() {
        return frames;
    }

    public int side() {
        return side;
    }

    public static float mean(int channel) {
        return MEAN[channel];
    }

    public static float inverseStd(int channel) {
        return INVERSE_STD[channel];
    }

    @Override
    public List<Tensor> run(Device device) {
        return List.of(Letterbox.batch(frames, side, device));
    }

    @Override
    public Optional<Supplier<Tensor>> resident(Device device) {
        List<Tensor> pixels =
                frames.stream().map(frame -> frame.pixels().to(device)).toList();
        return Optional.of(() -> Letterbox.batch(pixels, side));
    }

    /** Each output row is made in a small array and put once, so that every byte is written once. */
    @Override
    public List<ByteBuffer> byHand() {
        FloatBuffer out = batch.asFloatBuffer();
        float[] grey = new float[side];
        for (int i = 0; i < frames.size(); i++) {
            Letterbox.BgrFrame frame = frames.get(i);
            int top = (side - frame.height()) / 2;
            float[] row = new float[side];
            for (int y = 0; y < side; y++) {
                boolean inside = y >= top && y < top + frame.height();
                for (int channel = 0; channel < 3; channel++) {
                    if (inside) {
                        normalise(frame, y - top, channel, row, (side - frame.width()) / 2);
                    }
                    out.put(((i * 3 + channel) * side + y) * side, inside ? row : grey);
                }
            }
        }
        return List.of(batch);
    }

    private static void normalise(Letterbox.BgrFrame frame, int y, int channel, float[] row, int left) {
        byte[] bgr = frame.bgr();
        int from = y * frame.width() * 3 + 2 - channel;
        float mean = MEAN[channel];
        float inverse = INVERSE_STD[channel];
        for (int x = 0; x < frame.width(); x++) {
            row[left + x] = ((bgr[from + 3 * x] & 0xFF) - mean) * inverse;
        }
    }

    @Override
    public Map<String, Object> facts() {
        return Map.of(
                "side",
                side,
                "frames",
                frames.stream()
                        .map(frame -> List.of(frame.height(), frame.width()))
                        .toList());
    }
}
