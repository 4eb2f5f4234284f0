package dev.tilework.internal.inspect;

import static java.lang.Math.ceilDiv;

import dev.tilework.internal.ascend.AscendTiling;
import dev.tilework.internal.ascend.Batches;
import dev.tilework.internal.ascend.Grid;
import dev.tilework.internal.backend.Plan;
import dev.tilework.internal.cpu.CpuTiling;
import dev.tilework.internal.gpu.common.GpuTiling;
import dev.tilework.internal.gpu.common.Kernel;
import dev.tilework.internal.gpu.concat.Rectangles;
import dev.tilework.internal.gpu.convert.DenseConvert;
import dev.tilework.internal.gpu.convert.Strips;
import dev.tilework.internal.gpu.copy.Piece;
import dev.tilework.internal.gpu.copy.Pieces;
import dev.tilework.internal.gpu.copy.Runs;
import dev.tilework.internal.gpu.lookup.RowBands;
import dev.tilework.internal.gpu.ndtri.DenseNdtri;
import dev.tilework.internal.gpu.reduce.LineParts;
import dev.tilework.internal.gpu.resample.Resamplings;
import dev.tilework.internal.gpu.sheet.Loop;
import dev.tilework.internal.gpu.sheet.Sheet;
import dev.tilework.internal.gpu.sheet.Sheets;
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
        if (plan.tiling() instanceof CpuTiling schedule) {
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
            case Pieces pieces -> each(pieces.pieces().size(), index -> ofPiece(pieces, (int) index, move.phases()));
            case Runs runs -> ofRuns(runs);
            case Rectangles rectangles -> ofGrid(rectangles.grid());
            case Sheets sheets -> ofSheets(sheets);
            case DenseNdtri _ -> {
                long chunk = (long) plan.threads() * Kernel.SLOTS * Kernel.VECTOR;
                yield linear(bytes, chunk, ceilDiv(bytes, chunk))
                        .map(tile -> Tile.run(tile.block() % plan.blocks(), tile.offset(), tile.width()));
            }
            case DenseConvert dense ->
                linear(bytes, dense.region().targetBytes((long) plan.threads() * dense.batch()), plan.blocks());
            case Resamplings _, RowBands _, LineParts _ ->
                throw new IllegalArgumentException(tiling.routine() + " has no picture of its tiles");
            case Strips converted -> each(converted.strips().size(), index -> ofStrip(converted, (int) index));
        };
    }

    /** Row by row, each with the block of its first slot. */
    private static Stream<Tile> ofStrip(Strips tiling, int index) {
        Region region = tiling.strips().get(index).region();
        int chunks = tiling.chunks().starts()[index + 1] - tiling.chunks().starts()[index];
        return LongStream.range(0, region.runs())
                .mapToObj(run -> ofRun(
                        tiling.chunks().blockOf(index, (long) ((double) run / region.runs() * chunks)), region, run));
    }

    private static Stream<Tile> ofRuns(Runs tiling) {
        return each(tiling.runs().size(), index -> {
            Region run = tiling.runs().get((int) index);
            return linear(run.run(), tiling.shareBytes(), ceilDiv(run.run(), tiling.shareBytes()))
                    .map(share -> Tile.run(
                            (tiling.starts()[(int) index] + share.block()) * Kernel.WARP / Kernel.FEW_THREADS,
                            run.targetOffset() + share.offset(),
                            share.width()));
        });
    }

    private static Stream<Tile> ofSheets(Sheets tiling) {
        long[] firstWarps = new long[tiling.sheets().size() + 1];
        for (int i = 0; i < tiling.sheets().size(); i++) {
            firstWarps[i + 1] = firstWarps[i] + tiling.sheets().get(i).warps();
        }
        return each(tiling.sheets().size(), index -> {
            Sheet sheet = tiling.sheets().get((int) index);
            return each(
                    sheet.starts() / sheet.slots(), walk -> ofWalk(sheet, firstWarps[(int) index] * Kernel.WARP, walk));
        });
    }

    /** The lines that the threads of one walk take, cut where a block or a tile ends. */
    private static Stream<Tile> ofWalk(Sheet sheet, long firstThread, long walk) {
        Loop lines = sheet.along(Kernel.Axis.WALK);
        Loop near = sheet.along(Kernel.Axis.NEAR);
        long apart = 1L << sheet.stepShift();
        long outer = walk / apart / near.extent();
        long first = outer % sheet.stretches() * sheet.steps() * apart + walk % apart;
        long origin = sheet.columns().getFirst().target()
                + walk / apart % near.extent() * near.target()
                + outer / sheet.stretches() * sheet.along(Kernel.Axis.FAR).target();
        boolean tiled = sheet.path() == Kernel.Path.TILES;
        long slotBytes = sheet.unit() * (tiled ? sheet.lineUnits() : ceilDiv(sheet.lineUnits(), sheet.slots()));
        long thread = firstThread + walk * sheet.slots() * (tiled ? Kernel.FEW_THREADS : 1);
        long share = tiled ? slotBytes : slotBytes * Kernel.FEW_THREADS;
        long lead = thread % Kernel.FEW_THREADS * slotBytes;
        return each(Math.clamp(ceilDiv(lines.extent() - first, apart), 0, sheet.steps()), step -> {
            long line = first + step * apart;
            long units = tiled
                    ? (sheet.slots() - 1) * sheet.lineUnits() + sheet.lastLineUnits()
                    : line == lines.extent() - 1 ? sheet.lastLineUnits() : sheet.lineUnits();
            long end = lead + units * sheet.unit();
            return linear(end, share, ceilDiv(end, share)).map(part -> {
                long from = Math.max(part.offset(), lead);
                return Tile.run(
                        thread / Kernel.FEW_THREADS + part.block(),
                        origin + line * lines.target() + from - lead,
                        part.offset() + part.width() - from);
            });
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

    private static Stream<Tile> ofPiece(Pieces tiling, int index, int[] phases) {
        Piece piece = tiling.pieces().get(index);
        boolean whole = tiling.worker() == Pieces.Worker.WARP;
        return ofSlots(
                piece,
                phases[piece.region().target()],
                slot -> tiling.chunks().blockOf(index, whole ? 0 : slot / Kernel.CHUNK_SLOTS),
                Kernel.CHUNK_SLOTS);
    }

    /** Each run's slots, cut where a group of {@code together} slots ends. */
    private static Stream<Tile> ofSlots(Piece piece, int phase, LongUnaryOperator blockOfSlot, int together) {
        Region region = piece.region();
        return each(piece.slots() / piece.slotsPerRun(), run -> {
            long start = region.targetAt(run, region.rank());
            long before = piece.mode() == Kernel.Mode.UNITS ? 0 : (phase + start) & 15;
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
