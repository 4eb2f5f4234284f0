package dev.tilework.internal.plan;

import static java.lang.Math.ceilDiv;

import java.util.function.LongFunction;
import java.util.function.LongUnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Lists the output bytes that each block of a plan writes, for drawing a plan and for checking that it covers them once. */
public final class Tiles {
    /** {@code rows} runs of {@code width} bytes, {@code stride} apart, from an offset in an operand. */
    public record Tile(long block, int operand, long offset, long width, long rows, long stride) {
        static Tile run(long block, int operand, long offset, long width) {
            return new Tile(block, operand, offset, width, 1, width);
        }
    }

    private Tiles() {}

    /** The stream is lazy, since a large plan has millions. */
    public static Stream<Tile> of(Plan plan) {
        long bytes = plan.problem().outputBytes();
        return switch (plan.tiling()) {
            case Tiling.Nothing _ -> Stream.empty();
            case Tiling.Product _ -> Stream.of(Tile.run(0, 2, 0, bytes));
            case Tiling.Grid grid -> each(plan.blocks(), core -> ofCore(grid, core));
            case Tiling.Batches batches -> ofBatches(batches);
            case Tiling.MapBatches map -> ofBatches(map.batches()).map(tile -> inBytes(map.problem(), tile));
            case Tiling.Pieces pieces ->
                each(pieces.pieces().size(), index -> ofPiece(pieces, (int) index, phases(plan.problem())));
            case Tiling.Staged staged -> ofStaged(staged);
            case Tiling.PadBands bands ->
                linear(bytes, bands.rowsPerCore() * bands.problem().slabBytes(bands.axis()), plan.blocks());
            case Tiling.PadAligned _ -> linear(bytes, Cuda.CHUNK_BYTES, plan.blocks());
            case Tiling.PadShifted shifted ->
                linear(bytes, shifted.tileRows() * shifted.problem().row().extent(), plan.blocks());
            case Tiling.PadStaged staged -> ofPlanes(staged, plan.blocks());
            case Tiling.MapDense dense -> {
                long chunk = (long) plan.threads() * Cuda.SLOTS_PER_THREAD * Cuda.VECTOR;
                long start = dense.problem().targetBytes(dense.problem().box().targetOffset());
                yield linear(bytes, chunk, ceilDiv(bytes, chunk))
                        .map(tile -> Tile.run(tile.block() % plan.blocks(), 1, start + tile.offset(), tile.width()));
            }
            case Tiling.MapStrided strided ->
                strided.pieces().stream()
                        .flatMap(piece ->
                                ofSlots(piece, 0, slot -> slot / plan.threads() % plan.blocks(), plan.threads()))
                        .map(tile -> inBytes(strided.problem(), tile));
        };
    }

    private static int[] phases(Problem problem) {
        return switch (problem) {
            case ConcatProblem concat -> concat.phases();
            case CopyProblem copy -> copy.phases();
            case PadProblem pad -> pad.phases();
            case MapProblem map -> map.phases();
            case MatmulProblem _ -> new int[3];
        };
    }

    private static Stream<Tile> each(long count, LongFunction<Stream<Tile>> tiles) {
        return LongStream.range(0, count).boxed().flatMap(tiles::apply);
    }

    private static Stream<Tile> linear(long bytes, long share, long blocks) {
        return LongStream.range(0, blocks)
                .mapToObj(block -> Tile.run(block, 1, block * share, Math.min(share, bytes - block * share)));
    }

    private static Tile inBytes(MapProblem problem, Tile tile) {
        return Tile.run(tile.block(), 1, problem.targetBytes(tile.offset()), problem.targetBytes(tile.width()));
    }

    private static Stream<Tile> ofCore(Tiling.Grid grid, long core) {
        ConcatProblem problem = grid.problem();
        long top = core / grid.coresAcross() * grid.coreRows();
        long left = core % grid.coresAcross() * grid.coreBytes();
        long height = Math.min(grid.coreRows(), problem.rows() - top);
        long width = Math.min(grid.coreBytes(), problem.rowBytes() - left);
        long across = ceilDiv(width, grid.tileBytes());
        return LongStream.range(0, ceilDiv(height, grid.tileRows()) * across).mapToObj(tile -> {
            long row = tile / across * grid.tileRows();
            long column = tile % across * grid.tileBytes();
            return new Tile(
                    core,
                    problem.target(),
                    (top + row) * problem.targetStride() + left + column,
                    Math.min(grid.tileBytes(), width - column),
                    Math.min(grid.tileRows(), height - row),
                    problem.targetStride());
        });
    }

