package dev.tilework.internal.gpu;

import dev.tilework.internal.backend.Plan;
import dev.tilework.internal.backend.Template;
import dev.tilework.internal.move.Move;
import dev.tilework.internal.move.Region;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** The two templates that need no tile: pure copy, which cuts regions into chunks for blocks, and SIMT, which gives each to a warp. */
final class PiecePlanner {
    private static final int WARPS = Geometry.THREADS / Geometry.WARP;

    /** A warp takes a whole piece if that is at most two rounds of its slots. */
    private static final int SIMT_MAX_SLOTS = 2 * Geometry.WARP * Geometry.SLOTS_PER_THREAD;

    private static final int SIMT_MIN_PIECES = 32;

    private PiecePlanner() {}

    static Plan<GpuTiling> plan(Move move, GpuPolicy policy) {
        List<Piece> pieces = new ArrayList<>(move.regions().size());
        add(move.regions(), move.phases(), pieces);
        int mostSlots = 0;
        int highestRank = 0;
        for (Piece piece : pieces) {
            mostSlots = Math.max(mostSlots, piece.slots());
            highestRank = Math.max(highestRank, piece.region().rank());
        }
        if (pieces.size() >= SIMT_MIN_PIECES && mostSlots <= SIMT_MAX_SLOTS) {
            return simt(pieces, WARPS);
        }
        return pureCopy(
                highestRank > 1 ? Template.STRIDED_COPY : Template.PURE_COPY,
                pieces,
                Chunks.of(chunks(pieces), policy));
    }

    static void add(List<Region> regions, int[] phases, List<Piece> pieces) {
        List<Region> parts = new ArrayList<>(regions.size());
        for (Region region : regions) {
            region.splitInto(parts, Geometry.MAX_SLOTS);
        }
        for (Region part : parts) {
            pieces.add(Piece.of(part, phases));
        }
    }

    static int[] chunks(List<Piece> pieces) {
        int[] counts = new int[pieces.size()];
        for (int i = 0; i < counts.length; i++) {
            counts[i] = pieces.get(i).chunks();
        }
        return counts;
    }

    static Plan<GpuTiling> simt(List<Piece> pieces, int perBlock) {
        Chunks whole = new Chunks(IntStream.rangeClosed(0, pieces.size()).toArray(), perBlock);
        return new Plan<>(
                Template.SIMT,
                new GpuTiling.Pieces(pieces, whole, GpuTiling.Pieces.Worker.WARP),
                whole.blocks(),
                Geometry.THREADS,
                0);
    }

    static Plan<GpuTiling> pureCopy(Template template, List<Piece> pieces, Chunks chunks) {
        boolean aligned = true;
        for (Piece piece : pieces) {
            aligned &= piece.unit() == Geometry.VECTOR && piece.mode() != Piece.Mode.SHIFT;
        }
        GpuTiling tiling = new GpuTiling.Pieces(
                pieces, chunks, aligned ? GpuTiling.Pieces.Worker.ALIGNED_BLOCK : GpuTiling.Pieces.Worker.BLOCK);
        return new Plan<>(template, tiling, chunks.blocks(), Geometry.THREADS, Geometry.PIECE_BYTES);
    }

    /** Roughly the time that a move with no steps would take as pieces. The instructions were counted in the PTX. */
    static double microseconds(Move move, GpuPolicy policy) {
        double bytes = 0;
        double warps = 0;
        double instructions = 0;
        for (Region region : move.regions()) {
            long run = region.run();
            int unit = region.alignment(move.phases(), Geometry.VECTOR);
            boolean shifts = Piece.modeOf(region, move.phases()) != Piece.Mode.UNITS && unit < Geometry.VECTOR;
            double slots = shifts ? run / 16.0 + 2 : (double) run / unit;
            double own = Math.ceil(slots * region.runs() / Geometry.CHUNK_SLOTS) * WARPS;
            // A warp that has a run's end stores it a few bytes at a time.
            double perSlot = shifts ? 100 + 150 * Math.min(Geometry.WARP / slots, 1) : 35;
            warps += own;
            instructions += 40 * own + perSlot * slots * region.runs() / Geometry.WARP;
            long targetBits = (move.phases()[region.target()] + region.targetOffset())
                    | Geometry.bits(region.targetStrides())
                    | run;
            double written = run + (shifts ? Geometry.endWaste(targetBits) : Geometry.sectorWaste(targetBits));
            boolean dense = region.rank() > 0 && region.sourceStride(region.rank() - 1) == run;
            double read = region.isFill()
                    ? 0
                    : run + (dense ? 0 : Geometry.sectorWaste(run | Geometry.bits(region.sourceStrides())));
            bytes += region.runs() * (read + written);
        }
        return policy.microseconds(bytes, warps, instructions / warps);
    }
}
