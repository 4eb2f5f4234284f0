package dev.tilework.internal.cpu.resample;

import dev.tilework.internal.image.Rounding;
import dev.tilework.internal.image.Taps;
import java.util.List;

/** Resamples one row at a time, with a weight for each pixel. Each tap is gathered anew, so this is for filters with few. */
final class AcrossRows<A> implements Convolver.LineSource<A> {
    static final int MAX_TAPS = 4;

    private final Sums<A> sums;
    private final Pixels pixels;
    private final int[][] weights = new int[MAX_TAPS][Sums.LENGTH];
    private Rounding rounding;
    private int taps;
    private int channels;
    private int count;

    AcrossRows(Sums<A> sums, Pixels pixels) {
        this.sums = sums;
        this.pixels = pixels;
    }

    AcrossRows<A> start(Taps across, int firstOutput, int outputs, int channelCount) {
        rounding = across.rounding();
        taps = across.width();
        channels = channelCount;
        count = outputs;
        pixels.alongRow(across, firstOutput, outputs);
        for (int tap = 0; tap < ((taps + 1) & -2); tap++) {
            for (int i = 0; i < outputs; i++) {
                weights[tap][i] = across.weight(firstOutput + i, tap);
            }
        }
        return this;
    }

    @Override
    public void read(int row, List<A> lines) {
        for (int tap = 0; tap < taps; tap += 2) {
            pixels.readTaps(row, tap, true);
            for (int channel = 0; channel < channels; channel++) {
                A line = lines.get(channel);
                sums.addPixels(
                        tap == 0 ? sums.nothing() : line,
                        pixels,
                        channel,
                        weights[tap],
                        weights[tap + 1],
                        line,
                        count,
                        tap + 2 < taps ? null : rounding);
            }
        }
    }
}
