package dev.tilework.bench.job;

import dev.tilework.DType;
import dev.tilework.Ops;
import dev.tilework.Resize;
import dev.tilework.Tensor;
import java.nio.ByteBuffer;
import java.nio.FloatBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** CLIP's input from a wide RGB frame: its height resized by Pillow's bicubic filter, its middle cropped, and normalised. */
public final class CropJob extends FrameJob {
    private static final double[] MEAN = {122.7709, 116.7460, 104.0937};
    private static final double[] STD = {68.5005, 66.6322, 70.3232};

    private final byte[] narrowed;

    /** One output's weights, with 22 fraction bits. */
    private record Window(int first, int[] weights) {
        int sum(byte[] values, int start, int stride) {
            int sum = 1 << 21;
            for (int i = 0; i < weights.length; i++) {
                sum += (values[start + (first + i) * stride] & 0xFF) * weights[i];
            }
            return Math.min(Math.max(sum >> 22, 0), 255);
        }
    }

    CropJob(int height, int width, int side) {
        super(height * width * 3, height, width, side);
        narrowed = new byte[height * side * 3];
    }

    public static float mean(int channel) {
        return (float) MEAN[channel];
    }

    public static float inverseStd(int channel) {
        return (float) (1 / STD[channel]);
    }

    /** The width before the crop. */
    public int columns() {
        return side * width / height;
    }

    /** The columns that the crop drops on the left. */
    public int left() {
        return (int) Math.rint((columns() - side) / 2.0);
    }

    @Override
    Tensor prepare(Tensor frame, Tensor out) {
        Tensor view = frame.reshape(height, width, 3)
                .resized(Resize.shortestSide(side), Resize.Filter.PILLOW_BICUBIC)
                .centreCrop(side, side, -1)
                .permute(2, 0, 1)
                .as(DType.FLOAT32)
                .normalized(0, MEAN, STD);
        return out == null ? Ops.stack(List.of(view), 0) : Ops.stack(List.of(view), 0, out);
    }

    @Override
    public List<ByteBuffer> byHand() {
        Window[] across = new Window[side];
        Arrays.setAll(across, x -> window(left() + x, width, columns()));
        for (int y = 0; y < height; y++) {
            for (int i = 0; i < 3 * side; i++) {
                narrowed[3 * y * side + i] = (byte) across[i / 3].sum(pixels, 3 * y * width + i % 3, 3);
            }
        }
        FloatBuffer out = planes.asFloatBuffer();
        for (int y = 0; y < side; y++) {
            Window down = window(y, height, side);
            for (int i = 0; i < 3 * side; i++) {
                out.put(
                        (i % 3 * side + y) * side + i / 3,
                        (down.sum(narrowed, i, 3 * side) - mean(i % 3)) * inverseStd(i % 3));
            }
        }
        return List.of(planes);
    }

    private static Window window(int output, int from, int to) {
        double scale = (double) from / to;
        double centre = (output + 0.5) * scale;
        int first = Math.max((int) (centre - 2 * scale + 0.5), 0);
        double[] weights = IntStream.range(first, Math.min((int) (centre + 2 * scale + 0.5), from))
                .mapToDouble(i -> Math.abs(i - centre + 0.5) / scale)
                .map(x -> x < 1 ? (1.5 * x - 2.5) * x * x + 1 : x < 2 ? (((x - 5) * x + 8) * x - 4) * -0.5 : 0)
                .toArray();
        double sum = Arrays.stream(weights).sum();
        return new Window(
                first,
                Arrays.stream(weights)
                        .mapToInt(weight -> (int) Math.round(weight / sum * (1 << 22)))
                        .toArray());
    }

    @Override
    public Map<String, Object> facts() {
        return Map.of(
                "frame",
                List.of(height, width),
                "side",
                side,
                "columns",
                columns(),
                "left",
                left(),
                "mean",
                Arrays.stream(MEAN).boxed().toList(),
                "std",
                Arrays.stream(STD).boxed().toList());
    }
}
