package dev.tilework.internal.cpu.resample;

import dev.tilework.internal.cpu.loop.Task;
import dev.tilework.internal.image.Picture;
import dev.tilework.internal.image.Taps;
import dev.tilework.internal.image.YuvMatrix;
import dev.tilework.internal.move.PixelChannels;
import dev.tilework.internal.move.Source;

/** Reads two neighbouring lines of a picture as words that each hold a pixel: up to four bytes, a float, or RGB that was YUV. */
final class Pixels {
    private static final int Y = 0;
    private static final int U = 1;
    private static final int V = 2;
    private static final long NO_ROW = Long.MIN_VALUE;

    final int[] first = new int[Sums.LENGTH];
    final int[] second = new int[Sums.LENGTH];

    /** Where each channel lies in a word. */
    final int[] shifts = new int[Integer.BYTES];

    private final PlaneReader[] planes = {new PlaneReader(), new PlaneReader(), new PlaneReader()};

    /** U and V for the first line, and then for the second. */
    private final int[][] chroma = new int[4][Sums.LENGTH];

    private final int[] luma = new int[Sums.LENGTH];
    private YuvMatrix colours;

    /** How many planes are read. A word of U holds V too, if they are interleaved. */
    private int read;

    private int count;

    /** Which rows of U and V {@link #chroma} has, since two rows of Y share them. */
    private long uRow;

    private long vRow;

    void open(Task task, Source.Resampled source, PixelChannels channels) {
        Picture picture = source.picture();
        colours = picture.colours();
        for (int channel = 0; channel < channels.count(); channel++) {
            shifts[channel] = channels.byteOf(channel) * Byte.SIZE;
        }
        read = picture.planes().size();
        for (int i = 0; i < read; i++) {
            int operand = source.operandOf(i);
            planes[i].open(picture, i, task.memory(operand), task.offset(operand) + channels.wordOffset());
        }
        read -= colours != null && planes[U].isFollowedBy(planes[V]) ? 1 : 0;
    }

    void close() {
        for (PlaneReader plane : planes) {
            plane.close();
        }
    }

    void alongRow(Taps across, int firstOutput, int outputs) {
        count = outputs;
        uRow = NO_ROW;
        for (int i = 0; i < read; i++) {
            planes[i].alongRow(across, firstOutput, outputs);
        }
    }

    void downColumn(int[] rows, int length) {
        count = length;
        for (int i = 0; i < read; i++) {
            planes[i].downColumn(rows, length);
        }
    }

    /**
     * Reads one tap into {@link #first} and, if {@code both}, the next into {@link #second}. A single tap must be tap
     * 0.
     */
    void readTaps(int row, int tap, boolean both) {
        planes[Y].readTaps(row, tap, first, both ? second : null);
        if (colours == null) {
            return;
        }
        if (tap > 0 || planes[U].row(row) != uRow || planes[V].row(row) != vRow) {
            for (int i = U; i < read; i++) {
                planes[i].readTaps(row, tap, chroma[i - U], both ? chroma[i - U + 2] : null);
            }
            uRow = tap > 0 ? NO_ROW : planes[U].row(row);
            vRow = planes[V].row(row);
        }
        toRgb(both);
    }

    void readColumns(int column) {
        planes[Y].readColumns(column, first, second);
        if (colours != null) {
            for (int i = U; i < read; i++) {
                planes[i].readColumns(column, chroma[i - U], chroma[i - U + 2]);
            }
            toRgb(true);
        }
    }

    private void toRgb(boolean both) {
        int vLine = read > V ? 1 : 0;
        int vShift = read > V ? 0 : Byte.SIZE;
        toRgb(first, chroma[0], chroma[vLine], vShift);
        if (both) {
            toRgb(second, chroma[2], chroma[2 + vLine], vShift);
        }
    }

    private void toRgb(int[] words, int[] u, int[] v, int vShift) {
        scaleLuma(words, luma, count, colours.black(), colours.luma());

        green(luma, u, v, vShift, words, count, colours.greenBias(), colours.greenU(), colours.greenV());
        addColour(luma, v, vShift, words, count, colours.redBias(), colours.redV(), 0);
        addColour(luma, u, 0, words, count, colours.blueBias(), colours.blueU(), 16);
    }

    private static void scaleLuma(int[] words, int[] luma, int count, int black, int factor) {
        for (int i = 0; i < count; i++) {
            luma[i] = Math.max(words[i] & 0xFF, black) * factor;
        }
    }

    private static void green(
            int[] luma, int[] u, int[] v, int vShift, int[] words, int count, int bias, int ofU, int ofV) {
        for (int i = 0; i < count; i++) {
            int sum = luma[i] + bias + (u[i] & 0xFF) * ofU + ((v[i] >> vShift) & 0xFF) * ofV;
            words[i] = Math.min(Math.max(sum >> YuvMatrix.BITS, 0), 255) << Byte.SIZE;
        }
    }

    private static void addColour(
            int[] luma, int[] samples, int from, int[] words, int count, int bias, int factor, int to) {
        for (int i = 0; i < count; i++) {
            int sum = luma[i] + bias + ((samples[i] >> from) & 0xFF) * factor;
            words[i] |= Math.min(Math.max(sum >> YuvMatrix.BITS, 0), 255) << to;
        }
    }
}
