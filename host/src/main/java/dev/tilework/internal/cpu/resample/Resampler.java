package dev.tilework.internal.cpu.resample;

import static java.lang.Math.ceilDiv;

import dev.tilework.internal.cpu.convert.TileSide;
import dev.tilework.internal.cpu.tile.Passes;
import dev.tilework.internal.cpu.tile.Tile;
import dev.tilework.internal.cpu.walk.Sweep;
import dev.tilework.internal.cpu.walk.Task;
import dev.tilework.internal.layout.Shapes;
import dev.tilework.internal.move.PixelChannels;
import dev.tilework.internal.move.Region;
import dev.tilework.internal.move.Source;
import dev.tilework.internal.move.Step;
import dev.tilework.internal.number.ElementType;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * A region that reads a picture. It is cut into strips of columns, and those into blocks of rows, which threads share. A
 * strip's source rows are resampled across as they are needed, convolved down, and written through the region's steps.
 */
public final class Resampler implements Sweep {
    private static final ElementType INT32 = new ElementType("int32", 32, ElementType.Kind.SIGNED, null);

    /** A block of fewer rows would repeat too much of the work that it shares with its neighbours. */
    private static final int MIN_BLOCK_ROWS = 16;

    private final Region region;
    private final Source.Resampled source;
    private final Passes passes;
    private final TileSide out;

    /** The region's dim for channels. Rows and columns follow it. */
    private final int channelDim;

    private final int channels;
    private final boolean byRows;
    private final int stripColumns;
    private final int strips;
    private final int blockRows;
    private final int blocksInStrip;
    private final long blockCost;

    /** What a thread keeps for one type of image. */
    private static class Stages<A> {
        final Sums<A> sums;
        final Pixels pixels = new Pixels();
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

    /** Some blocks of one strip. Offsets count elements, and are those of the strip's first row. */
    private record Part(long source, long target, long entry, int firstColumn, int columns, int fromRow, int toRow) {}

    public Resampler(Region region, Source.Resampled source) {
        this.region = region;
        this.source = source;
        channelDim = region.rank() - 3;
        channels = (int) region.extent(channelDim);
        List<Step> steps = source.picture().isFloat() ? region.steps() : fromInts(region.steps());
        passes = new Passes(steps);
        int height = source.down().count();
        int width = source.across().count();
        byRows = source.across().width() <= AcrossRows.MAX_TAPS;
        int widest = Math.min(
                byRows ? Integer.getInteger("L", Sums.MAX_LINE) : AcrossColumns.MAX_COLUMNS, passes.elements());
        stripColumns = ceilDiv(width, ceilDiv(width, widest));
        strips = ceilDiv(width, stripColumns);
        int sourceRows = source.down().sourcesRead(0, height);
        blockRows = byRows ? MIN_BLOCK_ROWS : ceilDiv(height, ceilDiv(sourceRows, AcrossColumns.MAX_ROWS));
        blocksInStrip = ceilDiv(height, blockRows);
        // A tap of one channel takes about as long as copying two bytes.
        long taps = (long) sourceRows * source.across().width()
                + (long) height * (source.down().width() + 2);
        blockCost = ceilDiv(2 * taps * channels * stripColumns, blocksInStrip);
        ElementType type = region.steps().isEmpty()
                ? source.picture().type()
                : region.steps().getLast().to();
        out = new TileSide(type, 0, region.targetBytes(region.targetStride(channelDim + 2)), 1, stripColumns, false);
    }

    /** Sums of bytes lie in ints, from which a cast is quicker than from bytes. */
    private static List<Step> fromInts(List<Step> steps) {
        ElementType to = steps.isEmpty() ? ElementType.UINT8 : steps.getFirst().to();
        List<Step> rest = steps.isEmpty() ? steps : steps.subList(1, steps.size());
        if (to.kind() == ElementType.Kind.FLOAT && to.bits() < Float.SIZE) {
            return Step.chained(
                    List.of(new Step.Cast(INT32, ElementType.FLOAT32), new Step.Cast(ElementType.FLOAT32, to)), rest);
        }
        return to.equals(INT32) ? rest : Step.chained(List.of(new Step.Cast(INT32, to)), rest);
    }

    @Override
    public long cost() {
        return Shapes.product(region.extents(), 0, channelDim) * strips * blocksInStrip * blockCost;
    }

    @Override
    public void run(Task task, long from, long to) {
        Stages<?> stages = source.picture().isFloat()
                ? task.scratch().kept(FloatStages.class, FloatStages::new)
                : task.scratch().kept(ByteStages.class, ByteStages::new);
        try {
            forEachPart(from, to, part -> resample(task, stages, part));
        } finally {
            stages.pixels.close();
        }
    }

    private void forEachPart(long from, long to, Consumer<Part> action) {
        long end = ceilDiv(to, blockCost);
        for (long block = ceilDiv(from, blockCost); block < end; ) {
            long strip = block / blocksInStrip;
            long last = Math.min(end, (strip + 1) * blocksInStrip);
            int column = (int) (strip % strips) * stripColumns;
            long image = strip / strips;
            action.accept(new Part(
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

    private <A> void resample(Task task, Stages<A> stages, Part part) {
        stages.pixels.open(task, source, PixelChannels.of(region, source.picture(), part.source));
        Convolver.Input<A> across = byRows
                ? stages.rows.start(source.across(), part.firstColumn, part.columns, channels)
                : stages.columns.start(source, part.fromRow, part.toRow, part.firstColumn, part.columns, channels);
        Tile tile = task.scratch().tile();
        tile.shape(1, part.columns);
        stages.down.run(
                source.down(),
                part.fromRow,
                part.toRow,
                channels,
                part.columns,
                across,
                stages.sums.of(tile),
                (row, channel, _) -> write(task, tile, part, row, channel));
    }

    private void write(Task task, Tile tile, Part part, int row, int channel) {
        tile.entries(
                part.entry + channel * region.entryStride(channelDim) + row * region.entryStride(channelDim + 1),
                0,
                region.entryStride(channelDim + 2));
        passes.run(tile, task.arguments());
        out.move(
                tile,
                1,
                part.columns,
                task.memory(region.target()),
                task.offset(region.target()) + targetOf(part, row, channel, 0));
    }

    private long targetOf(Part part, int row, int channel, int column) {
        return region.targetBytes(part.target
                + channel * region.targetStride(channelDim)
                + row * region.targetStride(channelDim + 1)
                + column * region.targetStride(channelDim + 2));
    }

    @Override
    public Stream<Stretch> written(long from, long to) {
        Stream.Builder<Stretch> elements = Stream.builder();
        forEachPart(from, to, part -> {
            for (int i = 0; i < (part.toRow - part.fromRow) * part.columns * channels; i++) {
                int pixel = i / channels;
                elements.add(new Stretch(
                        targetOf(part, part.fromRow + pixel / part.columns, i % channels, pixel % part.columns),
                        region.targetBytes(1)));
            }
        });
        return elements.build();
    }

    @Override
    public Stream<String> movers() {
        return Stream.of(byRows ? "AcrossRows" : "AcrossColumns");
    }
}
