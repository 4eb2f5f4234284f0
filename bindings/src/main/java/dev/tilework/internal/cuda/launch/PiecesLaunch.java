package dev.tilework.internal.cuda.launch;

import dev.tilework.internal.cuda.launch.Struct.Field;
import dev.tilework.internal.gpu.GpuTiling;
import dev.tilework.internal.gpu.Piece;
import dev.tilework.internal.move.Region;
import java.util.List;

/** The parameters of pure_copy.cu and simt.cu, which share piece.cuh. */
final class PiecesLaunch {
    private static final Struct PIECE = new Struct("piece.cuh", "Piece");
    private static final Field SOURCE = PIECE.field("source", 8);
    private static final Field TARGET = PIECE.field("target", 8);
    private static final Field LOW = PIECE.field("low", 8);
    private static final Field HIGH = PIECE.field("high", 8);
    private static final Field SLOTS_PER_RUN = PIECE.field("slotsPerRun", Struct.DIVISOR);
    private static final Field RUN = PIECE.field("run", 4);
    private static final Field SLOTS = PIECE.field("slots", 4);
    private static final Field FIRST_CHUNK = PIECE.field("firstChunk", 4);
    private static final Field END_CHUNK = PIECE.field("endChunk", 4);
    private static final Field MODE = PIECE.field("mode", 1);
    private static final Field UNIT = PIECE.field("unit", 1);
    private static final Field RANK = PIECE.field("rank", 2);

    private static final Struct DIM = new Struct("piece.cuh", "Dim");
    private static final Field SOURCE_STRIDE = DIM.field("sourceStride", 8);
    private static final Field TARGET_STRIDE = DIM.field("targetStride", 8);
    private static final Field EXTENT = DIM.field("extent", Struct.DIVISOR);

    private PiecesLaunch() {}

    static Parameters of(GpuTiling.Pieces tiling) {
        List<Piece> pieces = tiling.pieces();
        int highestRank = 0;
        for (Piece piece : pieces) {
            highestRank = Math.max(highestRank, piece.region().rank());
        }
        Words table = ChunksLaunch.table(tiling.chunks());
        int[] starts = tiling.chunks().starts();
        for (int i = 0; i < pieces.size(); i++) {
            Piece piece = pieces.get(i);
            add(table, piece, starts[i], starts[i + 1]);
            table.start(DIM.words() * (highestRank - piece.region().rank()));
        }
        int recordWords = PIECE.words() + DIM.words() * highestRank;
        String module = tiling.worker() == GpuTiling.Pieces.Worker.ALIGNED_BLOCK ? "pure_copy" : tiling.routine();
        return new Parameters(module, ChunksLaunch.fields(tiling.chunks(), recordWords), table);
    }

    private static void add(Words table, Piece piece, int firstChunk, int endChunk) {
        Region region = piece.region();
        table.start(PIECE)
                .address(TARGET, region.target(), region.targetOffset())
                .set(SLOTS, piece.slots())
                .set(FIRST_CHUNK, firstChunk)
                .set(END_CHUNK, endChunk)
                .set(MODE, piece.mode().ordinal())
                .set(UNIT, piece.unit())
                .set(RANK, region.rank());
        if (region.isFill()) {
            table.fill(LOW, region.fill(), 2);
        } else {
            table.address(SOURCE, region.operand(), region.sourceOffset())
                    .address(LOW, region.operand(), region.sourceStart())
                    .address(HIGH, region.operand(), region.sourceEnd());
        }
        table.divisor(SLOTS_PER_RUN, piece.slotsPerRun()).set(RUN, region.run());
        for (int dim = region.rank() - 1; dim >= 0; dim--) {
            table.start(DIM)
                    .set(SOURCE_STRIDE, region.sourceStride(dim))
                    .set(TARGET_STRIDE, region.targetStride(dim))
                    .divisor(EXTENT, region.extent(dim));
        }
    }
}
