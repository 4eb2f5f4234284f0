package dev.tilework.internal.plan;

import java.util.Optional;
import static java.lang.Math.ceilDiv;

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
            return asBoxes(problem, profile, Template.PAD_FILL, "nothing of the input is left, so the output is all fill");
        }
        if (!padded) {
            return asBoxes(problem, profile, Template.PAD_COPY, "no amount is positive, so this is a copy or a crop");
        }
        if (problem.axes().size() == 1 || problem.row().extent() >= 4 * profile.tuning().longRunBytes()) {
            return asBoxes(problem, profile, Template.PAD_WIDE, "the rows are long, so input and fill move as separate runs");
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
                || Math.max(Math.max(vectors, sourceVectors), problem.rows()) >= 2 * Cuda.MAX_SLOTS - Cuda.CHUNK_SLOTS) {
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
            return asBoxes(problem, profile, Template.PAD_WIDE, "the rows are long, so input and fill move as separate runs");
        }
        Plan best = shifted(problem);
        for (int axis = 0; axis < problem.axes().size() - 1; axis++) {
            Plan rival = staged(problem, profile, axis).orElse(best);
            best = instructions(rival) < instructions(best) ? rival : best;
        }
        return best;
    }

    /** Roughly the instructions that a thread issues for each output vector. */
    private static double instructions(Plan plan) {
        if (plan.tiling() instanceof Tiling.PadShifted shifted) {
            return 20 + 70.0 * shifted.slotsPerRow() * Cuda.VECTOR / shifted.problem().row().extent();
        }
        Tiling.PadStaged staged = (Tiling.PadStaged) plan.tiling();
        double units = (double) Cuda.VECTOR / staged.unit();
        double setUp = 100 + units * (15 + 10 * (staged.problem().axes().size() - staged.axis()));
        double vectorsPerThread = (double) staged.problem().outputBytes() / Cuda.VECTOR / plan.blocks() / plan.threads();
        return 25 + 3 * units + setUp * Cuda.SLOTS_PER_THREAD / vectorsPerThread;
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

    /** The staged gather with the slabs under {@code axis} as its rows, if they are compact and fit a tile. */
    private static Optional<Plan> staged(PadProblem problem, DeviceProfile profile, int axis) {
        long span = 1;
        for (PadProblem.Axis inner : problem.axes().subList(axis + 1, problem.axes().size())) {
            if (inner.sourceStride() < 0) {
                return Optional.empty();
            }
            span += (inner.kept() - 1) * inner.sourceStride();
        }
        PadProblem.Axis band = problem.axes().get(axis);
        long slab = problem.slabBytes(axis);
        long stride = band.sourceStride();
        if (stride < span || stride > Math.max(slab + slab / 4, 64)) {
            return Optional.empty();
        }
        int quantum = Cuda.rowQuantum(stride | slab);
        long fitting = (Cuda.CHUNK_BYTES - 2 * Cuda.VECTOR) / Math.max(stride, slab) / quantum * quantum;
        long wanted = Math.max(problem.outputBytes() / (2L * profile.cores()), 4096) / slab;
        long tileRows = Math.min(fitting, ceilDiv(Math.clamp(wanted, 1, band.extent()), quantum) * quantum);
        if (tileRows == 0) {
            return Optional.empty();
        }
        int threads = Cuda.stagedThreads(tileRows * Math.max(stride, slab) / Cuda.VECTOR + 2);
        int sharedBytes = Cuda.stagedTileBytes(threads);
        int unit = Cuda.stagedUnit(problem.unit());
        long planes = problem.outputBytes() / problem.slabBytes(axis - 1);
        int resident = profile.persistentBlocks(threads, Cuda.stagedRegisters(unit), sharedBytes);
        int blocksPerPlane = StagedPlanner.blocksPerColumn(resident, planes, ceilDiv(band.extent(), tileRows));
        return Optional.of(new Plan(
                problem,
                Template.PAD_NARROW,
                "the same short pattern repeats, so a tile is staged and gathered",
                new Tiling.PadStaged(problem, unit, axis, (int) tileRows, (int) span, blocksPerPlane),
                planes * blocksPerPlane,
                threads,
                sharedBytes));
    }
}
