package dev.tilework.internal.cpu.resample;

import dev.tilework.internal.image.Taps;
import java.util.ArrayList;
import java.util.List;

/**
 * Computes each output line as a weighted sum of input lines, so that every loop runs along a line with one weight.
 * Each line is read once and few are kept, so the work stays in the first-level cache however wide the filter is.
 */
final class Convolver<A> {
    private static final int GROUP = 4;

    /**
     * An output with at most this many taps is summed in one go. With more taps, at most this many outputs read any one
     * line.
     */
    private static final int KEPT = 8;

    private static final int CHANNELS = Integer.BYTES;

    interface LineSource<A> {
        /** Reads one line into an array for each channel. Lines are asked for in rising order. */
        void read(int index, List<A> channels);
    }

    interface LineSink<A> {
        void write(int output, int channel, A values);
    }

    private final Sums<A> sums;
    private final List<List<A>> lines = new ArrayList<>();
    private final List<List<A>> unfinished = new ArrayList<>();

    private final int[] weights = new int[GROUP];

    private Taps taps;
    private int channels;
    private int length;
    private int lastSlot;
    private A result;
    private LineSink<A> output;

    Convolver(Sums<A> sums) {
        this.sums = sums;
    }

    /** Computes outputs {@code from} to {@code to - 1}. Each is left in {@code into} and handed to the sink. */
    void run(
            Taps along,
            int from,
            int to,
            int channelCount,
            int lineLength,
            LineSource<A> input,
            A into,
            LineSink<A> sink) {
        taps = along;
        channels = channelCount;
        length = lineLength;
        result = into;
        output = sink;
        if (taps.width() <= KEPT) {
            lastSlot = Integer.highestOneBit(2 * taps.width() - 1) - 1;
            reserve(lines, lastSlot + 1);
            reserve(unfinished, 1);
            oneByOne(from, to, input);
        } else {
            lastSlot = GROUP - 1;
            reserve(lines, GROUP);
            reserve(unfinished, KEPT);
            overlapped(from, to, input);
        }
        taps = null;
        output = null;
    }

    private void reserve(List<List<A>> slots, int count) {
        for (int slot = 0; slot < count; slot++) {
            if (slot == slots.size()) {
                slots.add(new ArrayList<>(CHANNELS));
            }
            while (slots.get(slot).size() < channels) {
                slots.get(slot).add(sums.newLine());
            }
        }
    }

    private void oneByOne(int from, int to, LineSource<A> input) {
        int next = taps.first(from);
        for (int at = from; at < to; at++) {
            for (next = Math.max(next, taps.first(at)); next < taps.end(at); next++) {
                input.read(next, lines.get(next & lastSlot));
            }
            for (int tap = 0; tap < taps.end(at) - taps.first(at); tap += GROUP) {
                addGroup(at, tap, 0);
            }
        }
    }

    /**
     * For wide filters, keeps a partial sum for each open output, and adds a group of four taps as soon as its last
     * line is read.
     */
    private void overlapped(int from, int to, LineSource<A> input) {
        int oldest = from;
        for (int next = taps.first(from); oldest < to; next++) {
            next = Math.max(next, taps.first(oldest));
            input.read(next, lines.get(next & lastSlot));
            for (int at = oldest; at < to && taps.first(at) <= next; at++) {
                int tap = next - taps.first(at);
                boolean ends = next + 1 == taps.end(at);
                if (ends || tap % GROUP == GROUP - 1) {
                    addGroup(at, tap & -GROUP, at % KEPT);
                }
                oldest += ends ? 1 : 0;
            }
        }
    }

    private void addGroup(int at, int firstTap, int slot) {
        int first = taps.first(at) + firstTap;
        int left = taps.end(at) - first;
        for (int i = 0; i < GROUP; i++) {
            weights[i] = taps.weight(at, firstTap + i);
        }
        List<A> a = lines.get(first & lastSlot);
        List<A> b = lines.get((first + 1) & lastSlot);
        List<A> c = lines.get((first + 2) & lastSlot);
        List<A> d = lines.get((first + 3) & lastSlot);
        List<A> partial = unfinished.get(slot);
        boolean ends = left <= GROUP;
        for (int i = 0; i < channels; i++) {
            A prior = firstTap == 0 ? sums.nothing() : partial.get(i);
            sums.addLines(
                    prior,
                    a.get(i),
                    b.get(i),
                    c.get(i),
                    d.get(i),
                    weights,
                    left,
                    ends ? result : partial.get(i),
                    length,
                    ends ? taps.rounding() : null);
            if (ends) {
                output.write(at, i, result);
            }
        }
    }
}
