package dev.tilework.internal.inspect;

import static java.lang.Math.ceilDiv;

import dev.tilework.internal.ascend.AscendTiling;
import dev.tilework.internal.ascend.Batches;
import dev.tilework.internal.ascend.Grid;
import dev.tilework.internal.backend.Plan;
import dev.tilework.internal.cpu.Schedule;
import dev.tilework.internal.gpu.ColumnGroup;
import dev.tilework.internal.gpu.Geometry;
import dev.tilework.internal.gpu.GpuTiling;
import dev.tilework.internal.gpu.Piece;
import dev.tilework.internal.gpu.Strip;
import dev.tilework.internal.inspect.Inspector.Tile;
import dev.tilework.internal.move.Matrix;
import dev.tilework.internal.move.Move;
import dev.tilework.internal.move.Region;
import java.util.function.LongFunction;
import java.util.function.LongUnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Lists the output bytes that each block of a plan writes, for the picture of a join, pad or ndtri into a dense output. */
final class Tiles {
    private Tiles() {}

    /** The stream is lazy, since a large plan has millions. */
    static Stream<Tile> of(Move move, Plan<?> plan) {
        if (plan.tiling() instanceof GpuTiling tiling) {
            return onGpu(move, plan, tiling);
        }
        if (plan.tiling() instanceof Schedule schedule) {
            return each(
                    plan.blocks(),
                    task -> schedule.written((int) task).map(part -> Tile.run(task, part.offset(), part.bytes())));
        }
        return switch ((AscendTiling) plan.tiling()) {
            case AscendTiling.Rectangles rectangles -> ofGrid(rectangles.grid());
            case AscendTiling.Regions regions -> ofBatches(regions.batches());
        };
    }

    private static Stream<Tile> onGpu(Move move, Plan<?> plan, GpuTiling tiling) {
        long bytes = move.outputBytes();
        return switch (tiling) {
            case GpuTiling.Nothing _ -> Stream.empty();
            case GpuTiling.Pieces pieces ->
                each(pieces.pieces().size(), index -> ofPiece(pieces, (int) index, move.phases()));
            case GpuTiling.Staged staged -> ofStaged(staged);
            case GpuTiling.PadAligned _ -> linear(bytes, Geometry.CHUNK_BYTES, plan.blocks());
            case GpuTiling.PadShifted shifted ->
                linear(bytes, shifted.tileRows() * shifted.border().row().extent(), plan.blocks());
            case GpuTiling.PadStaged staged -> ofPlanes(staged, plan.blocks());
            case GpuTiling.DenseNdtri _ -> {
                long chunk = (long) plan.threads() * Geometry.SLOTS_PER_THREAD * Geometry.VECTOR;
                yield linear(bytes, chunk, ceilDiv(bytes, chunk))
                        .map(tile -> Tile.run(tile.block() % plan.blocks(), tile.offset(), tile.width()));
            }
            case GpuTiling.Converted converted ->
                converted.strips().stream().flatMap(strip -> ofStrip(converted, strip));
        };
    }

    /** Row by row, each with the block of its first slot. */
    private static Stream<Tile> ofStrip(GpuTiling.Converted tiling, Strip strip) {
        Region region = strip.region();
        return LongStream.range(0, region.runs()).mapToObj(run -> {
            long slot = (long) ((double) run / region.runs() * strip.slots());
            return ofRun((strip.firstChunk() + slot / tiling.chunkSlots()) / tiling.chunksPerBlock(), region, run);
        });
    }

    private static Stream<Tile> ofGrid(Grid grid) {
        return each(grid.cores(), core -> ofCore(grid, core));
    }

    private static Stream<Tile> each(long count, LongFunction<Stream<Tile>> tiles) {
        return LongStream.range(0, count).boxed().flatMap(tiles::apply);
    }

    private static Stream<Tile> linear(long bytes, long share, long blocks) {
        return LongStream.range(0, blocks)
                .mapToObj(block -> Tile.run(block, block * share, Math.min(share, bytes - block * share)));
    }

    private static Stream<Tile> ofCore(Grid grid, long core) {
        Matrix matrix = grid.matrix();
        long top = core / grid.coresAcross() * grid.coreRows();
        long left = core % grid.coresAcross() * grid.coreBytes();
        long height = Math.min(grid.coreRows(), matrix.rows() - top);
        long width = Math.min(grid.coreBytes(), matrix.rowBytes() - left);
        long across = ceilDiv(width, grid.tileBytes());
        return LongStream.range(0, ceilDiv(height, grid.tileRows()) * across).mapToObj(tile -> {
            long row = tile / across * grid.tileRows();
            long column = tile % across * grid.tileBytes();
            return new Tile(
                    core,
                    (top + row) * matrix.targetStride() + left + column,
                    Math.min(grid.tileBytes(), width - column),
                    Math.min(grid.tileRows(), height - row),
                    matrix.targetStride());
        });
    }

