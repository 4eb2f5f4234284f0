package dev.tilework.cli;

import static java.lang.Math.ceilDiv;

import dev.tilework.internal.ascend.AscendTiling;
import dev.tilework.internal.ascend.Batches;
import dev.tilework.internal.ascend.Grid;
import dev.tilework.internal.backend.Plan;
import dev.tilework.internal.cpu.CpuTiling;
import dev.tilework.internal.gpu.common.GpuTiling;
import dev.tilework.internal.gpu.common.Kernel;
import dev.tilework.internal.gpu.common.TileRanges;
import dev.tilework.internal.gpu.concat.Rectangles;
import dev.tilework.internal.gpu.convert.ConvertTiling;
import dev.tilework.internal.gpu.copy.CopyRegion;
import dev.tilework.internal.gpu.copy.CopyTiling;
import dev.tilework.internal.gpu.copy.Runs;
import dev.tilework.internal.gpu.ndtri.DenseNdtri;
import dev.tilework.internal.gpu.sheet.Sheet;
import dev.tilework.internal.gpu.sheet.Sheets;
import dev.tilework.internal.move.ConcatMatrix;
import dev.tilework.internal.move.Dim;
import dev.tilework.internal.move.Region;
import java.util.function.LongFunction;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * Says which block writes which part of the output, for {@link PlanPicture}. It follows the plan and not the kernel, so a
 * boundary that the kernel moves to an aligned address may be off by a few bytes.
 */
final class PlanTiles {
    /** {@code rows} runs of {@code width} bytes, {@code stride} apart, from an offset in the output. */
    record BlockArea(long block, long offset, long width, long rows, long stride) {
        static BlockArea run(long block, long offset, long width) {
            return new BlockArea(block, offset, width, 1, width);
        }
    }

    private PlanTiles() {}

    /** The stream is lazy, since a large plan has millions of tiles. */
    static Stream<BlockArea> of(Plan<?> plan, long outputBytes) {
        return switch (plan.tiling()) {
            case CpuTiling schedule ->
                each(
                        plan.blocks(),
                        task -> schedule.written((int) task)
                                .map(part -> BlockArea.run(task, part.offset(), part.bytes())));
            case AscendTiling.CoreRectangles rectangles -> ofGrid(rectangles.grid());
            case AscendTiling.Regions regions -> ofBatches(regions.batches());
            case GpuTiling.Nothing _ -> Stream.empty();
            case Rectangles rectangles -> ofGrid(rectangles.grid());
            case Runs runs -> ofRuns(runs);
            case Sheets sheets -> ofSheets(sheets);
            case CopyTiling copies -> each(copies.copies().size(), index -> ofCopy(copies, (int) index));
            case ConvertTiling converted ->
                each(converted.conversions().size(), index -> ofConversion(converted, (int) index));
            case DenseNdtri _ ->
                cut(0, outputBytes, (long) plan.threads() * Kernel.ITEMS_PER_THREAD * Kernel.VECTOR)
                        .map(tile -> BlockArea.run(tile.block() % plan.blocks(), tile.offset(), tile.width()));
            default -> throw new IllegalArgumentException(plan.tiling().routine() + " has no picture of its tiles");
        };
    }

    /** Row by row, each with the block of its first item. */
    private static Stream<BlockArea> ofConversion(ConvertTiling tiling, int index) {
        Region region = tiling.conversions().get(index).region();
        int ranges = tiling.ranges().starts()[index + 1] - tiling.ranges().starts()[index];
        return LongStream.range(0, region.runs())
                .mapToObj(run -> ofRun(
                        blockOf(tiling.ranges(), index, (long) ((double) run / region.runs() * ranges)), region, run));
    }

    private static Stream<BlockArea> ofRuns(Runs tiling) {
        return each(tiling.runs().size(), index -> {
            Region run = tiling.runs().get((int) index);
            return cut(0, run.run(), tiling.shareBytes())
                    .map(share -> BlockArea.run(
                            (tiling.starts()[(int) index] + share.block()) * Kernel.WARP / Kernel.FEW_THREADS,
                            run.targetOffset() + share.offset(),
                            share.width()));
        });
    }

    private static Stream<BlockArea> ofSheets(Sheets tiling) {
        long[] firstWarps = new long[tiling.sheets().size() + 1];
        for (int i = 0; i < tiling.sheets().size(); i++) {
            firstWarps[i + 1] = firstWarps[i] + tiling.sheets().get(i).warps();
        }
        return each(tiling.sheets().size(), index -> {
            Sheet sheet = tiling.sheets().get((int) index);
            return each(
                    sheet.starts() / sheet.items(),
                    loopIndex -> ofLoop(sheet, firstWarps[(int) index] * Kernel.WARP, loopIndex));
        });
    }

