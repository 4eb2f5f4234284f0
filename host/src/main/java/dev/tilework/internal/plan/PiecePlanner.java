package dev.tilework.internal.plan;

import static java.lang.Math.ceilDiv;

import java.util.ArrayList;
import java.util.List;

/** Plans boxes for CUDA. Each gets its own mode, so one odd input does not slow the others. */
final class PiecePlanner {
    /** A run of more units than this moves faster as shifted vectors. */
    private static final int MAX_UNITS_PER_RUN = 6;

    /** A warp takes a whole piece if that is at most two rounds of its slots. */
    private static final int SIMT_MAX_SLOTS = 2 * Cuda.WARP * Cuda.SLOTS_PER_THREAD;

    private static final int SIMT_MIN_PIECES = 32;

    private static final int MIN_TRANSPOSED_ELEMENTS = 256;

    private PiecePlanner() {}

    static Plan plan(CopyProblem problem, DeviceProfile profile) {
        List<Box> boxes = new ArrayList<>(problem.boxes().size());
        for (Box box : problem.boxes()) {
            box.splitInto(boxes, Cuda.MAX_SLOTS);
        }
        List<Piece> pieces = new ArrayList<>(boxes.size());
        int chunks = 0;
        int mostSlots = 0;
        int highestRank = 0;
        boolean transposes = false;
        boolean aligned = true;
        for (Box box : boxes) {
            Piece piece = piece(box, problem.phases(), chunks);
            pieces.add(piece);
            chunks = Math.addExact(chunks, piece.chunks());
            mostSlots = Math.max(mostSlots, piece.slots());
            highestRank = Math.max(highestRank, box.rank());
            transposes |= piece.mode() == Piece.Mode.TRANSPOSE;
            aligned &= piece.unit() == Cuda.VECTOR && piece.mode() != Piece.Mode.SHIFT;
        }
        if (!transposes && pieces.size() >= SIMT_MIN_PIECES && mostSlots <= SIMT_MAX_SLOTS) {
            Tiling tiling = new Tiling.Pieces(pieces, chunks, Cuda.THREADS / Cuda.WARP, Tiling.Pieces.Worker.WARP);
            long blocks = ceilDiv(pieces.size(), Cuda.THREADS / Cuda.WARP);
            return new Plan(problem, Template.SIMT, ConcatPlanner.SIMT_REASON, tiling, blocks, Cuda.THREADS, 0);
        }
        long most = Math.max(profile.tuning().shareBytes() / Cuda.CHUNK_BYTES, 1);
        int chunksPerBlock = (int) Math.clamp(chunks / (16L * profile.cores()), 1, most);
        Tiling tiling = new Tiling.Pieces(
                pieces,
                chunks,
                chunksPerBlock,
                transposes
                        ? Tiling.Pieces.Worker.TILED_BLOCK
                        : aligned ? Tiling.Pieces.Worker.ALIGNED_BLOCK : Tiling.Pieces.Worker.BLOCK);
        long blocks = ceilDiv(chunks, chunksPerBlock);
        int sharedBytes = Cuda.PIECE_BYTES + (transposes ? Cuda.CHUNK_BYTES : 0);
        return highestRank > 1
                ? new Plan(
                        problem, Template.STRIDED_COPY, CopyPlanner.REASON, tiling, blocks, Cuda.THREADS, sharedBytes)
                : new Plan(
                        problem,
                        Template.PURE_COPY,
                        ConcatPlanner.PURE_COPY_REASON,
                        tiling,
                        blocks,
                        Cuda.THREADS,
                        sharedBytes);
    }

