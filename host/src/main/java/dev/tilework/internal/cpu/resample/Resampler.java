package dev.tilework.internal.cpu.resample;

import static java.lang.Math.ceilDiv;

import dev.tilework.internal.cpu.loop.ParallelLoop;
import dev.tilework.internal.cpu.loop.Task;
import dev.tilework.internal.layout.Shapes;
import dev.tilework.internal.move.PixelChannels;
import dev.tilework.internal.move.Region;
import dev.tilework.internal.move.Source;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * A region that reads a picture. It is cut into strips of columns, and those into blocks of rows, which threads share. A
 * strip's source rows are resampled across as they are needed, convolved down, and written through the region's steps.
 */
public final class Resampler implements ParallelLoop {

    /** Each block sets up its columns, which costs about as much as two rows. */
    private static final int BLOCK_ROWS = 32;

    /** Fewer source rows are not worth a band, or a thread. */
    private static final int MIN_BAND_ROWS = 128;

    private final Region region;
    private final Source.Resampled source;
    private final RowWriter writer;

    /** The region's dim for channels. Rows and columns follow it. */
    private final int channelDim;

    private final int channels;
    private final boolean picks;
    private final boolean byRows;
    private final int stripColumns;
    private final int strips;
    private final int blockRows;
    private final int blocksInStrip;
    private final long blockCost;

    /** A thread's working arrays for one type of image. */
    private static class Stages<A> {
        final Sums<A> sums;
        final Pixels pixels = new Pixels();
        final int[] words = new int[Sums.LENGTH];
        final AcrossRows<A> rows;
        final AcrossColumns<A> columns;
        final Convolver<A> down;

        Stages(Sums<A> sums) {
            this.sums = sums;
            rows = new AcrossRows<>(sums, pixels);
            columns = new AcrossColumns<>(sums, pixels);
            down = new Convolver<>(sums);
        }
    }

    private static final class ByteStages extends Stages<int[]> {
        ByteStages() {
            super(new ByteSums());
        }
    }

    private static final class FloatStages extends Stages<float[]> {
        FloatStages() {
            super(new FloatSums());
        }
    }

    public Resampler(Region region, Source.Resampled source, int threads) {
        this.region = region;
        this.source = source;
        channelDim = region.rank() - 3;
        channels = (int) region.extent(channelDim);
        writer = new RowWriter(region, source.picture());
        picks = source.down().picks() && source.across().picks();
        int height = source.down().count();
        int width = source.across().count();
        byRows = source.across().width() <= AcrossRows.MAX_TAPS;
        int widest = byRows ? writer.widest() : AcrossColumns.MAX_COLUMNS;
        stripColumns = ceilDiv(width, ceilDiv(width, widest));
        strips = ceilDiv(width, stripColumns);
        int sourceRows = source.down().sourcesRead(0, height);
        // Bands are as tall as they can be while each thread still has one.
        long forThreads = Math.min(ceilDiv(threads, images() * strips), sourceRows / MIN_BAND_ROWS);
        blockRows = byRows
                ? BLOCK_ROWS
                : (int) ceilDiv(height, Math.max(ceilDiv(sourceRows, AcrossColumns.MAX_ROWS), forThreads));
        blocksInStrip = ceilDiv(height, blockRows);
        // A tap of one channel takes about as long as copying two bytes.
        long taps = (long) sourceRows * source.across().width()
                + (long) height * (source.down().width() + 2);
        blockCost = ceilDiv(2 * taps * channels * stripColumns, blocksInStrip);
    }

    @Override
    public long cost() {
        return images() * strips * blocksInStrip * blockCost;
    }

    private long images() {
        return Shapes.product(region.extents(), 0, channelDim);
    }

    @Override
    public void run(Task task, long from, long to) {
        Stages<?> stages = source.picture().isFloat()
                ? task.scratch().kept(FloatStages.class, FloatStages::new)
                : task.scratch().kept(ByteStages.class, ByteStages::new);
        try {
            forEachTile(from, to, part -> resample(task, stages, part));
        } finally {
            stages.pixels.close();
        }
    }

    private void forEachTile(long from, long to, Consumer<OutputTile> action) {
        long end = ceilDiv(to, blockCost);
        for (long block = ceilDiv(from, blockCost); block < end; ) {
            long strip = block / blocksInStrip;
            long last = Math.min(end, (strip + 1) * blocksInStrip);
            int column = (int) (strip % strips) * stripColumns;
            long image = strip / strips;
            action.accept(new OutputTile(
                    region.sourceOffset() + region.walk(image, channelDim, region.sourceStrides()),
                    region.targetAt(image, channelDim) + column * region.targetStride(channelDim + 2),
                    region.firstEntry()
                            + region.walk(image, channelDim, region.entryStrides())
                            + column * region.entryStride(channelDim + 2),
                    column,
                    Math.min(stripColumns, source.across().count() - column),
                    (int) (block - strip * blocksInStrip) * blockRows,
                    (int) Math.min(
                            (last - strip * blocksInStrip) * blockRows,
                            source.down().count())));
            block = last;
        }
    }

    private <A> void resample(Task task, Stages<A> stages, OutputTile part) {
        stages.pixels.open(task, source, PixelChannels.of(region, source.picture(), part.source()));
        A line = stages.sums.of(task.scratch().tile());
        Convolver.LineSink<A> output = writer.of(task, part, stages.sums, stages.words);
        if (picks) {
            pick(stages, part, line, output);
            return;
        }
        Convolver.LineSource<A> across = byRows
                ? stages.rows.start(source.across(), part.firstColumn(), part.columns(), channels)
                : stages.columns.start(
                        source, part.fromRow(), part.toRow(), part.firstColumn(), part.columns(), channels);
        stages.down.run(source.down(), part.fromRow(), part.toRow(), channels, part.columns(), across, line, output);
    }

    /** Each output is one source pixel, as with a nearest filter or with YUV at its own size. */
    private <A> void pick(Stages<A> stages, OutputTile part, A line, Convolver.LineSink<A> output) {
        Pixels pixels = stages.pixels;
        pixels.alongRow(source.across(), part.firstColumn(), part.columns());
        for (int row = part.fromRow(); row < part.toRow(); row++) {
            pixels.readTaps(source.down().first(row), 0, false);
            for (int channel = 0; channel < channels; channel++) {
                stages.sums.unpack(pixels.first, pixels.shifts[channel], Byte.SIZE, line, part.columns());
                output.write(row, channel, line);
            }
        }
    }

    @Override
    public Stream<String> routines() {
        return Stream.of(picks ? "Resampler" : byRows ? "AcrossRows" : "AcrossColumns");
    }
}
