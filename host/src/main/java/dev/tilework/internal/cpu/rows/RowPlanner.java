package dev.tilework.internal.cpu.rows;

import dev.tilework.internal.cpu.jit.Row;
import dev.tilework.internal.cpu.jit.RowProfile;
import dev.tilework.internal.cpu.lookup.Gatherer;
import dev.tilework.internal.cpu.lookup.SpanWriter;
import dev.tilework.internal.cpu.loop.ConvertedRun;
import dev.tilework.internal.cpu.loop.LoopNest;
import dev.tilework.internal.cpu.loop.ParallelLoop;
import dev.tilework.internal.cpu.tile.Passes;
import dev.tilework.internal.cpu.transpose.Transposer;
import dev.tilework.internal.move.Lookup;
import dev.tilework.internal.move.Region;
import dev.tilework.internal.move.Source;
import dev.tilework.internal.move.Step;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Plans regions that interleave in one target. Those with the same outer dims are written together, row by row. */
public final class RowPlanner {
    /** Each sequential stream of reads needs this much of a tile, for the processor's prefetcher to get going. */
    private static final int BYTES_PER_STREAM = 8 << 10;

    /** A tile should fit the second-level cache, unless that leaves a stream under {@link #MIN_BYTES_PER_STREAM}. */
    private static final int MAX_TILE_BYTES = 512 << 10;

    private static final int MIN_BYTES_PER_STREAM = 1 << 10;

    /** Tiles are sized for at least this many streams, so that the cost of starting each block's loop stays small. */
    private static final int MIN_STREAMS = 8;

    /** The most pieces in a block. Eight columns of single bytes fill a long. */
    private static final int MAX_PIECES = 8;

    private static final int FEW_PARTS = 4;

    private final Map<List<Step>, Passes> passes = new HashMap<>();
    private final boolean eager;

    /** If {@code eager}, a row's code is generated at its first call, and not once the row is hot. */
    public RowPlanner(boolean eager) {
        this.eager = eager;
    }

    public void addLoops(List<Region> group, List<ParallelLoop> loops) {
        Map<List<Long>, List<RegionColumns>> byRows = new LinkedHashMap<>();
        long streams = Math.max(group.size(), MIN_STREAMS);
        List<ParallelLoop> together = new ArrayList<>();
        long bytes = 0;
        for (Region region : group) {
            if (region.source() instanceof Source.Indexed indexed) {
                together.add(
                        indexed.lookup() instanceof Lookup.Spans spans
                                ? new SpanWriter(region, indexed, spans)
                                : new Gatherer(region, indexed));
                bytes += region.targetBytes(region.size());
                continue;
            }
            LoopNest nest = LoopNest.of(region);
            RegionColumns part = RegionColumns.of(
                    nest, region.converts() ? passes.computeIfAbsent(region.steps(), Passes::new) : null);
            if (group.size() == 1
                    && region.rank() == 0
                    && !part.compiles()
                    && region.sourceBits() >= 8
                    && region.targetBits() >= 8) {
                loops.add(new ConvertedRun(nest, part.passes(), nest.cost()));
                return;
            }
            ParallelLoop transposer =
                    Transposer.of(nest, part.passes(), part.columns().extent() > 1);
            boolean alone = Tiler.scatters(part.nest().aroundLastDim())
                    || nest.piece() >= Tiler.TILE_BYTES
                    || region.targetBits() < 8;
            bytes += nest.sizeUnder(-1);
            if (transposer != null || alone) {
                // A transpose goes first, so that the fills between its rows find their lines in the cache.
                together.add(
                        transposer != null ? 0 : together.size(),
                        transposer != null ? transposer : tiled(List.of(part), Tiler.TILE_BYTES, true));
            } else {
                streams = Math.max(
                        streams, nest.closerInSource() < 0 ? 0 : part.columns().extent());
                byRows.computeIfAbsent(rowsOf(part, byRows.size()), _ -> new ArrayList<>())
                        .add(part);
            }
        }
        long tileBytes = Math.max(Math.min(streams * BYTES_PER_STREAM, MAX_TILE_BYTES), streams * MIN_BYTES_PER_STREAM);

        for (List<RegionColumns> parts : byRows.values()) {
            parts.sort(Comparator.comparingLong(part -> part.nest().to()));
            together.add(tiled(parts, tileBytes, false));
        }
        if (together.size() < 2 || bytes <= tileBytes) {
            loops.addAll(together);
        } else {
            Preload.of(group, bytes).ifPresent(together::addFirst);
            long cost = together.stream().mapToLong(ParallelLoop::cost).sum();
            loops.add(new Interleaver(together, cost, Math.ceilDiv(cost, Math.ceilDiv(bytes, tileBytes))));
        }
    }