    /** The row groups that the threads of one loop take, cut where a block or a tile ends. */
    private static Stream<BlockArea> ofLoop(Sheet sheet, long firstThread, long loopIndex) {
        Dim loop = sheet.along(Kernel.SheetAxis.LOOP);
        Dim near = sheet.along(Kernel.SheetAxis.NEAR);
        long apart = 1L << sheet.loopShift();
        long outer = loopIndex / apart / near.extent();
        long first = outer % sheet.loopParts() * sheet.iterations() * apart + loopIndex % apart;
        long origin = sheet.columns().getFirst().target()
                + loopIndex / apart % near.extent() * near.target()
                + outer / sheet.loopParts() * sheet.along(Kernel.SheetAxis.FAR).target();
        boolean tiled = sheet.path() == Kernel.Path.TILES;
        long itemBytes =
                sheet.elementBytes() * (tiled ? sheet.groupElements() : ceilDiv(sheet.groupElements(), sheet.items()));
        long thread = firstThread + loopIndex * sheet.items() * (tiled ? Kernel.FEW_THREADS : 1);
        long share = tiled ? itemBytes : itemBytes * Kernel.FEW_THREADS;
        long lead = thread % Kernel.FEW_THREADS * itemBytes;
        return each(Math.clamp(ceilDiv(loop.extent() - first, apart), 0, sheet.iterations()), iteration -> {
            long rowGroup = first + iteration * apart;
            long elements = tiled
                    ? (sheet.items() - 1) * sheet.groupElements() + sheet.lastGroupElements()
                    : rowGroup == loop.extent() - 1 ? sheet.lastGroupElements() : sheet.groupElements();
            return cut(lead, elements * sheet.elementBytes(), share)
                    .map(part -> BlockArea.run(
                            thread / Kernel.FEW_THREADS + part.block(),
                            origin + rowGroup * loop.target() + part.offset(),
                            part.width()));
        });
    }

    private static Stream<BlockArea> ofGrid(Grid grid) {
        return each(grid.cores(), core -> ofCore(grid, core));
    }

    private static Stream<BlockArea> each(long count, LongFunction<Stream<BlockArea>> tiles) {
        return LongStream.range(0, count).boxed().flatMap(tiles::apply);
    }

    /** Cuts the bytes from {@code start} on at each multiple of {@code share}. Offsets count from the start. */
    private static Stream<BlockArea> cut(long start, long bytes, long share) {
        return LongStream.range(start / share, ceilDiv(start + bytes, share)).mapToObj(block -> {
            long from = Math.max(block * share - start, 0);
            return BlockArea.run(block, from, Math.min((block + 1) * share - start, bytes) - from);
        });
    }

    private static Stream<BlockArea> ofCore(Grid grid, long core) {
        ConcatMatrix matrix = grid.matrix();
        long top = core / grid.coresAcross() * grid.coreRows();
        long left = core % grid.coresAcross() * grid.coreBytes();
        long height = Math.min(grid.coreRows(), matrix.rows() - top);
        long width = Math.min(grid.coreBytes(), matrix.rowBytes() - left);
        long across = ceilDiv(width, grid.tileBytes());
        return LongStream.range(0, ceilDiv(height, grid.tileRows()) * across).mapToObj(tile -> {
            long row = tile / across * grid.tileRows();
            long column = tile % across * grid.tileBytes();
            return new BlockArea(
                    core,
                    (top + row) * matrix.targetStride() + left + column,
                    Math.min(grid.tileBytes(), width - column),
                    Math.min(grid.tileRows(), height - row),
                    matrix.targetStride());
        });
    }

    private static Stream<BlockArea> ofBatches(Batches batches) {
        return each(
                batches.cores(), core -> batches.ofCore((int) core).stream().flatMap(region -> ofRegion(core, region)));
    }

    private static Stream<BlockArea> ofRegion(long block, Region region) {
        return LongStream.range(0, region.runs()).mapToObj(run -> ofRun(block, region, run));
    }

    private static BlockArea ofRun(long block, Region region, long run) {
        return BlockArea.run(
                block, region.targetBytes(region.targetAt(run, region.rank())), region.targetBytes(region.run()));
    }

    /** Each run, cut where a tile ends. */
    private static Stream<BlockArea> ofCopy(CopyTiling tiling, int index) {
        CopyRegion copy = tiling.copies().get(index);
        Region region = copy.region();
        return each(region.runs(), run -> {
            long first = run * copy.itemsPerRun();
            return cut(first * copy.elementBytes(), region.run(), (long) Kernel.TILE_ITEMS * copy.elementBytes())
                    .map(part -> BlockArea.run(
                            blockOf(
                                    tiling.ranges(),
                                    index,
                                    tiling.worker() == CopyTiling.Worker.WARP ? 0 : part.block()),
                            region.targetAt(run, region.rank()) + part.offset(),
                            part.width()));
        });
    }

    private static long blockOf(TileRanges ranges, int record, long tile) {
        return (ranges.starts()[record] + tile) / ranges.perBlock();
    }
}
