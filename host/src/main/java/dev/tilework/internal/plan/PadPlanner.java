package dev.tilework.internal.plan;

import static java.lang.Math.ceilDiv;

import java.util.Optional;

/** Plans a constant pad. Every template writes each output byte once, in one launch. */
final class PadPlanner {
    /** Room after a shifted tile for the bytes that the target's phase pushes past it. */
    private static final int SHIFTED_SPARE_BYTES = 2 * Cuda.VECTOR;

    /** A CPU loop over fewer bytes than this spends its time starting. */
    private static final long MIN_PLANE_BYTES = 1024;

    private PadPlanner() {}

    static Plan plan(PadProblem problem, DeviceProfile profile) {
        boolean padded = false;
        boolean keeps = true;
        for (PadProblem.Axis axis : problem.axes()) {
            padded |= axis.isPadded();
            keeps &= axis.kept() > 0;
        }
        if (!keeps) {
            return asBoxes(
                    problem, profile, Template.PAD_FILL, "nothing of the input is left, so the output is all fill");
        }
        if (!padded) {
            return asBoxes(problem, profile, Template.PAD_COPY, "no amount is positive, so this is a copy or a crop");
        }
        if (problem.axes().size() == 1
                || problem.row().extent() >= 4 * profile.tuning().longRunBytes()) {
            return asBoxes(
                    problem, profile, Template.PAD_WIDE, "the rows are long, so input and fill move as separate runs");
        }
        if (!problem.denseTarget()) {
            return asBoxes(problem, profile, Template.PAD_WIDE, "the output is strided, so it is written box by box");
        }
        return profile.family() == DeviceProfile.Family.CUDA ? forCuda(problem, profile) : inBands(problem, profile);
    }

    private static Plan asBoxes(PadProblem problem, DeviceProfile profile, Template template, String reason) {
        return CopyPlanner.plan(problem.asBoxes(true), profile).answering(problem, template, reason);
    }

    private static Plan inBands(PadProblem problem, DeviceProfile profile) {
        int axis = problem.axes().size() - 2;
        while (axis > 0 && problem.slabBytes(axis - 1) < MIN_PLANE_BYTES) {
            axis--;
        }
        long slab = problem.slabBytes(axis);
        long rowsPerCore = ceilDiv(problem.outputBytes() / slab, profile.shares(problem.outputBytes()));
        long tileRows = Math.min(rowsPerCore, Math.max(profile.bufferBytes() / slab, 1));
        boolean narrow = problem.row().extent() < profile.tuning().longRunBytes();
        return new Plan(
                problem,
                narrow ? Template.PAD_NARROW : Template.PAD_WIDE,
                "a band of rows is a concat of input and fill",
                new Tiling.PadBands(problem, axis, tileRows, rowsPerCore),
                ceilDiv(problem.outputBytes() / slab, rowsPerCore),
                1,
                (int) (tileRows * slab));
    }

    private static Plan forCuda(PadProblem problem, DeviceProfile profile) {
        long vectors = problem.outputBytes() / Cuda.VECTOR;
        long sourceVectors = (problem.reach(1) - problem.reach(-1)) / Cuda.VECTOR;
        if (problem.axes().size() > Cuda.MAX_PAD_AXES
                || Math.max(Math.max(vectors, sourceVectors), problem.rows())
                        >= 2 * Cuda.MAX_SLOTS - Cuda.CHUNK_SLOTS) {
            return asBoxes(problem, profile, Template.PAD_WIDE, "there are too many axes or rows for one index");
        }
        if (problem.unit() == Cuda.VECTOR) {
            return new Plan(
                    problem,
                    Template.PAD_WIDE,
                    "every run is aligned, so each output vector is all input or all fill",
                    new Tiling.PadAligned(problem),
                    ceilDiv(vectors, Cuda.CHUNK_SLOTS),
                    Cuda.THREADS,
                    0);
        }
        if (problem.row().extent() >= profile.tuning().longRunBytes()
                || problem.row().extent() > Cuda.CHUNK_BYTES / 2) {
            return asBoxes(
                    problem, profile, Template.PAD_WIDE, "the rows are long, so input and fill move as separate runs");
        }
        Plan best = shifted(problem);
        for (int axis = 0; axis < problem.axes().size() - 1; axis++) {
            Plan rival = staged(problem, profile, axis).orElse(best);
            best = instructions(rival) < instructions(best) ? rival : best;
        }
        return best;
    }

