package dev.tilework.internal.gpu;

import static java.lang.Math.ceilDiv;

import dev.tilework.internal.ascend.Grid;
import dev.tilework.internal.backend.Plan;
import dev.tilework.internal.backend.Template;
import dev.tilework.internal.move.Matrix;
import java.util.Optional;

/** CUDA's policy for CANN's concat templates. It picks the template, and for a tiled one the core split and the tile. */
final class ConcatPlanner {
    private static final int TALLEST_SPLIT_TILE = 256;

    /** Beyond this many inputs the table is in device memory, where reading it is traffic. */
    private static final int INPUTS_IN_PARAMETERS = 960;

    /** Rows of odd bytes may shift faster than they gather, if no output vector has bytes of three. */
    private static final int MIN_SHIFTED_BYTES = 16;

    /** A tile so large that only two blocks share a multiprocessor must be this much faster by its counts. */
    private static final double COST_OF_FEW_BLOCKS = 1.1;

    private final Matrix matrix;
    private final GpuPolicy policy;
    private final Template template;
    private final int unit;
    private final Staging staging;
    private Grid best;
    private double least;

    private ConcatPlanner(Matrix matrix, Template template, GpuPolicy policy) {
        this.matrix = matrix;
        this.policy = policy;
        unit = matrix.unit(Geometry.VECTOR);
        this.template = template;
        staging = new Staging(matrix, template, unit);
    }

    /** For a matrix of several rows. */
    static Plan<GpuTiling> plan(Matrix matrix, GpuPolicy policy) {
        ConcatPlanner planner = new ConcatPlanner(
                matrix, Template.tiled(matrix, matrix.unit(Geometry.VECTOR) == Geometry.VECTOR), policy);
        // Aligned runs have no partial vectors at their ends, so they pay off sooner.
        long longRun = policy.longRunBytes() / (planner.template == Template.ALIGNED ? 8 : 1);
        if (matrix.rowBytes() / matrix.inputs() >= longRun) {
            return PiecePlanner.plan(matrix.move(), policy);
        }
        Optional<Plan<GpuTiling>> planes =
                planner.template == Template.GATHER ? Gather.inRegisters(matrix) : Optional.empty();
        if (planes.isPresent()) {
            return planes.get();
        }
        // Partial sectors that separate blocks write cost more than their count says, so a tile wins a near tie.
        planner.least = 1.1 * PiecePlanner.microseconds(matrix.move(), policy);
        planner.tryTiles();
        if (planner.template == Template.GATHER && planner.unit == 1 && matrix.width(0) >= MIN_SHIFTED_BYTES) {
            ConcatPlanner shifting = new ConcatPlanner(matrix, Template.UNALIGNED_EQUAL, policy);
            shifting.least = planner.least;
            shifting.tryTiles();
            planner = shifting.best == null ? planner : shifting;
        }
        if (planner.best != null) {
            return Rectangles.plan(planner.template, planner.best, policy.pairedBlockBytes());
        }
        Plan<GpuTiling> plan = PiecePlanner.plan(matrix.move(), policy);
        return plan.template() == Template.SIMT
                ? plan
                : plan.as(Template.PURE_COPY, "a tile would not pay for this size or stride");
    }

    /** Taller tiles read longer runs, and wider ones write longer runs. */
    private void tryTiles() {
        int quantum = Geometry.rowQuantum(Geometry.bits(matrix.strides()) | matrix.targetStride());
        for (int bytes = policy.tileBytes(matrix.outputBytes());
                ;
                bytes = bytes < GpuPolicy.MAX_TILE_BYTES ? Math.min(2 * bytes, GpuPolicy.MAX_TILE_BYTES) : 2 * bytes) {
            long whole = bytes / matrix.rowBytes();
            for (long step = Math.min(quantum, Long.highestOneBit(whole)), tried = 0;
                    step > 0 && tried < 2;
                    step /= 2, tried++) {
                tryTile(Math.min(whole / step * step, matrix.rows()), matrix.rowBytes());
            }
            for (long rows = Long.highestOneBit(2 * whole + 1);
                    rows <= TALLEST_SPLIT_TILE && rows < 2 * matrix.rows();
                    rows *= 2) {
                long height = Math.min(rows, matrix.rows());
                long across = Math.max(
                        ceilDiv(matrix.rowBytes() * height, bytes), ceilDiv(matrix.inputs(), ColumnGroup.MAX_SEGMENTS));
                tryTile(
                        height,
                        Math.min(
                                ceilDiv(matrix.rowBytes(), across * Geometry.SECTOR) * Geometry.SECTOR,
                                matrix.rowBytes()));
            }
            if (bytes > GpuPolicy.MAX_TILE_BYTES) {
                return;
            }
        }
    }