    private static Piece piece(Box box, int[] phases, int firstChunk) {
        long targetPhase = phases[box.target()] + box.targetOffset();
        long targetBits = bits(box.targetStrides());
        long vectors = Cuda.vectorsTouched(box.run(), targetPhase, targetBits);
        if (box.isFill()) {
            return slotted(box, Piece.Mode.FILL, Cuda.VECTOR, vectors, firstChunk);
        }
        long sourceBits = (phases[box.source()] + box.sourceOffset()) | bits(box.sourceStrides());
        int unit = (int) Long.lowestOneBit(Cuda.VECTOR | box.run() | targetPhase | targetBits | sourceBits);
        int along = box.transposedDim();
        if (along >= 0
                && box.run() == unit
                && box.extents()[along] * box.extents()[box.rank() - 1] >= MIN_TRANSPOSED_ELEMENTS) {
            return transposed(box, along, unit, firstChunk);
        }
        if (unit == Cuda.VECTOR || box.run() / unit <= MAX_UNITS_PER_RUN) {
            return slotted(box, Piece.Mode.UNITS, unit, box.run() / unit, firstChunk);
        }
        // One more slot, which only loads, holds the source vector that the run's last store needs.
        return slotted(box, Piece.Mode.SHIFT, Cuda.VECTOR, vectors + 1, firstChunk);
    }

    /** Roughly the time that a concat would take as pieces, over a plain copy's, on the scale of {@link Cuda#load}. */
    static double load(ConcatProblem problem) {
        double instructions = 0;
        double traffic = 0;
        for (int input = 0; input < problem.inputs(); input++) {
            long width = problem.width(input);
            long sourceBits = problem.phase(input) | problem.strides()[input] | width;
            long targetBits =
                    (problem.phases()[problem.target()] + problem.columns()[input]) | problem.targetStride() | width;
            long unit = Long.lowestOneBit(Cuda.VECTOR | sourceBits | targetBits);
            instructions += unit == Cuda.VECTOR || width / unit <= MAX_UNITS_PER_RUN
                    ? 45.0 * width / unit
                    : 100.0 * (width + 32) / Cuda.VECTOR + 110.0 * Math.min(width / 16.0 + 2, Cuda.WARP);
            traffic += 2 * width
                    + Cuda.sectorWaste(targetBits)
                    + (problem.strides()[input] == width ? 0 : Cuda.sectorWaste(sourceBits));
        }
        return Cuda.load(traffic / (2 * problem.rowBytes()), instructions * Cuda.VECTOR / problem.rowBytes());
    }

    static Piece slotted(Box box, Piece.Mode mode, int unit, long slotsPerRun, int firstChunk) {
        return new Piece(
                box, mode, unit, (int) slotsPerRun, Math.toIntExact(slotsPerRun * box.runs()), firstChunk, 0, 0);
    }

    /** A tile of about 128 bytes a side; when one side is short the other grows. */
    private static Piece transposed(Box box, int along, int unit, int firstChunk) {
        int last = box.rank() - 1;
        long sourceExtent = box.extents()[along];
        long targetExtent = box.extents()[last];
        long side = unit == 1 ? 96 : unit == 2 ? 64 : 256 / unit;
        long alongSource = Math.min(
                sourceExtent,
                Math.max(side, (Cuda.CHUNK_BYTES - 1024) / (targetExtent * unit) / Cuda.SECTOR * Cuda.SECTOR));
        boolean span = alongSource == sourceExtent && box.sourceStrides()[last] == sourceExtent * unit;
        // The same pitch as in transpose.cuh: a line keeps its phase, and does not share a vector with the next.
        long pitch = span ? alongSource * unit : (alongSource * unit + 30) / 16 * 16 + (box.sourceStrides()[last] & 15);
        long lines = (Cuda.CHUNK_BYTES - 32) / pitch;
        long alongTarget = lines >= targetExtent ? targetExtent : Math.max(lines - lines % (Cuda.SECTOR / unit), 1);
        long tiles = box.runs()
                / (sourceExtent * targetExtent)
                * ceilDiv(sourceExtent, alongSource)
                * ceilDiv(targetExtent, alongTarget);
        return new Piece(
                box, Piece.Mode.TRANSPOSE, unit, 1, (int) tiles, firstChunk, (int) alongSource, (int) alongTarget);
    }

    static long bits(long[] strides) {
        long bits = 0;
        for (long stride : strides) {
            bits |= stride;
        }
        return bits;
    }
}
