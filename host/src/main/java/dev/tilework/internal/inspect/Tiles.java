package dev.tilework.internal.inspect;

import static java.lang.Math.ceilDiv;

import dev.tilework.internal.ascend.AscendTiling;
import dev.tilework.internal.ascend.Batches;
import dev.tilework.internal.ascend.Grid;
import dev.tilework.internal.backend.Plan;
import dev.tilework.internal.cpu.Schedule;
import dev.tilework.internal.gpu.Geometry;
import dev.tilework.internal.gpu.GpuTiling;
import dev.tilework.internal.gpu.Piece;
import dev.tilework.internal.gpu.Rectangles;
import dev.tilework.internal.gpu.Sheet;
import dev.tilework.internal.inspect.Inspector.Tile;
import dev.tilework.internal.move.Matrix;
import dev.tilework.internal.move.Move;
import dev.tilework.internal.move.Region;
import java.util.function.LongFunction;
import java.util.function.LongUnaryOperator;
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
            case GpuTiling.Runs runs -> ofRuns(runs);
            case Rectangles rectangles -> ofGrid(rectangles.grid());
            case GpuTiling.Planes _ -> linear(bytes, plan.sharedBytes(), plan.blocks());
            case GpuTiling.PadAligned _ -> linear(bytes, Geometry.CHUNK_BYTES, plan.blocks());
            case GpuTiling.Sheets sheets -> each(sheets.sheets().size(), index -> ofSheet(sheets, (int) index));
            case GpuTiling.DenseNdtri _ -> {
                long chunk = (long) plan.threads() * Geometry.SLOTS_PER_THREAD * Geometry.VECTOR;
                yield linear(bytes, chunk, ceilDiv(bytes, chunk))
                        .map(tile -> Tile.run(tile.block() % plan.blocks(), tile.offset(), tile.width()));
            }
            case GpuTiling.DenseConvert dense ->
                linear(bytes, dense.region().targetBytes((long) Geometry.THREADS * dense.batch()), plan.blocks());
            case GpuTiling.Resampled _ -> throw new IllegalArgumentException("a resize has no picture of its tiles");
            case GpuTiling.Converted converted ->
                each(converted.strips().size(), index -> ofStrip(converted, (int) index));
        };
    }

    /** Row by row, each with the block of its first slot. */
    private static Stream<Tile> ofStrip(GpuTiling.Converted tiling, int index) {
        Region region = tiling.strips().get(index).region();
        int chunks = tiling.chunks().starts()[index + 1] - tiling.chunks().starts()[index];
        return LongStream.range(0, region.runs())
                .mapToObj(run -> ofRun(
                        tiling.chunks().blockOf(index, (long) ((double) run / region.runs() * chunks)), region, run));
    }

    private static Stream<Tile> ofRuns(GpuTiling.Runs runs) {
        int warps = Geometry.THREADS / Geometry.WARP;
        Stream<Tile> longOnes = each(runs.longRuns().size(), index -> {
            Region run = runs.longRuns().get((int) index);
            long share = (long) warps * runs.warpBytes();
            return linear(run.run(), share, ceilDiv(run.run(), share))
                    .map(tile -> Tile.run(
                            runs.firstBlocks()[(int) index] + tile.block(),
                            run.targetOffset() + tile.offset(),
                            tile.width()));
        });
        return Stream.concat(
                each(
                        runs.shortRuns().size(),
                        index -> ofRegion(index / warps, runs.shortRuns().get((int) index))),
                longOnes);
    }

    /** Where a last tile overlaps the one before it, the earlier has the bytes. */
    private static Stream<Tile> ofSheet(GpuTiling.Sheets tiling, int index) {
        Sheet sheet = tiling.sheets().get(index);
        Sheet.Pane target = sheet.panes().getFirst();
        return each(tiling.chunks().starts()[index + 1] - tiling.chunks().starts()[index], chunk -> {
            long offset = target.offset();
            long width = sheet.cellBytes();
            LongStream lines = LongStream.of(0);
            long rest = chunk;
            for (int i = 0;
                    i < sheet.axes().size();
                    rest /= sheet.axes().get(i++).tiles()) {
                Sheet.Axis axis = sheet.axes().get(i);
                long first = rest % axis.tiles() * axis.side();
                long count = Math.min(axis.side(), axis.extent() - first);
                long stride = target.strides()[i];
                offset += first * stride;
                if (stride == width) {
                    width *= count;
                } else {
                    lines = lines.flatMap(line -> LongStream.range(0, count).map(at -> line + at * stride));
                }
            }
            Tile corner = Tile.run(tiling.chunks().blockOf(index, chunk), offset, width);
            return lines.mapToObj(line -> Tile.run(corner.block(), corner.offset() + line, corner.width()));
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
        boolean whole = tiling.worker() == GpuTiling.Pieces.Worker.WARP;
        return ofSlots(
                piece,
                phases[piece.region().target()],
                slot -> tiling.chunks().blockOf(index, whole ? 0 : slot / Geometry.CHUNK_SLOTS),
                Geometry.CHUNK_SLOTS);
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
}
