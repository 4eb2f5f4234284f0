package dev.tilework.internal.cpu.resample;

import dev.tilework.internal.image.Taps;
import dev.tilework.internal.move.Source;
import java.util.ArrayList;
import java.util.List;

/**
 * Resamples across many rows at once, for filters with many taps. It transposes a band of rows so that each column is a
 * line and each pixel is gathered once, convolves those lines, and transposes the results back as rows are asked for.
 */
final class AcrossColumns<A> implements Convolver.LineSource<A> {
    /** Short lines spend their time starting loops: bands of 384 rows take a tenth longer. */
    static final int MAX_ROWS = 1248;

    /** With this many, a band takes about a megabyte. */
    static final int MAX_COLUMNS = 256;

    /** An odd number of cache lines, so that a row's elements lie in different sets. */
    private static final int PITCH = MAX_ROWS | 16;

    private final Sums<A> sums;
    private final Pixels pixels;
    private final Convolver<A> convolver;
    private final Convolver.LineSource<A> columnReader = this::readColumn;
    private final Convolver.LineSink<A> columnWriter = this::keepColumn;
    private final A column;
    private final int[] words = new int[Sums.LENGTH];

    /**
     * The band's results, column by column. A word holds as many channels as fit, since transposing is the costly part.
     */
    private final List<int[]> band = new ArrayList<>();

    private final int[] rows = new int[MAX_ROWS];

    private Source.Resampled source;
    private int firstColumn;
    private int columns;
    private int channels;
    private int channelBits;

    /** The output row that the next band starts in, and one past the last. */
    private int outputRow;

    private int endRow;

    private int bandRows;
    private int height;
    private int taken;

    /** The source column that the pixels' second line holds. */
    private int secondColumn;

    AcrossColumns(Sums<A> sums, Pixels pixels) {
        this.sums = sums;
        this.pixels = pixels;
        convolver = new Convolver<>(sums);
        column = sums.newLine();
    }

    /** Prepares to read the source rows that a range of output rows needs. */
    AcrossColumns<A> start(
            Source.Resampled of, int fromRow, int toRow, int firstOutput, int outputs, int channelCount) {
        source = of;
        outputRow = fromRow;
        endRow = toRow;
        firstColumn = firstOutput;
        columns = outputs;
        channels = channelCount;
        int needed = of.down().sourcesRead(fromRow, toRow);
        bandRows = Math.ceilDiv(needed, Math.ceilDiv(needed, MAX_ROWS));
        height = 0;
        taken = 0;
        channelBits = sums.bitsAfter(of.across().rounding());
        while (band.size() * Integer.SIZE < channels * channelBits) {
            band.add(new int[MAX_COLUMNS * PITCH]);
        }
        return this;
    }

    @Override
    public void read(int row, List<A> lines) {
        if (taken == height) {
            makeBand(row);
        }
        for (int channel = 0; channel < channels; channel++) {
            int bit = channel * channelBits;
            if (bit % Integer.SIZE == 0) {
                takeRow(band.get(bit / Integer.SIZE), taken, words, columns);
            }
            sums.unpack(words, bit % Integer.SIZE, channelBits, lines.get(channel), columns);
        }
        taken++;
    }

    private static void takeRow(int[] band, int row, int[] words, int count) {
        for (int i = 0; i < count; i++) {
            words[i] = band[row + i * PITCH];
        }
    }

    private void makeBand(int firstRow) {
        Taps down = source.down();
        height = 0;
        taken = 0;
        for (int row = firstRow; height < bandRows && outputRow < endRow; ) {
            row = Math.max(row, down.first(outputRow));
            if (row < down.end(outputRow)) {
                rows[height++] = row++;
            } else {
                outputRow++;
            }
        }
        pixels.downColumn(rows, height);
        secondColumn = -1;
        convolver.run(
                source.across(),
                firstColumn,
                firstColumn + columns,
                channels,
                height,
                columnReader,
                column,
                columnWriter);
    }

    private void readColumn(int index, List<A> lines) {
        boolean gathered = index == secondColumn;
        if (!gathered) {
            pixels.readColumns(index);
            secondColumn = index + 1;
        }
        for (int channel = 0; channel < channels; channel++) {
            sums.unpack(
                    gathered ? pixels.second : pixels.first,
                    pixels.shifts[channel],
                    Byte.SIZE,
                    lines.get(channel),
                    height);
        }
    }

    private void keepColumn(int output, int channel, A values) {
        int bit = channel * channelBits;
        sums.pack(values, bit % Integer.SIZE, bit % Integer.SIZE > 0, words, height);
        if (channel == channels - 1 || (bit + channelBits) % Integer.SIZE == 0) {
            System.arraycopy(words, 0, band.get(bit / Integer.SIZE), (output - firstColumn) * PITCH, height);
        }
    }
}