    /**
     * A key that is equal for parts that can share rows: the extents and target strides of all dims but the columns. A
     * part that gets no generated code has a unique key.
     */
    private static List<Long> rowsOf(RegionColumns part, long unique) {
        List<Long> rows = new ArrayList<>(List.of(part.compiles() ? -1 : unique));
        for (int dim = 0; dim < part.nest().last(); dim++) {
            rows.add(part.nest().dim(dim).extent());
            rows.add(part.nest().dim(dim).target());
        }
        return rows;
    }

    private TiledRows tiled(List<RegionColumns> parts, long tileBytes, boolean alone) {
        RegionColumns first = parts.getFirst();
        long rowBytes = 0;
        for (RegionColumns part : parts) {
            rowBytes += part.columns().extent() * part.nest().piece();
        }
        LoopNest outer = first.nest().aroundLastDim();
        Tiler tiles = Tiler.of(outer.with(outer.dims(), rowBytes), tileBytes, alone);
        LoopNest order = tiles.nest();
        int along = first.compiles() ? tiles.loopDim(-1) : order.last();
        // The rows of the passes' tile follow the dim that is closest in the target, wherever the tiler has put it.
        for (int dim = tiles.split(); !first.compiles() && dim < order.last(); dim++) {
            along = order.dim(dim).target() < order.dim(along).target() ? dim : along;
        }
        List<RegionColumns> ordered = alone
                ? List.of(first.with(first.nest()
                        .with(order.around(first.columns()).dims(), first.nest().piece())))
                : parts;
        int down = tiles.loopDim(along);
        int few = along != tiles.split() && tiles.extent(along) <= RowProfile.SAMPLE_ITERATIONS
                ? (int) tiles.extent(along)
                : 0;
        return TiledRows.of(
                tiles,
                ordered.stream().map(RegionColumns::nest).toList(),
                down,
                along,
                blocks(ordered, down, along, few));
    }

    /** Cuts a row into as few blocks as possible, each small enough for the JIT to inline all its accesses. */
    private List<ColumnBlock> blocks(List<RegionColumns> row, int down, int along, int few) {
        if (!row.getFirst().compiles()) {
            return List.of(new ColumnBlock(row, down, along, few, eager));
        }
        // With few parts, longer runs are copied as longs, since a call of the JVM's copy slows the loop's other
        // pieces. With many, a call counts for fewer accesses, so more runs fit one loop.
        int wordBytes = row.size() <= FEW_PARTS ? 2 * Row.MAX_WORD_BYTES : Row.MAX_WORD_BYTES;
        List<ColumnBlock> blocks = new ArrayList<>();
        List<RegionColumns> parts = new ArrayList<>();
        long accesses = 0;
        long pieces = 0;
        for (RegionColumns part : row) {
            int each = part.accesses(along, wordBytes);
            for (long done = 0, count; done < part.columns().extent(); done += count) {
                if (pieces == MAX_PIECES || accesses + each > Row.MAX_ACCESSES) {
                    blocks.add(new ColumnBlock(parts, down, along, few, eager));
                    parts = new ArrayList<>();
                    accesses = 0;
                    pieces = 0;
                }
                long fitting = Math.min(MAX_PIECES - pieces, (Row.MAX_ACCESSES - accesses) / each);
                count = Math.min(part.columns().extent() - done, fitting);
                parts.add(part.with(part.nest().narrowed(part.nest().last(), done, count)));
                accesses += count * each;
                pieces += count;
            }
        }
        blocks.add(new ColumnBlock(parts, down, along, few, eager));
        return blocks;
    }
}