    /** Roughly the instructions that a thread issues for each output vector, with a charge for small tiles. */
    private static double instructions(Plan plan) {
        if (plan.tiling() instanceof Tiling.PadShifted shifted) {
            return 140.0
                    * Cuda.CHUNK_BYTES
                    / (shifted.tileRows() * shifted.problem().row().extent());
        }
        Tiling.PadStaged staged = (Tiling.PadStaged) plan.tiling();
        double tileBytes = (double) plan.threads() * Cuda.SLOTS_PER_THREAD * Cuda.VECTOR;
        double tilesPerBlock = staged.problem().outputBytes() / tileBytes / plan.blocks();
        return Cuda.stagedInstructions(staged.unit(), tilesPerBlock)
                * Math.max(1, 4096 / tileBytes)
                / Math.min(tilesPerBlock, 1);
    }

    private static Plan shifted(PadProblem problem) {
        long strideBits = 0;
        for (PadProblem.Axis axis : problem.axes().subList(0, problem.axes().size() - 1)) {
            strideBits |= axis.sourceStride();
        }
        long width = problem.row().extent();
        int slotsPerRow = (int) Cuda.vectorsTouched(problem.row().kept(), problem.sourcePhase(), strideBits);
        int tileRows = (int) Math.min(Cuda.CHUNK_SLOTS / slotsPerRow, (Cuda.CHUNK_BYTES - Cuda.VECTOR) / width);
        int quantum = Cuda.rowQuantum(width);
        tileRows -= tileRows >= 4 * quantum ? tileRows % quantum : 0;
        return new Plan(
                problem,
                Template.PAD_WIDE,
                "the rows are not aligned, so they are shifted into a tile of the output",
                new Tiling.PadShifted(problem, tileRows, slotsPerRow),
                ceilDiv(problem.rows(), tileRows),
                Cuda.THREADS,
                Cuda.CHUNK_BYTES + 4 * SHIFTED_SPARE_BYTES);
    }

    /** The staged gather with the slabs under {@code axis} as its rows, if they are compact in the source. */
    private static Optional<Plan> staged(PadProblem problem, DeviceProfile profile, int axis) {
        PadProblem.Axis band = problem.axes().get(axis);
        PadProblem.Axis lines = problem.axes().get(axis + 1);
        long lineSpan = 1;
        for (PadProblem.Axis inner :
                problem.axes().subList(axis + 2, problem.axes().size())) {
            if (inner.sourceStride() < 0) {
                return Optional.empty();
            }
            lineSpan += (inner.kept() - 1) * inner.sourceStride();
        }
        long slab = problem.slabBytes(axis);
        long lineBytes = problem.slabBytes(axis + 1);
        long stride = band.sourceStride();
        if ((lines.sourceStride() < lineSpan && lines.kept() > 1)
                || stride < (lines.kept() - 1) * lines.sourceStride() + lineSpan
                || lines.sourceStride() > Math.max(lineBytes + lineBytes / 4, 64)
                || Math.max(stride, slab) > Cuda.MAX_SLOTS / Cuda.VECTOR) {
            return Optional.empty();
        }
        int quantum = Cuda.rowQuantum(stride | slab);
        long room = Cuda.CHUNK_BYTES - 2 * Cuda.VECTOR;
        long wanted = Math.clamp(problem.outputBytes() / (2L * profile.cores()), 4096, room);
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
        int threads = Cuda.stagedThreads(tileBytes / Cuda.VECTOR + 2);
        int sharedBytes = Cuda.stagedTileBytes(threads);
        int unit = Cuda.stagedUnit(problem.unit());
        long bands = problem.outputBytes() / problem.slabBytes(axis - 1) * ceilDiv(lines.extent(), cutLines) * turns;
        int resident = profile.persistentBlocks(threads, Cuda.stagedRegisters(unit), sharedBytes);
        int each = StagedPlanner.blocksPerColumn(resident, bands, ceilDiv(band.extent(), tileRows * turns));
        return Optional.of(new Plan(
                problem,
                Template.PAD_NARROW,
                "the same pattern repeats, so a tile is staged and gathered",
                new Tiling.PadStaged(problem, unit, axis, (int) tileRows, (int) lineSpan, (int) cutLines, turns, each),
                bands * each,
                threads,
                sharedBytes));
    }
}
