package dev.tilework.internal.gpu;

import static java.lang.Math.ceilDiv;

import dev.tilework.internal.backend.Plan;
import dev.tilework.internal.backend.Template;
import dev.tilework.internal.move.Border;
import java.util.Optional;

/** Plans a bordered box. Every template writes each output byte once, in one launch. */
final class PadPlanner {
    /** Room after a shifted tile for the bytes that the target's phase pushes past it. */
    private static final int SHIFTED_SPARE_BYTES = 2 * Geometry.VECTOR;

    private PadPlanner() {}

    private static Plan<GpuTiling> asPieces(Border border, GpuPolicy policy, String reason) {
        return PiecePlanner.plan(border.move(), policy).as(Template.PAD_WIDE, reason);
    }

    static Plan<GpuTiling> plan(Border border, GpuPolicy policy) {
        if (border.axes().size() == 1 || border.row().extent() >= 4 * policy.longRunBytes()) {
            return asPieces(border, policy, Template.PAD_WIDE.reason());
        }
        long vectors = border.outputBytes() / Geometry.VECTOR;
        long sourceVectors = (border.box().sourceEnd() - border.box().sourceStart()) / Geometry.VECTOR;
        if (border.axes().size() > Geometry.MAX_PAD_AXES
                || Math.max(Math.max(vectors, sourceVectors), border.rows())
                        >= 2 * Geometry.MAX_SLOTS - Geometry.CHUNK_SLOTS) {
            return asPieces(border, policy, "there are too many axes or rows for one index");
        }
        if (border.unit() == Geometry.VECTOR) {
            return new Plan<>(
                    Template.PAD_WIDE,
                    "every run is aligned, so each output vector is all input or all fill",
                    new GpuTiling.PadAligned(border),
                    ceilDiv(vectors, Geometry.CHUNK_SLOTS),
                    Geometry.THREADS,
                    0);
        }
        if (border.row().extent() >= policy.longRunBytes() || border.row().extent() > Geometry.CHUNK_BYTES / 2) {
            return asPieces(border, policy, Template.PAD_WIDE.reason());
        }
        Plan<GpuTiling> best = shifted(border);
        for (int axis = 0; axis < border.axes().size() - 1; axis++) {
            Plan<GpuTiling> rival = staged(border, policy, axis).orElse(best);
            best = instructions(rival) < instructions(best) ? rival : best;
        }
        return best;
    }

    /** Roughly the instructions that a thread issues for each output vector, with a charge for small tiles. */
    private static double instructions(Plan<GpuTiling> plan) {
        if (plan.tiling() instanceof GpuTiling.PadShifted shifted) {
            return 140.0
                    * Geometry.CHUNK_BYTES
                    / (shifted.tileRows() * shifted.border().row().extent());
        }
        GpuTiling.PadStaged staged = (GpuTiling.PadStaged) plan.tiling();
        double tileBytes = (double) plan.threads() * Geometry.SLOTS_PER_THREAD * Geometry.VECTOR;
        double tilesPerBlock = staged.border().outputBytes() / tileBytes / plan.blocks();
        return Geometry.stagedInstructions(staged.unit(), tilesPerBlock)
                * Math.max(1, 4096 / tileBytes)
                / Math.min(tilesPerBlock, 1);
    }

    private static Plan<GpuTiling> shifted(Border border) {
        long strideBits = 0;
        for (Border.Axis axis : border.axes().subList(0, border.axes().size() - 1)) {
            strideBits |= axis.sourceStride();
        }
        long width = border.row().extent();
        int slotsPerRow = (int) Geometry.vectorsTouched(border.row().kept(), border.sourcePhase(), strideBits);
        int tileRows =
                (int) Math.min(Geometry.CHUNK_SLOTS / slotsPerRow, (Geometry.CHUNK_BYTES - Geometry.VECTOR) / width);
        int quantum = Geometry.rowQuantum(width);
        tileRows -= tileRows >= 4 * quantum ? tileRows % quantum : 0;
        return new Plan<>(
                Template.PAD_WIDE,
                "the rows are not aligned, so they are shifted into a tile of the output",
                new GpuTiling.PadShifted(border, tileRows, slotsPerRow),
                ceilDiv(border.rows(), tileRows),
                Geometry.THREADS,
                Geometry.CHUNK_BYTES + 4 * SHIFTED_SPARE_BYTES);
    }

    /** The staged gather with the slabs under {@code axis} as its rows, if they are compact in the source. */
    private static Optional<Plan<GpuTiling>> staged(Border border, GpuPolicy policy, int axis) {
        Border.Axis band = border.axes().get(axis);
        Border.Axis lines = border.axes().get(axis + 1);
        long lineSpan = 1;
        for (Border.Axis inner : border.axes().subList(axis + 2, border.axes().size())) {
            if (inner.sourceStride() < 0) {
                return Optional.empty();
            }
            lineSpan += (inner.kept() - 1) * inner.sourceStride();
        }
        long slab = border.slabBytes(axis);
        long lineBytes = border.slabBytes(axis + 1);
        long stride = band.sourceStride();
        if ((lines.sourceStride() < lineSpan && lines.kept() > 1)
                || stride < (lines.kept() - 1) * lines.sourceStride() + lineSpan
                || lines.sourceStride() > Math.max(lineBytes + lineBytes / 4, 64)
                || Math.max(stride, slab) > Geometry.MAX_SLOTS / Geometry.VECTOR) {
            return Optional.empty();
        }
        int quantum = Geometry.rowQuantum(stride | slab);
        long room = Geometry.CHUNK_BYTES - 2 * Geometry.VECTOR;
        long wanted = Math.clamp(border.outputBytes() / (2L * policy.multiprocessors()), 4096, room);
        long tileRows = Math.min(
                        room / Math.max(stride, slab) / quantum,
                        ceilDiv(Math.clamp(wanted / slab, 1, band.extent()), quantum))
                * quantum;
        long tileBytes = tileRows * Math.max(stride, slab);
        long cutLines = lines.extent();
        int turns = 1;
        if (tileRows == 0 || stride > Math.max(slab + slab / 4, 64)) {
            long pitch = Math.max(Math.max(lines.sourceStride(), lineSpan), lineBytes);
            if (pitch > room || (lineBytes == 1 && lines.extent() > room)) {
                return Optional.empty();
            }
            cutLines = ceilDiv(lines.extent(), ceilDiv(lines.extent(), room / pitch));
            tileRows = 1;
            tileBytes = cutLines * pitch;
            turns = quantum;
        }
        int threads = Geometry.stagedThreads(tileBytes / Geometry.VECTOR + 2);
        int sharedBytes = Geometry.stagedTileBytes(threads);
        int unit = Geometry.stagedUnit(border.unit());
        long bands = border.outputBytes() / border.slabBytes(axis - 1) * ceilDiv(lines.extent(), cutLines) * turns;
        int resident = policy.persistentBlocks(threads, Geometry.stagedRegisters(unit), sharedBytes);
        int each = StagedPlanner.blocksPerColumn(resident, bands, ceilDiv(band.extent(), tileRows * turns));
        return Optional.of(new Plan<>(
                Template.PAD_NARROW,
                new GpuTiling.PadStaged(
                        border, unit, axis, (int) tileRows, (int) lineSpan, (int) cutLines, turns, each),
                bands * each,
                threads,
                sharedBytes));
    }
}
