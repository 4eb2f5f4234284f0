package dev.tilework.internal.gpu.copy;

import dev.tilework.internal.backend.Plan;
import dev.tilework.internal.backend.Template;
import dev.tilework.internal.gpu.common.Chunks;
import dev.tilework.internal.gpu.common.Geometry;
import dev.tilework.internal.gpu.common.GpuPolicy;
import dev.tilework.internal.gpu.common.GpuTiling;
import dev.tilework.internal.gpu.common.Kernel;
import dev.tilework.internal.move.Move;
import dev.tilework.internal.move.Region;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** The two templates that need no tile: pure copy, which cuts regions into chunks for blocks, and SIMT, which gives each to a warp. */
public final class PiecePlanner {

    /** A warp takes a whole piece if that is at most two rounds of its slots. */
    private static final int SIMT_MAX_SLOTS = 2 * Kernel.WARP * Kernel.SLOTS;

    private static final int SIMT_MIN_PIECES = 32;

    private PiecePlanner() {}

    public static Plan<GpuTiling> plan(Move move, GpuPolicy policy) {
        List<Piece> pieces = new ArrayList<>(move.regions().size());
        add(move.regions(), move.phases(), pieces);
        int mostSlots = 0;
        int highestRank = 0;
        for (Piece piece : pieces) {
            mostSlots = Math.max(mostSlots, piece.slots());
            highestRank = Math.max(highestRank, piece.region().rank());
        }
        if (pieces.size() >= SIMT_MIN_PIECES && mostSlots <= SIMT_MAX_SLOTS) {
            return simt(pieces, Kernel.WARPS);
        }
        return pureCopy(
                highestRank > 1 ? Template.STRIDED_COPY : Template.PURE_COPY,
                pieces,
                Chunks.of(chunks(pieces), policy));
    }

    public static void add(List<Region> regions, int[] phases, List<Piece> pieces) {
        List<Region> parts = new ArrayList<>(regions.size());
        for (Region region : regions) {
            region.splitInto(parts, Geometry.MAX_SLOTS);
        }
        for (Region part : parts) {
            pieces.add(Piece.of(part, phases));
        }
    }

    public static int[] chunks(List<Piece> pieces) {
        int[] counts = new int[pieces.size()];
        for (int i = 0; i < counts.length; i++) {
            counts[i] = pieces.get(i).chunks();
        }
        return counts;
    }

    public static Plan<GpuTiling> simt(List<Piece> pieces, int perBlock) {
        Chunks whole = new Chunks(IntStream.rangeClosed(0, pieces.size()).toArray(), perBlock);
        return new Plan<>(
                Template.SIMT, new Pieces(pieces, whole, Pieces.Worker.WARP), whole.blocks(), Kernel.THREADS, 0);
    }

    public static Plan<GpuTiling> pureCopy(Template template, List<Piece> pieces, Chunks chunks) {
        boolean aligned = true;
        for (Piece piece : pieces) {
            aligned &= piece.unit() == Kernel.VECTOR && piece.mode() != Kernel.Mode.SHIFT;
        }
        GpuTiling tiling = new Pieces(pieces, chunks, aligned ? Pieces.Worker.ALIGNED_BLOCK : Pieces.Worker.BLOCK);
        return new Plan<>(template, tiling, chunks.blocks(), Kernel.THREADS, 0);
    }
}
