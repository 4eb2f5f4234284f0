package dev.tilework.internal.cuda.launch;

import static dev.tilework.internal.cuda.launch.Structs.PIECE;
import static dev.tilework.internal.cuda.launch.Structs.PIECE_DIM;

import dev.tilework.internal.gpu.copy.Piece;
import dev.tilework.internal.gpu.copy.Pieces;
import dev.tilework.internal.move.Region;
import java.util.List;

/** The parameters of pure_copy.cu and simt.cu, which share piece.cuh. */
final class PiecesLaunch {

    private PiecesLaunch() {}

    static Parameters of(Pieces tiling) {
        List<Piece> pieces = tiling.pieces();
        int highestRank = 0;
        for (Piece piece : pieces) {
            highestRank = Math.max(highestRank, piece.region().rank());
        }
        StructWriter table = new StructWriter();
        int[] starts = tiling.chunks().starts();
        for (int i = 0; i < pieces.size(); i++) {
            Piece piece = pieces.get(i);
            add(table, piece, starts[i], starts[i + 1]);
            table.start(PIECE_DIM.words() * (highestRank - piece.region().rank()));
        }
        int recordWords = PIECE.words() + PIECE_DIM.words() * highestRank;
        String module = tiling.worker() == Pieces.Worker.ALIGNED_BLOCK ? "pure_copy" : tiling.routine();
        return ChunksLaunch.of(module, table, tiling.chunks(), recordWords);
    }

    private static void add(StructWriter table, Piece piece, int firstChunk, int endChunk) {
        Region region = piece.region();
        table.start(PIECE)
                .address(PIECE.target, region.target(), region.targetOffset())
                .set(PIECE.slots, piece.slots())
                .set(PIECE.first, firstChunk)
                .set(PIECE.end, endChunk)
                .set(PIECE.mode, piece.mode().ordinal())
                .set(PIECE.unit, piece.unit())
                .set(PIECE.rank, region.rank());
        if (region.isFill()) {
            table.fill(PIECE.low, region.fill(), 2);
        } else {
            table.address(PIECE.source, region.operand(), region.sourceOffset())
                    .address(PIECE.low, region.operand(), region.sourceStart())
                    .address(PIECE.high, region.operand(), region.sourceEnd());
        }
        table.divisor(PIECE.slotsPerRun, piece.slotsPerRun()).set(PIECE.run, region.run());
        for (int dim = region.rank() - 1; dim >= 0; dim--) {
            table.start(PIECE_DIM)
                    .set(PIECE_DIM.sourceStride, region.sourceStride(dim))
                    .set(PIECE_DIM.targetStride, region.targetStride(dim))
                    .divisor(PIECE_DIM.extent, region.extent(dim));
        }
    }
}