    private static Stream<Tile> ofBatches(Batches batches) {
        return each(
                batches.cores(), core -> batches.ofCore((int) core).stream().flatMap(region -> ofRegion(core, region)));
    }

    private static Stream<Tile> ofRegion(long block, Region region) {
        return LongStream.range(0, region.runs()).mapToObj(run -> ofRun(block, region, run));
    }

    private static Tile ofRun(long block, Region region, long run) {
        return Tile.run(
                block, region.targetBytes(region.targetAt(run, region.rank())), region.targetBytes(region.run()));
    }

    private static Stream<Tile> ofPiece(GpuTiling.Pieces tiling, int index, int[] phases) {
        Piece piece = tiling.pieces().get(index);
        LongUnaryOperator blockOfChunk =
                chunk -> (tiling.worker() == GpuTiling.Pieces.Worker.WARP ? index : piece.firstChunk() + chunk)
                        / tiling.chunksPerBlock();
        if (piece.mode() != Piece.Mode.TRANSPOSE) {
            int phase =
                    piece.mode() == Piece.Mode.UNITS ? 0 : phases[piece.region().target()];
            return ofSlots(
                    piece, phase, slot -> blockOfChunk.applyAsLong(slot / Geometry.CHUNK_SLOTS), Geometry.CHUNK_SLOTS);
        }
        return each(piece.slots(), tile -> ofRegion(blockOfChunk.applyAsLong(tile), transposedTile(piece, tile)));
    }

    private static Region transposedTile(Piece piece, long tile) {
        Region region = piece.region();
        int last = region.rank() - 1;
        int along = region.transposedDim();
        long rest = tile;
        for (int dim : IntStream.concat(
                        IntStream.of(last, along),
                        IntStream.iterate(last - 1, d -> d >= 0, d -> d - 1).filter(d -> d != along))
                .toArray()) {
            long side = dim == last ? piece.tileAlongTarget() : dim == along ? piece.tileAlongSource() : 1;
            long tiles = ceilDiv(region.extents()[dim], side);
            region = region.narrow(
                    dim, rest % tiles * side, Math.min(side, region.extents()[dim] - rest % tiles * side));
            rest /= tiles;
        }
        return region;
    }

    /** Each run's slots, cut where a group of {@code together} slots ends. */
    private static Stream<Tile> ofSlots(Piece piece, int phase, LongUnaryOperator blockOfSlot, int together) {
        Region region = piece.region();
        return each(piece.slots() / piece.slotsPerRun(), run -> {
            long start = region.targetAt(run, region.rank());
            long before = piece.mode() == Piece.Mode.UNITS ? 0 : (phase + start) & 15;
            long first = run * piece.slotsPerRun();
            long end = first + piece.slotsPerRun();
            return LongStream.iterate(first, slot -> slot < end, slot -> (slot / together + 1) * together)
                    .mapToObj(slot -> {
                        long from = Math.max((slot - first) * piece.unit() - before, 0);
                        long to = Math.min(
                                (Math.min((slot / together + 1) * together, end) - first) * piece.unit() - before,
                                region.run());
                        return Tile.run(blockOfSlot.applyAsLong(slot), start + from, Math.max(to - from, 0));
                    });
        });
    }

    private static Stream<Tile> ofStaged(GpuTiling.Staged staged) {
        Matrix matrix = staged.matrix();
        int groups = staged.groups().size();
        return LongStream.range(0, ceilDiv(matrix.rows(), staged.tileRows()) * groups)
                .mapToObj(tile -> {
                    ColumnGroup group = staged.groups().get((int) (tile % groups));
                    long row = tile / groups * staged.tileRows();
                    return new Tile(
                            tile % ((long) groups * staged.blocksPerGroup()),
                            row * matrix.targetStride() + group.column(),
                            group.width(),
                            Math.min(staged.tileRows(), matrix.rows() - row),
                            matrix.targetStride());
                });
    }

    private static Stream<Tile> ofPlanes(GpuTiling.PadStaged staged, long blocks) {
        long slabs = staged.border().axes().get(staged.axis()).extent();
        long slab = staged.border().slabBytes(staged.axis());
        int turns = staged.turns();
        int each = staged.blocksPerBand();
        return each(blocks / each, band -> {
            long column = band / turns % staged.cuts() * staged.cutBytes();
            long start = (band / turns / staged.cuts() * slabs + band % turns) * slab + column;
            long rows = ceilDiv(slabs - band % turns, turns);
            long width = Math.min(staged.cutBytes(), slab - column);
            return LongStream.range(0, ceilDiv(rows, staged.tileRows()))
                    .mapToObj(tile -> Tile.run(
                            band * each + tile % each,
                            start + tile * staged.tileRows() * turns * slab,
                            Math.min(staged.tileRows(), rows - tile * staged.tileRows()) * width));
        });
    }
}
