package dev.tilework.internal.cuda.launch;

import static java.lang.Math.ceilDiv;

import dev.tilework.internal.cuda.launch.Struct.Field;
import dev.tilework.internal.gpu.GpuTiling;
import dev.tilework.internal.gpu.Piece;
import dev.tilework.internal.move.Region;
import java.util.List;

/** The parameters of pure_copy.cu, strided_copy.cu and simt.cu, which share pieces.cuh. */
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
    private static final Field TILE_ALONG_SOURCE = PIECE.field("tileAlongSource", 2);
    private static final Field TILE_ALONG_TARGET = PIECE.field("tileAlongTarget", 2);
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
        Words table = ChunksLaunch.table(pieces, Piece::firstChunk);
        for (Piece piece : pieces) {
            add(table, piece);
            table.start(DIM.words() * (highestRank - piece.region().rank()));
        }
        int recordWords = PIECE.words() + DIM.words() * highestRank;
        String module = tiling.worker() == GpuTiling.Pieces.Worker.ALIGNED_BLOCK ? "pure_copy" : tiling.routine();
        return new Parameters(
                module,
                ChunksLaunch.fields(pieces.size(), recordWords, tiling.chunks(), tiling.chunksPerBlock()),
                table);
    }

    private static void add(Words table, Piece piece) {
        Region region = piece.region();
        table.start(PIECE)
                .address(TARGET, region.target(), region.targetOffset())
                .set(SLOTS, piece.slots())
                .set(FIRST_CHUNK, piece.firstChunk())
                .set(END_CHUNK, piece.firstChunk() + (long) piece.chunks())
                .set(TILE_ALONG_SOURCE, piece.tileAlongSource())
                .set(TILE_ALONG_TARGET, piece.tileAlongTarget())
                .set(MODE, piece.mode().ordinal())
                .set(UNIT, piece.unit())
                .set(RANK, region.rank());
        if (region.isFill()) {
            table.set(LOW, region.fill().low()).set(HIGH, region.fill().high());
        } else {
            table.address(SOURCE, region.source(), region.sourceOffset())
                    .address(LOW, region.source(), region.sourceStart())
                    .address(HIGH, region.source(), region.sourceEnd());
        }
        int last = region.rank() - 1;
        int along = -1;
        if (piece.mode() == Piece.Mode.TRANSPOSE) {
            along = region.transposedDim();
            table.divisor(SLOTS_PER_RUN, region.extent(along)).set(RUN, region.extent(last));
            addDim(table, region, last, piece.tileAlongTarget());
            addDim(table, region, along, piece.tileAlongSource());
            last--;
        } else {
            table.divisor(SLOTS_PER_RUN, piece.slotsPerRun()).set(RUN, region.run());
        }
        for (int dim = last; dim >= 0; dim--) {
            if (dim != along) {
                addDim(table, region, dim, 1);
            }
        }
    }

    private static void addDim(Words table, Region region, int dim, int tile) {
        table.start(DIM)
                .set(SOURCE_STRIDE, region.sourceStride(dim))
                .set(TARGET_STRIDE, region.targetStride(dim))
                .divisor(EXTENT, ceilDiv(region.extent(dim), tile));
    }
}
