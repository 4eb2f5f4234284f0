package dev.tilework.internal.plan;

import static java.lang.Math.ceilDiv;

import java.util.Comparator;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** The concat rules with CANN's numbers. Widths here count units, as CANN's do, and not bytes. */
final class AscendRules {
    private static final int SIMT_MAX_INPUTS = 128;
    private static final long SIMT_BYTES_PER_CORE = 64 << 10;
    private static final long SIMT_UNEVEN_BYTES = 1024;
    private static final long COPY_UNITS_PER_CORE = 2048;
    private static final long COPY_CHUNK_UNITS = 512;
    private static final long COPY_LARGE_PIECE_BYTES = 48 << 10;
    private static final long INDEX_BYTES = 1024;
    private static final long MAX_INDEX = 65_535;
    private static final long TILE_ROWS = 64;
    private static final long MIN_HALVED_ROW_BYTES = 256;
    private static final long MIN_HALVED_TILE_BYTES = 4096;

    private final ConcatProblem problem;
    private final DeviceProfile profile;
    private final long rows;
    private final int element;
    private final boolean aligned;
    private final boolean equal;

    private AscendRules(ConcatProblem problem, DeviceProfile profile) {
        this.problem = problem;
        this.profile = profile;
        rows = problem.rows();
        element = Math.min(problem.elementBytes(), 8);
        aligned = problem.unit(profile.alignment()) == profile.alignment();
        equal = problem.equalWidths();
    }

    static Plan plan(ConcatProblem problem, DeviceProfile profile) {
        AscendRules rules = new AscendRules(problem, profile);
        return rules.simt().or(rules::pureCopy).orElseGet(rules::tiled);
    }

    /** The unit in which unaligned rows move: 8 bytes go as two of 4, and equal, even rows of bytes as pairs. */
    static int unalignedUnit(ConcatProblem problem) {
        boolean pairs = problem.elementBytes() == 1 && problem.equalWidths() && problem.unit(2) == 2;
        return pairs ? 2 : Math.min(problem.elementBytes(), 4);
    }

    private LongStream widths() {
        return IntStream.range(0, problem.inputs()).mapToLong(problem::width);
    }

    private Optional<Plan> simt() {
        int inputs = problem.inputs();
        int cores = profile.cores();
        long widest = widths().max().orElseThrow();
        boolean uneven = widest >= 2 * widths().min().orElseThrow() && rows * widest > SIMT_UNEVEN_BYTES;
        boolean irregular = !problem.stack() && problem.denseInputs() && !aligned && !equal;
        boolean fillsCores = inputs <= SIMT_MAX_INPUTS && inputs % (cores + 1) > cores / 2;
        boolean small = problem.outputBytes() < Math.min(inputs, cores) * SIMT_BYTES_PER_CORE;
        if (!irregular || !fillsCores || !small || uneven) {
            return Optional.empty();
        }
        int each = ceilDiv(inputs, cores);
        int[] starts = IntStream.rangeClosed(0, ceilDiv(inputs, each))
                .map(core -> Math.min(core * each, inputs))
                .toArray();
        Tiling.Batches batches = new Tiling.Batches(problem.asBoxes().boxes(), starts);
        return Optional.of(new Plan(problem, Template.SIMT, ConcatPlanner.SIMT_REASON, batches, batches.cores(), 1, 0));
    }

    private record CoreGrid(long down, long across, long score) {}

    private Optional<Plan> pureCopy() {
        boolean lines = widths().allMatch(width -> width % 128 == 0);
        long longRun = profile.tuning().longRunBytes();
        long shortest = equal && lines ? longRun / 8 : equal || lines ? longRun / 2 : longRun;
        if (widths().anyMatch(width -> width < shortest)) {
            return Optional.empty();
        }
        return bestGrid().flatMap(this::pureCopyOn);
    }

    private Optional<CoreGrid> bestGrid() {
        long width = problem.rowBytes() / element;
        long cores = Math.min(profile.cores(), ceilDiv(rows * width, COPY_UNITS_PER_CORE));
        long chunks = ceilDiv(width, COPY_CHUNK_UNITS);
        return LongStream.range(1, (long) Math.ceil(Math.sqrt((double) cores) + 1))
                .flatMap(j -> LongStream.of(j, cores / j))
                .filter(down -> down >= 1 && down <= Math.min(rows, cores) && cores / down <= chunks)
                .mapToObj(down -> scored(down, cores / down, cores, chunks))
                .min(Comparator.comparingLong(CoreGrid::score)
                        .thenComparingLong(grid -> -grid.across())
                        .thenComparingLong(grid -> -grid.down()));
    }

