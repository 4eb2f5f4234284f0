package dev.tilework.internal.gpu;

import static java.lang.Math.ceilDiv;

import dev.tilework.internal.backend.Plan;
import dev.tilework.internal.backend.Template;
import dev.tilework.internal.move.Matrix;
import dev.tilework.internal.move.Move;
import dev.tilework.internal.move.Region;
import java.util.ArrayList;
import java.util.List;

/** Plans regions for CUDA. Each gets its own mode, so one odd input does not slow the others. */
final class PiecePlanner {
    /** A run of more units than this moves faster as shifted vectors. */
    private static final int MAX_UNITS_PER_RUN = 6;

    /** A warp takes a whole piece if that is at most two rounds of its slots. */
    private static final int SIMT_MAX_SLOTS = 2 * Geometry.WARP * Geometry.SLOTS_PER_THREAD;

    private static final int SIMT_MIN_PIECES = 32;

    private static final int MIN_TRANSPOSED_ELEMENTS = 256;

    private PiecePlanner() {}

    static Plan<GpuTiling> plan(Move move, GpuPolicy policy) {
        List<Region> regions = new ArrayList<>(move.regions().size());
        for (Region region : move.regions()) {
            region.splitInto(regions, Geometry.MAX_SLOTS);
        }
        List<Piece> pieces = new ArrayList<>(regions.size());
        int chunks = 0;
        int mostSlots = 0;
        int highestRank = 0;
        boolean transposes = false;
        boolean aligned = true;
        for (Region region : regions) {
            Piece piece = piece(region, move.phases(), chunks);
            pieces.add(piece);
            chunks = Math.addExact(chunks, piece.chunks());
            mostSlots = Math.max(mostSlots, piece.slots());
            highestRank = Math.max(highestRank, region.rank());
            transposes |= piece.mode() == Piece.Mode.TRANSPOSE;
            aligned &= piece.unit() == Geometry.VECTOR && piece.mode() != Piece.Mode.SHIFT;
        }
        if (!transposes && pieces.size() >= SIMT_MIN_PIECES && mostSlots <= SIMT_MAX_SLOTS) {
            GpuTiling tiling = new GpuTiling.Pieces(
                    pieces, chunks, Geometry.THREADS / Geometry.WARP, GpuTiling.Pieces.Worker.WARP);
            long blocks = ceilDiv(pieces.size(), Geometry.THREADS / Geometry.WARP);
            return new Plan<>(Template.SIMT, tiling, blocks, Geometry.THREADS, 0);
        }
        int chunksPerBlock = policy.chunksPerBlock(chunks);
        GpuTiling tiling = new GpuTiling.Pieces(
                pieces,
                chunks,
                chunksPerBlock,
                transposes
                        ? GpuTiling.Pieces.Worker.TILED_BLOCK
                        : aligned ? GpuTiling.Pieces.Worker.ALIGNED_BLOCK : GpuTiling.Pieces.Worker.BLOCK);
        long blocks = ceilDiv(chunks, chunksPerBlock);
        int sharedBytes = Geometry.PIECE_BYTES + (transposes ? Geometry.CHUNK_BYTES : 0);
        return new Plan<>(
                highestRank > 1 ? Template.STRIDED_COPY : Template.PURE_COPY,
                tiling,
                blocks,
                Geometry.THREADS,
                sharedBytes);
    }

    private static Piece piece(Region region, int[] phases, int firstChunk) {
        long targetPhase = phases[region.target()] + region.targetOffset();
        long targetBits = Geometry.bits(region.targetStrides());
        long vectors = Geometry.vectorsTouched(region.run(), targetPhase, targetBits);
        if (region.isFill()) {
            return slotted(region, Piece.Mode.FILL, Geometry.VECTOR, vectors, firstChunk);
        }
        long sourceBits = (phases[region.source()] + region.sourceOffset()) | Geometry.bits(region.sourceStrides());
        int unit = (int) Long.lowestOneBit(Geometry.VECTOR | region.run() | targetPhase | targetBits | sourceBits);
        int along = region.transposedDim();
        if (along >= 0
                && region.run() == unit
                && region.extents()[along] * region.extents()[region.rank() - 1] >= MIN_TRANSPOSED_ELEMENTS) {
            return transposed(region, along, unit, firstChunk);
        }
        if (unit == Geometry.VECTOR || region.run() / unit <= MAX_UNITS_PER_RUN) {
            return slotted(region, Piece.Mode.UNITS, unit, region.run() / unit, firstChunk);
        }
        // One more slot, which only loads, holds the source vector that the run's last store needs.
        return slotted(region, Piece.Mode.SHIFT, Geometry.VECTOR, vectors + 1, firstChunk);
    }

    /** Roughly the time that a concat would take as pieces, over a plain copy's, on the scale of {@link Geometry#load}. */
    static double load(Matrix matrix) {
        double instructions = 0;
        double traffic = 0;
        for (int input = 0; input < matrix.inputs(); input++) {
            long width = matrix.width(input);
            long sourceBits = matrix.phase(input) | matrix.strides()[input] | width;
            long targetBits = (matrix.targetPhase() + matrix.columns()[input]) | matrix.targetStride() | width;
            long unit = Long.lowestOneBit(Geometry.VECTOR | sourceBits | targetBits);
            instructions += unit == Geometry.VECTOR || width / unit <= MAX_UNITS_PER_RUN
                    ? 45.0 * width / unit
                    : 100.0 * (width + 32) / Geometry.VECTOR + 110.0 * Math.min(width / 16.0 + 2, Geometry.WARP);
            traffic += 2 * width
                    + Geometry.sectorWaste(targetBits)
                    + (matrix.strides()[input] == width ? 0 : Geometry.sectorWaste(sourceBits));
        }
        return Geometry.load(traffic / (2 * matrix.rowBytes()), instructions * Geometry.VECTOR / matrix.rowBytes());
    }

    private static Piece slotted(Region region, Piece.Mode mode, int unit, long slotsPerRun, int firstChunk) {
        return new Piece(
                region, mode, unit, (int) slotsPerRun, Math.toIntExact(slotsPerRun * region.runs()), firstChunk, 0, 0);
    }

    /** A tile of about 128 bytes a side; when one side is short the other grows. */
    private static Piece transposed(Region region, int along, int unit, int firstChunk) {
        int last = region.rank() - 1;
        long sourceExtent = region.extents()[along];
        long targetExtent = region.extents()[last];
        long side = unit == 1 ? 96 : unit == 2 ? 64 : 256 / unit;
        long alongSource = Math.min(
                sourceExtent,
                Math.max(
                        side,
                        (Geometry.CHUNK_BYTES - 1024) / (targetExtent * unit) / Geometry.SECTOR * Geometry.SECTOR));
        boolean span = alongSource == sourceExtent && region.sourceStrides()[last] == sourceExtent * unit;
        // The same pitch as in transpose.cuh: a line keeps its phase, and does not share a vector with the next.
        long pitch =
                span ? alongSource * unit : (alongSource * unit + 30) / 16 * 16 + (region.sourceStrides()[last] & 15);
        long lines = (Geometry.CHUNK_BYTES - 32) / pitch;
        long alongTarget = lines >= targetExtent ? targetExtent : Math.max(lines - lines % (Geometry.SECTOR / unit), 1);
        long tiles = region.runs()
                / (sourceExtent * targetExtent)
                * ceilDiv(sourceExtent, alongSource)
                * ceilDiv(targetExtent, alongTarget);
        return new Piece(
                region, Piece.Mode.TRANSPOSE, unit, 1, (int) tiles, firstChunk, (int) alongSource, (int) alongTarget);
    }
}
