package dev.tilework.internal.cuda;

import static java.lang.Math.ceilDiv;

import dev.tilework.internal.backend.Operands;
import dev.tilework.internal.plan.Box;
import dev.tilework.internal.plan.MapProblem;
import dev.tilework.internal.plan.Piece;
import dev.tilework.internal.plan.Plan;
import dev.tilework.internal.plan.Tiling;
import java.util.List;

/** Writes pieces as piece.cuh reads them. */
final class PieceTable {
    private static final int PIECE_WORDS = 8;
    private static final int DIM_WORDS = 3;

    private PieceTable() {}

    static KernelCall call(Plan plan, Tiling.Pieces tiling, Operands operands) {
        List<Piece> pieces = tiling.pieces();
        int highestRank = 0;
        for (Piece piece : pieces) {
            highestRank = Math.max(highestRank, piece.box().rank());
        }
        int recordWords = PIECE_WORDS + DIM_WORDS * highestRank;
        Words table = new Words(Math.multiplyExact(pieces.size(), recordWords + 1));
        for (int i = 0; i < pieces.size(); i += 2) {
            table.add(
                    pieces.get(i).firstChunk(),
                    i + 1 < pieces.size() ? pieces.get(i + 1).firstChunk() : 0);
        }
        for (Piece piece : pieces) {
            int end = table.size() + recordWords;
            add(table, piece, operands);
            table.padTo(end);
        }
        Words header = new Words(2).add(pieces.size(), recordWords).add(tiling.chunks(), tiling.chunksPerBlock());
        String kernel =
                switch (tiling.worker()) {
                    case WARP -> "simt";
                    case ALIGNED_BLOCK -> "pure_copy_aligned";
                    case BLOCK -> "pure_copy";
                    case TILED_BLOCK -> "strided_copy";
                };
        return new KernelCall(plan, kernel.replace("_aligned", ""), kernel, header, table);
    }

    private static void add(Words table, Piece piece, Operands operands) {
        Box box = piece.box();
        long source = box.isFill() ? 0 : operands.address(box.source());
        table.add(source + box.sourceOffset())
                .add(operands.address(box.target()) + box.targetOffset())
                .add(box.isFill() ? box.fill().low() : source + box.sourceStart())
                .add(box.isFill() ? box.fill().high() : source + box.sourceEnd());
        int last = box.rank() - 1;
        int along = -1;
        if (piece.mode() == Piece.Mode.TRANSPOSE) {
            along = box.transposedDim();
            addCounts(table, piece, box.extents()[along], box.extents()[last]);
            addDim(table, box, last, piece.tileAlongTarget());
            addDim(table, box, along, piece.tileAlongSource());
            last--;
        } else {
            addCounts(table, piece, piece.slotsPerRun(), box.run());
        }
        for (int dim = last; dim >= 0; dim--) {
            if (dim != along) {
                addDim(table, box, dim, 1);
            }
        }
    }

    private static void addCounts(Words table, Piece piece, long slotsPerRun, long run) {
        table.addDivisor(slotsPerRun)
                .add(run, piece.slots())
                .add(piece.firstChunk(), piece.firstChunk() + (long) piece.chunks())
                .add(
                        piece.tileAlongSource() | (piece.tileAlongTarget() << 16),
                        piece.mode().ordinal()
                                | (piece.unit() << 8)
                                | (piece.box().rank() << 16));
    }

    private static void addDim(Words table, Box box, int dim, int tile) {
        table.add(box.sourceStrides()[dim]).add(box.targetStrides()[dim]).addDivisor(ceilDiv(box.extents()[dim], tile));
    }

    /** The one piece of a strided map, whose run stays in elements. */
    static Words ofMap(MapProblem problem, Piece piece, Operands operands) {
        Box box = piece.box();
        Words table = new Words(PIECE_WORDS + DIM_WORDS * box.rank())
                .add(operands.address(0) + problem.sourceBytes(box.sourceOffset()))
                .add(operands.address(1) + problem.targetBytes(box.targetOffset()))
                .padTo(4);
        addCounts(table, piece, piece.slotsPerRun(), box.run());
        for (int dim = box.rank() - 1; dim >= 0; dim--) {
            table.add(problem.sourceBytes(box.sourceStrides()[dim]))
                    .add(problem.targetBytes(box.targetStrides()[dim]))
                    .addDivisor(box.extents()[dim]);
        }
        return table;
    }
}
