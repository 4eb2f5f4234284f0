package dev.tilework.bench;

import dev.tilework.Device;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** Times calls on one device: with events on a GPU's stream, and by the wall clock otherwise. */
final class Stopwatch {
    /**
     * The median, and the distance between the quartiles as a share of it.
     *
     * @param hostMillis how long the calling thread is busy with a call, which on a GPU returns before the work is done; NaN on the CPU
     */
    record Timing(double millis, double spread, double hostMillis) {
        static Timing of(double[] samples, double hostMillis) {
            Arrays.sort(samples);
            double median = samples[samples.length / 2];
            return new Timing(
                    median, (samples[samples.length * 3 / 4] - samples[samples.length / 4]) / median, hostMillis);
        }
    }

    private static final double SAMPLE_MILLIS = 2;

    /** Events time the device alone, so this only has to load the kernel, fill the caches of plans and memory, and raise the clocks. */
    private static final double EVENT_WARM_UP_MILLIS = 60;

    private final Device device;
    private final int samples;

    Stopwatch(Device device, boolean quick) {
        this.device = device;
        samples = quick ? 9 : 21;
    }

    /** Times several calls. Their wall-clock samples take turns, so that a noisy machine slows them all alike. */
    List<Timing> time(boolean wallClock, List<Runnable> calls) {
        if (device.isCuda() && !wallClock) {
            return calls.stream().map(this::byEvents).toList();
        }
        int[] repeats = calls.stream()
                .mapToInt(call -> warm(call, wallClock ? 60.0 * samples : 10.0 * samples))
                .toArray();
        double[][] millis = new double[calls.size()][samples];
        for (int sample = 0; sample < samples; sample++) {
            for (int i = 0; i < calls.size(); i++) {
                // The turn before has left its own data in the cache.
                calls.get(i).run();
                millis[i][sample] = wallMillis(calls.get(i), repeats[i]) / repeats[i];
            }
        }
        return IntStream.range(0, calls.size())
                .mapToObj(i -> Timing.of(millis[i], device.isCuda() ? hostMillis(calls.get(i)) : Double.NaN))
                .toList();
    }

    private Timing byEvents(Runnable call) {
        int _ = warm(call, EVENT_WARM_UP_MILLIS);
        double host = hostMillis(call);
        return Timing.of(new CudaCalls(device).eventMillis(call, samples, host), host);
    }

    /** The calls are too few to fill the driver's queue, so none waits for the device. */
    private double hostMillis(Runnable call) {
        double[] millis = new double[samples];
        device.synchronize();
        for (int i = 0; i < samples; i++) {
            long start = System.nanoTime();
            call.run();
            millis[i] = (System.nanoTime() - start) / 1e6;
        }
        device.synchronize();
        return Timing.of(millis, 0).millis();
    }

    /** Runs a call until it is compiled, and returns how many make a sample. */
    private int warm(Runnable call, double millis) {
        int repeats = 1;
        double spent = 0;
        for (int round = 0; round < 3 || spent < millis; round++) {
            double took = wallMillis(call, repeats);
            spent += took;
            repeats = took < SAMPLE_MILLIS ? 2 * repeats : repeats;
        }
        return repeats;
    }

    private double wallMillis(Runnable call, int repeats) {
        device.synchronize();
        long start = System.nanoTime();
        for (int i = 0; i < repeats; i++) {
            call.run();
        }
        device.synchronize();
        return (System.nanoTime() - start) / 1e6;
    }
}