    private void tryTile(long rows, long width) {
        long across = ceilDiv(matrix.rowBytes(), width);
        long down = ceilDiv(matrix.rows(), rows);
        long each = Math.min(policy.tilesPerBlock(down * across), down);
        double slots = 0;
        double waste = 0;
        for (int input = 0; input < matrix.inputs(); input++) {
            long own = matrix.width(input);
            long stride = matrix.strides()[input];
            boolean cut = own > width;
            int perRow = staging.slotsPerRow(input, 0, Math.min(own, width), rows);
            slots += perRow == 0
                    ? staging.spanSlots(input, 0, own, rows)
                    : (double) rows * perRow * Math.max((double) own / width, 1);
            waste += stride == own && !cut
                    ? Geometry.sectorWaste(matrix.phase(input) | (rows * own))
                    : rows * Geometry.sectorWaste(matrix.phase(input) | stride | own);
        }
        if (matrix.rowBytes() / matrix.inputs() > Integer.BYTES * 2) {
            waste += (across - 1) * rows * (double) Geometry.SECTOR;
        }
        boolean oneRun = width == matrix.targetStride();
        waste += oneRun
                ? Geometry.endWaste(matrix.targetPhase() | (rows * width))
                : rows * across * Geometry.endWaste(matrix.targetPhase() | matrix.targetStride() | width);
        waste +=
                matrix.inputs() > INPUTS_IN_PARAMETERS ? (double) matrix.inputs() * Rectangles.SEGMENT_BYTES / each : 0;
        slots /= across;
        double shared = (template == Template.ALIGNED ? 0 : slots * Geometry.VECTOR)
                + (template == Template.UNALIGNED_EQUAL
                        ? 0
                        : rows * (width + Geometry.VECTOR / 2.0 * Long.signum(across - 1)))
                + (staging.byWords() ? 140.0 : 76.0) * matrix.inputs() / across
                + slots
                + width;
        if (shared > policy.pairedBlockBytes()) {
            return;
        }
        long blocksDown = ceilDiv(down, each);
        // The last block has fewer tiles than the others.
        double instructions = warpInstructions(rows, width, slots, (double) down / blocksDown);
        double warps = (double) blocksDown * across * (Geometry.THREADS / Geometry.WARP);
        double time = (shared > policy.residentBytes() / 3.0 ? COST_OF_FEW_BLOCKS : 1)
                * policy.microseconds(2.0 * matrix.outputBytes() + down * waste, warps, instructions);
        if (time < least) {
            least = time;
            best = new Grid(matrix, rows * each, width, rows, width);
        }
    }

    /** As counted in the PTX. */
    private double warpInstructions(long rows, long width, double slots, double tiles) {
        double mean = (double) matrix.rowBytes() / matrix.inputs();
        double search = 9 + Math.max(Math.getExponent(width / mean) + 1, 0);
        double searched = slots
                + (template == Template.SCATTER && mean < 64 ? (double) width / Math.min(unit, Integer.BYTES) : 0);
        double write = width == matrix.targetStride()
                ? 8
                : 24 + (unit < Geometry.VECTOR ? 8 * 40.0 * Geometry.VECTOR / width : 0);
        double perVector = write
                + switch (template) {
                    case GATHER -> Gather.instructions((int) width, unit, rows);
                    case SCATTER -> Scatter.instructions(mean, unit, rows);
                    case UNALIGNED_EQUAL ->
                        95 + (width == matrix.targetStride() ? 0 : 100.0 * Geometry.WARP * Geometry.VECTOR / width);
                    default -> 0;
                };
        double tile = 70 + (32 * slots + perVector * rows * width / Geometry.VECTOR) / Geometry.THREADS;
        return 90 + search * searched / Geometry.THREADS + tiles * tile;
    }
}
