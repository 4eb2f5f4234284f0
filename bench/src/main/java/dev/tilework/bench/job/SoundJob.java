package dev.tilework.bench.job;

import dev.tilework.DType;
import dev.tilework.Tensor;
import java.nio.ByteBuffer;
import java.nio.FloatBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** Int16 sound at 16 kHz to float32 frames of 25 ms under a Hann window, one every 10 ms. */
public final class SoundJob extends ViewJob {
    public static final int FRAME = 400;
    public static final int HOP = 160;

    private static final int RATE = 16_000;

    private final short[] sound;
    private final double[] taper = new double[FRAME];
    private final ByteBuffer frames;

    SoundJob(int seconds) {
        Random random = new Random(7);
        sound = new short[seconds * RATE];
        for (int i = 0; i < sound.length; i++) {
            sound[i] = (short) random.nextInt();
        }
        Arrays.setAll(taper, i -> (0.5 - 0.5 * Math.cos(2 * Math.PI * i / FRAME)) / 32_768);
        frames = Job.direct(((sound.length - FRAME) / HOP + 1) * FRAME * Float.BYTES);
    }

    /** The window, which also brings the samples into [-1, 1). */
    public float[] taper() {
        float[] floats = new float[FRAME];
        for (int i = 0; i < FRAME; i++) {
            floats[i] = (float) taper[i];
        }
        return floats;
    }

    @Override
    public List<Tensor> inputs() {
        return List.of(Tensor.viewOf(sound));
    }

    @Override
    public List<Tensor> apply(List<Tensor> inputs, List<Tensor> out) {
        Tensor view = inputs.getFirst().windows(0, FRAME, HOP).as(DType.FLOAT32).scaled(1, taper, new double[FRAME]);
        if (out == null) {
            return List.of(view.copy());
        }
        view.copyTo(out.getFirst());
        return out;
    }

    @Override
    public List<ByteBuffer> byHand() {
        FloatBuffer out = frames.asFloatBuffer();
        float[] window = taper();
        float[] frame = new float[FRAME];
        for (int start = 0; start + FRAME <= sound.length; start += HOP) {
            for (int i = 0; i < FRAME; i++) {
                frame[i] = sound[start + i] * window[i];
            }
            out.put(frame);
        }
        return List.of(frames);
    }

    /** The two differ only in the sign of a zero. */
    @Override
    public double tolerance() {
        return Double.MIN_VALUE;
    }

    @Override
    public long bytesTouched() {
        return (long) sound.length * Short.BYTES + frames.capacity();
    }

    @Override
    public Map<String, Object> facts() {
        return Map.of("samples", sound.length, "window", FRAME, "hop", HOP);
    }
}