    private CoreGrid scored(long down, long across, long cores, long chunks) {
        long corner = down * across == cores ? lastShare(rows, down) * lastShare(chunks, across) : 0;
        return new CoreGrid(down, across, ceilDiv(rows, down) * ceilDiv(chunks, across) - corner);
    }

    private static long lastShare(long total, long parts) {
        return total - ceilDiv(total, parts) * (parts - 1);
    }

    private Optional<Plan> pureCopyOn(CoreGrid cores) {
        long width = problem.rowBytes() / element;
        long lastRows = lastShare(rows, cores.down());
        if (lastRows < 0 || lastShare(width, cores.across()) < 0) {
            return Optional.empty();
        }
        long coreRows = ceilDiv(rows, cores.down());
        long coreBytes = ceilDiv(width, cores.across()) * element;
        long pieces = 0;
        long large = 0;
        for (long column = 0; column < problem.rowBytes(); ) {
            long end = Math.min(problem.columns()[problem.inputAt(column) + 1], (column / coreBytes + 1) * coreBytes);
            pieces += cores.down();
            large += coreRows * (end - column) >= COPY_LARGE_PIECE_BYTES ? cores.down() - 1 : 0;
            large += lastRows * (end - column) >= COPY_LARGE_PIECE_BYTES ? 1 : 0;
            column = end;
        }
        if (10 * large < 9 * pieces) {
            return Optional.empty();
        }
        Tiling.Grid grid = new Tiling.Grid(problem, coreRows, coreBytes, coreRows, coreBytes);
        return Optional.of(
                new Plan(problem, Template.PURE_COPY, ConcatPlanner.PURE_COPY_REASON, grid, grid.cores(), 1, 0));
    }

    private Plan tiled() {
        int unit = aligned ? element : unalignedUnit(problem);
        long width = problem.rowBytes() / unit;
        long line = profile.alignment() / unit;
        long step = equal && problem.width(0) <= Template.GATHER_BELOW_BYTES ? problem.width(0) / unit : line;
        long room = (profile.bufferBytes() / 2 - INDEX_BYTES) / unit;
        long reserved = 0;
        if (!aligned) {
            room = Math.min(room / 2, MAX_INDEX);
            reserved = line
                    * (widths().filter(bytes -> bytes % profile.alignment() != 0)
                                    .count()
                            + 1);
        }
        long tileWidth = roundDown((room - reserved) / Math.min(TILE_ROWS, rows), line);
        if (tileWidth <= width && equal && !aligned) {
            reserved = 0;
            tileWidth = roundDown(room / Math.min(TILE_ROWS, rows), step);
        }
        if (tileWidth <= 0) {
            // CANN has no plan here. A tile one line wide meets at most that many inputs, so it needs no more spare
            // lines.
            tileWidth = line;
            reserved = line * (line + 1);
        }
        tileWidth = Math.min(tileWidth, width);
        long height = Math.min(rows, (room - reserved) / tileWidth);
        Tiling.Grid grid = deal(unit, step, height, tileWidth);
        long used = (grid.tileRows() * grid.tileBytes() + reserved * unit) * (aligned ? 1 : 2) + INDEX_BYTES;
        Template template = Template.tiled(problem, profile.alignment());
        return new Plan(
                problem, template, ConcatPlanner.tiledReason(template), grid, grid.cores(), 1, (int) (2 * used));
    }

    private Tiling.Grid deal(int unit, long step, long height, long widestTile) {
        long width = problem.rowBytes() / unit;
        long bands = ceilDiv(rows, height);
        if (bands > profile.cores() / 2) {
            long coreRows = ceilDiv(bands, profile.cores()) * height;
            return new Tiling.Grid(problem, coreRows, problem.rowBytes(), height, widestTile * unit);
        }
        long coresPerBand = profile.cores() / bands;
        long tileWidth = widestTile;
        while (ceilDiv(width, tileWidth) < coresPerBand
                && tileWidth * unit >= MIN_HALVED_ROW_BYTES
                && tileWidth * unit * height >= MIN_HALVED_TILE_BYTES) {
            tileWidth = roundDown(tileWidth / 2, step);
        }
        long coreWidth = ceilDiv(ceilDiv(width, tileWidth), coresPerBand) * tileWidth;
        return new Tiling.Grid(problem, height, coreWidth * unit, height, tileWidth * unit);
    }

    private static long roundDown(long value, long step) {
        return value / step * step;
    }
}