    private static Stream<Tile> ofBatches(Tiling.Batches batches) {
        return each(
                batches.cores(),
                core -> batches.boxes().subList(batches.starts()[(int) core], batches.starts()[(int) core + 1]).stream()
                        .flatMap(box -> ofBox(core, box)));
    }

    private static Stream<Tile> ofBox(long block, Box box) {
        return LongStream.range(0, box.runs())
                .mapToObj(run -> Tile.run(block, box.target(), box.targetAt(run, box.rank()), box.run()));
    }

    private static Stream<Tile> ofPiece(Tiling.Pieces tiling, int index, int[] phases) {
        Piece piece = tiling.pieces().get(index);
        LongUnaryOperator blockOfChunk =
                chunk -> (tiling.worker() == Tiling.Pieces.Worker.WARP ? index : piece.firstChunk() + chunk)
                        / tiling.chunksPerBlock();
        if (piece.mode() != Piece.Mode.TRANSPOSE) {
            int phase =
                    piece.mode() == Piece.Mode.UNITS ? 0 : phases[piece.box().target()];
            return ofSlots(piece, phase, slot -> blockOfChunk.applyAsLong(slot / Cuda.CHUNK_SLOTS), Cuda.CHUNK_SLOTS);
        }
        return each(piece.slots(), tile -> ofBox(blockOfChunk.applyAsLong(tile), transposedTile(piece, tile)));
    }

    private static Box transposedTile(Piece piece, long tile) {
        Box box = piece.box();
        int last = box.rank() - 1;
        int along = box.transposedDim();
        long rest = tile;
        for (int dim : IntStream.concat(
                        IntStream.of(last, along),
                        IntStream.iterate(last - 1, d -> d >= 0, d -> d - 1).filter(d -> d != along))
                .toArray()) {
            long side = dim == last ? piece.tileAlongTarget() : dim == along ? piece.tileAlongSource() : 1;
            long tiles = ceilDiv(box.extents()[dim], side);
            box = box.narrow(dim, rest % tiles * side, Math.min(side, box.extents()[dim] - rest % tiles * side));
            rest /= tiles;
        }
        return box;
    }

    /** Each run's slots, cut where a group of {@code together} slots ends. */
    private static Stream<Tile> ofSlots(Piece piece, int phase, LongUnaryOperator blockOfSlot, int together) {
        Box box = piece.box();
        return each(piece.slots() / piece.slotsPerRun(), run -> {
            long start = box.targetAt(run, box.rank());
            long before = piece.mode() == Piece.Mode.UNITS ? 0 : (phase + start) & 15;
            long first = run * piece.slotsPerRun();
            long end = first + piece.slotsPerRun();
            return LongStream.iterate(first, slot -> slot < end, slot -> (slot / together + 1) * together)
                    .mapToObj(slot -> {
                        long from = Math.max((slot - first) * piece.unit() - before, 0);
                        long to = Math.min(
                                (Math.min((slot / together + 1) * together, end) - first) * piece.unit() - before,
                                box.run());
                        return Tile.run(
                                blockOfSlot.applyAsLong(slot), box.target(), start + from, Math.max(to - from, 0));
                    });
        });
    }

    private static Stream<Tile> ofStaged(Tiling.Staged staged) {
        ConcatProblem problem = staged.problem();
        int groups = staged.groups().size();
        return LongStream.range(0, ceilDiv(problem.rows(), staged.tileRows()) * groups)
                .mapToObj(tile -> {
                    ColumnGroup group = staged.groups().get((int) (tile % groups));
                    long row = tile / groups * staged.tileRows();
                    return new Tile(
                            tile % ((long) groups * staged.blocksPerGroup()),
                            problem.target(),
                            row * problem.targetStride() + group.column(),
                            group.width(),
                            Math.min(staged.tileRows(), problem.rows() - row),
                            problem.targetStride());
                });
    }

    private static Stream<Tile> ofPlanes(Tiling.PadStaged staged, long blocks) {
        long slabs = staged.problem().axes().get(staged.axis()).extent();
        long slab = staged.problem().slabBytes(staged.axis());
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
                            1,
                            start + tile * staged.tileRows() * turns * slab,
                            Math.min(staged.tileRows(), rows - tile * staged.tileRows()) * width));
        });
    }
}
