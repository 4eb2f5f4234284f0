package dev.tilework.internal.cpu.resample;

import dev.tilework.internal.image.Taps;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/**
 * Resamples a stream of lines along the axis that counts them, so that every loop runs along a line with one weight. Each
 * line is read once, and few are kept, so the work stays in the first-level cache however wide the filter is.
 */
final class Convolver<A> {
    private static final int GROUP = 4;

    /** An output with at most this many taps is made at once. With more, no line is read by over this many outputs. */
    private static final int KEPT = 8;

    private static final int CHANNELS = Integer.BYTES;

    interface Input<A> {
        /** Reads one line into an array for each channel. Lines are asked for in rising order. */
        void read(int index, List<A> channels);
    }

    interface Output<A> {
        void write(int output, int channel, A values);
    }

    private final Sums<A> sums;
    private final List<List<A>> lines = new ArrayList<>();
    private final List<List<A>> unfinished = new ArrayList<>();
    private final List<A> group = new ArrayList<>(Collections.nCopies(GROUP, null));
    private final int[] weights = new int[GROUP];

    private Taps taps;
    private int channels;
    private int length;
    private int lastSlot;
    private A result;
    private Output<A> output;

    Convolver(Sums<A> sums) {
        this.sums = sums;
    }

    /** Makes the outputs in a range, for lines of this length. Each passes through {@code into}. */
    void run(Taps along, int from, int to, int channelCount, int lineLength, Input<A> input, A into, Output<A> sink) {
        taps = along;
        channels = channelCount;
        length = lineLength;
        result = into;
        output = sink;
        if (taps.width() <= KEPT) {
            lastSlot = Integer.highestOneBit(2 * taps.width() - 1) - 1;
            reserve(lines, lastSlot + 1);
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

    private void oneByOne(int from, int to, Input<A> input) {
        int next = taps.first(from);
        for (int at = from; at < to; at++) {
            for (next = Math.max(next, taps.first(at)); next < taps.end(at); next++) {
                input.read(next, lines.get(next & lastSlot));
            }
            for (int channel = 0; channel < channels; channel++) {
                for (int tap = 0; tap < taps.end(at) - taps.first(at); tap += GROUP) {
                    addGroup(at, tap, channel, result);
                }
            }
        }
    }

    /** After each line, every output that it completes a group of takes that group. */
    private void overlapped(int from, int to, Input<A> input) {
        int oldest = from;
        for (int next = taps.first(from); oldest < to; next++) {
            next = Math.max(next, taps.first(oldest));
            input.read(next, lines.get(next & lastSlot));
            for (int at = oldest; at < to && taps.first(at) <= next; at++) {
                int tap = next - taps.first(at);
                boolean ends = next + 1 == taps.end(at);
                for (int channel = 0; channel < channels && (ends || tap % GROUP == GROUP - 1); channel++) {
                    addGroup(
                            at, tap & -GROUP, channel, unfinished.get(at % KEPT).get(channel));
                }
                oldest += ends ? 1 : 0;
            }
        }
    }

    private void addGroup(int at, int firstTap, int channel, A sum) {
        int first = taps.first(at) + firstTap;
        int left = taps.end(at) - first;
        for (int i = 0; i < GROUP; i++) {
            group.set(i, lines.get((first + i) & lastSlot).get(channel));
            weights[i] = taps.weight(at, firstTap + i);
        }
        A prior = firstTap == 0 ? sums.nothing() : sum;
        if (left > GROUP) {
            sums.addLines(prior, group, weights, GROUP, sum, length, null);
        } else {
            sums.addLines(prior, group, weights, left, result, length, taps.rounding());
            output.write(at, channel, result);
        }
    }
}
