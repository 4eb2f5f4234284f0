package dev.tilework.internal.cpu;

import static java.lang.Math.ceilDiv;

import dev.tilework.internal.move.Convert;
import dev.tilework.internal.move.Region;
import dev.tilework.internal.move.Step;
import dev.tilework.internal.number.ElementType;
import java.util.ArrayList;
import java.util.List;

/** Takes a region through its steps a tile at a time: it loads the tile into arrays, runs each pass on it, and stores it. */
final class Converter implements Mover {
    /** A transposed tile reads this many lines of the source, which stay in the cache while it moves along them. */
    private static final int TRANSPOSED_COLUMNS = 64;

    /** Rows this long pay for their own tile, in which a scale then has one entry. */
    private static final int LONG_ROW = 128;

    private static final int FEW_CHANNELS = 8;

    private final ElementType from;
    private final ElementType to;
    private final Tile.Pass[] passes;

    Converter(Convert.Steps steps) {
        from = steps.from();
        to = steps.to();
        List<Tile.Pass> all = new ArrayList<>();
        for (Step step : steps.steps()) {
            all.addAll(
                    switch (step) {
                        case Step.Cast cast -> CastPasses.of(cast.from(), cast.to());
                        case Step.Scale scale -> ScalePasses.of(scale);
                        case Step.Ndtri ndtri -> NdtriPasses.of(ndtri.from());
                    });
        }
        passes = all.toArray(new Tile.Pass[0]);
    }

    @Override
    public void move(Region region, Task task) {
        int across = region.closerInSource();
        planes(
                region,
                task,
                0,
                across >= 0 ? across : region.innermost() - 1,
                region.sourceOffset(),
                region.targetOffset(),
                region.firstEntry());
    }

    /** Visits each index of the dims other than the tile's two. */
    private void planes(Region region, Task task, int dim, int outer, long source, long target, long entry) {
        if (dim >= region.innermost()) {
            plane(region, task, outer, source, target, entry);
            return;
        }
        for (long i = 0; i < (dim == outer ? 1 : region.extent(dim)); i++) {
            planes(
                    region,
                    task,
                    dim + 1,
                    outer,
                    source + i * region.sourceStride(dim),
                    target + i * region.targetStride(dim),
                    entry + i * region.entryStride(dim));
        }
    }

    private void plane(Region region, Task task, int outer, long source, long target, long entry) {
        int inner = region.innermost();
        long width = region.extent(inner);
        long height = outer < 0 ? 1 : region.extent(outer);
        long sourceDown = outer < 0 ? 0 : region.sourceStride(outer);
        long targetDown = outer < 0 ? 0 : region.targetStride(outer);
        long entryDown = outer < 0 ? 0 : region.entryStride(outer);
        long sourceAlong = region.sourceStride(inner);
        boolean transposed = sourceDown != 0 && Math.abs(sourceDown) < Math.abs(sourceAlong);
        int columns = (int) Math.min(width, transposed && height > FEW_CHANNELS ? TRANSPOSED_COLUMNS : Tile.ELEMENTS);
        int rows = columns >= LONG_ROW && (entryDown != 0 || transposed) ? 1 : Tile.ELEMENTS / columns;
        long bands = ceilDiv(height, rows);
        long strips = ceilDiv(width, columns);
        Tile tile = task.scratch().tile();
        // Tiles follow each other along the source.
        for (long slow = 0; slow < (transposed ? strips : bands); slow++) {
            for (long fast = 0; fast < (transposed ? bands : strips); fast++) {
                long row = (transposed ? fast : slow) * rows;
                long column = (transposed ? slow : fast) * columns;
                tile.shape((int) Math.min(rows, height - row), (int) Math.min(columns, width - column));
                tile.entries(
                        entry + row * entryDown + column * region.entryStride(inner),
                        entryDown,
                        region.entryStride(inner));
                TileMemory.load(
                        tile,
                        from,
                        task,
                        region.source(),
                        source + row * sourceDown + column * sourceAlong,
                        sourceDown,
                        sourceAlong);
                for (Tile.Pass pass : passes) {
                    pass.run(tile, tile.rows * tile.columns);
                }
                TileMemory.store(
                        tile,
                        to,
                        task,
                        region.target(),
                        target + row * targetDown + column * region.targetStride(inner),
                        targetDown,
                        region.targetStride(inner));
            }
        }
    }
}
