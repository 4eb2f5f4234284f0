package dev.tilework.bench.job;

import dev.tilework.Collation;
import dev.tilework.DType;
import dev.tilework.Ops;
import dev.tilework.Resize;
import dev.tilework.Scalar;
import dev.tilework.Tensor;
import dev.tilework.Yuv;
import java.nio.ByteBuffer;
import java.nio.FloatBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/** YOLO's input from a wide BGR or NV12 frame: resized to fit by OpenCV's linear filter, scaled to 0 to 1, and centred on grey. */
public final class LetterboxJob extends FrameJob {
    public static final float GREY = 114 / 255f;

    private static final int WEIGHT_ONE = 2048;

    private final boolean nv12;
    private final Collation letterbox;

    LetterboxJob(boolean nv12, int height, int width, int side) {
        super(height * width * 3 / (nv12 ? 2 : 1), height, width, side);
        this.nv12 = nv12;
        letterbox = Collation.toShape(3, side, side).centred().withValue(Scalar.of(GREY));
    }

    public boolean isNv12() {
        return nv12;
    }

    /** The height of the frame in the letterbox. */
    public int rows() {
        return (int) Math.rint((double) height * side / width);
    }

    @Override
    Tensor prepare(Tensor frame, Tensor out) {
        Tensor rgb = nv12
                ? Yuv.BT601.nv12ToRgb(frame, height, width)
                : frame.reshape(height, width, 3).flip(2);
        List<Tensor> items = List.of(rgb.resized(Resize.within(side, side), Resize.Filter.OPENCV_LINEAR)
                .permute(2, 0, 1)
                .as(DType.FLOAT32)
                .scaled(1 / 255.0, 0));
        return out == null ? Ops.padAndStack(items, letterbox) : Ops.padAndStack(items, letterbox, out);
    }

    @Override
    public List<ByteBuffer> byHand() {
        FloatBuffer out = planes.asFloatBuffer();
        int[][] across = taps(width, side);
        int[][] down = taps(height, rows());
        float[][] row = new float[3][side];
        for (int y = 0; y < side; y++) {
            int inside = y - (side - rows()) / 2;
            if (inside >= 0 && inside < rows()) {
                blend(across, down[0][inside], down[1][inside], row);
            }
            for (int channel = 0; channel < 3; channel++) {
                if (inside < 0 || inside >= rows()) {
                    Arrays.fill(row[channel], GREY);
                }
                out.put((channel * side + y) * side, row[channel]);
            }
        }
        return List.of(planes);
    }

    /** Each output's first source index, and the weight of its second. A frame shrinks, so neither is past an edge. */
    private static int[][] taps(int from, int to) {
        int[][] taps = new int[2][to];
        for (int i = 0; i < to; i++) {
            float position = (float) ((i + 0.5) * (1 / ((double) to / from)) - 0.5);
            taps[0][i] = (int) position;
            taps[1][i] = (int) Math.rint((position - taps[0][i]) * WEIGHT_ONE);
        }
        return taps;
    }

    private void blend(int[][] across, int y, int lower, float[][] row) {
        for (int x = 0; x < side; x++) {
            int left = across[0][x];
            int right = across[1][x];
            // Each channel has 21 bits of a long, so one product weighs all three.
            long top = rgb(y, left) * (WEIGHT_ONE - right) + rgb(y, left + 1) * right;
            long bottom = rgb(y + 1, left) * (WEIGHT_ONE - right) + rgb(y + 1, left + 1) * right;
            for (int channel = 0; channel < 3; channel++) {
                int above = (int) (top >> (21 * channel + 4)) & 0x7FFF;
                int below = (int) (bottom >> (21 * channel + 4)) & 0x7FFF;
                row[channel][x] = ((((above * (WEIGHT_ONE - lower)) >> 16) + ((below * lower) >> 16) + 2) >> 2)
                        * (float) (1 / 255.0);
            }
        }
    }

    private long rgb(int y, int x) {
        if (!nv12) {
            int at = 3 * (y * width + x);
            return (pixels[at + 2] & 0xFFL) | (pixels[at + 1] & 0xFFL) << 21 | (pixels[at] & 0xFFL) << 42;
        }
        int luma = Math.max((pixels[y * width + x] & 0xFF) - 16, 0) * 1_220_542 + (1 << 19);
        int at = (height + y / 2) * width + (x & -2);
        int u = (pixels[at] & 0xFF) - 128;
        int v = (pixels[at + 1] & 0xFF) - 128;
        return level(luma + 1_673_527 * v)
                | level(luma - 409_993 * u - 852_492 * v) << 21
                | level(luma + 2_116_026 * u) << 42;
    }

    private static long level(int sum) {
        return Math.min(Math.max(sum >> 20, 0), 255);
    }

    @Override
    public Map<String, Object> facts() {
        return Map.of("frame", List.of(height, width), "side", side, "rows", rows(), "format", nv12 ? "nv12" : "bgr");
    }
}
