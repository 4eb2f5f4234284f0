package dev.tilework.internal.ascend;

import static java.lang.Math.ceilDiv;

import dev.tilework.internal.backend.Plan;
import dev.tilework.internal.backend.Template;
import dev.tilework.internal.move.ConcatMatrix;
import java.util.Comparator;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** CANN's rules for a concat, with its numbers. Widths here count elements, as CANN's do, and not bytes. */
final class ConcatRules {
    static final int ALIGNMENT = 32;
    static final long LONG_ROW_BYTES = 2048;

    private static final int BUFFER_BYTES = 253_952;
    private static final int SIMT_MAX_INPUTS = 128;
    private static final long SIMT_BYTES_PER_CORE = 64 << 10;
    private static final long SIMT_UNEVEN_BYTES = 1024;
    private static final long COPY_ELEMENTS_PER_CORE = 2048;
    private static final long COPY_CHUNK_ELEMENTS = 512;
    private static final long COPY_LARGE_PART_BYTES = 48 << 10;
    private static final long INDEX_BYTES = 1024;
    private static final long MAX_INDEX = 65_535;
    private static final long TILE_ROWS = 64;
    private static final long MIN_HALVED_ROW_BYTES = 256;
    private static final long MIN_HALVED_TILE_BYTES = 4096;

    private final ConcatMatrix matrix;
    private final boolean stack;
    private final int cores;
    private final long rows;
    private final int dtypeBytes;
    private final boolean aligned;
    private final boolean equal;

    ConcatRules(ConcatMatrix matrix, int cores) {
        this.matrix = matrix;
        stack = matrix.move().origin().stack();
        this.cores = cores;
        rows = matrix.rows();
        dtypeBytes = Math.min(matrix.move().origin().elementBytes(), 8);
        // CANN tests the widths alone, whatever the strides and addresses.
        aligned = widths().allMatch(width -> width % ALIGNMENT == 0);
        equal = matrix.equalWidths();
    }

    /** The first rule that fits wins. */
    Plan<AscendTiling> plan() {
        return simt().or(this::pureCopy).orElseGet(this::tiled);
    }

    /**
     * The element size for unaligned rows. An 8-byte type moves as two halves, and bytes move in pairs if all widths
     * are equal and even.
     */
    private int unalignedElementBytes() {
        return dtypeBytes == 1 && equal && matrix.alignment(2) == 2 ? 2 : Math.min(dtypeBytes, 4);
    }

    /** CANN's tiling key for a plan of this matrix, on any device, if its template is one of CANN's. */
    Optional<Integer> key(Plan<?> plan) {
        int rowsOnly = plan.tiling().splitsColumns() ? 0 : 10_000;
        return switch (plan.template()) {
            case SIMT -> Optional.of(30_000 + dtypeBytes);
            case PURE_COPY -> Optional.of(plan.tiling().splitsColumns() ? 20_002 : 20_001);
            case ALIGNED -> Optional.of(rowsOnly + (equal ? 2110 : 2120) + dtypeBytes);
            case UNALIGNED_EQUAL -> Optional.of(rowsOnly + 2210 + unalignedElementBytes());
            case GATHER -> Optional.of(rowsOnly + 2310 + unalignedElementBytes());
            case SCATTER -> Optional.of(rowsOnly + 2220 + dtypeBytes);
            default -> Optional.empty();
        };
    }

    private LongStream widths() {
        return IntStream.range(0, matrix.inputs()).mapToLong(matrix::width);
    }

    private Optional<Plan<AscendTiling>> simt() {
        int inputs = matrix.inputs();
        long widest = widths().max().orElseThrow();
        boolean uneven = widest >= 2 * widths().min().orElseThrow() && rows * widest > SIMT_UNEVEN_BYTES;
        boolean irregular = !stack && matrix.denseInputs() && !aligned && !equal;
        boolean fillsCores = inputs <= SIMT_MAX_INPUTS && inputs % (cores + 1) > cores / 2;
        boolean small = matrix.outputBytes() < Math.min(inputs, cores) * SIMT_BYTES_PER_CORE;
        if (!irregular || !fillsCores || !small || uneven) {
            return Optional.empty();
        }
        int each = ceilDiv(inputs, cores);
        int[] starts = IntStream.rangeClosed(0, ceilDiv(inputs, each))
                .map(core -> Math.min(core * each, inputs))
                .toArray();
        Batches batches = new Batches(matrix.move().regions(), starts);
        return Optional.of(new Plan<>(Template.SIMT, new AscendTiling.Regions(batches), batches.cores(), 1, 0));
    }

    private record CoreGrid(long down, long across, long score) {}

    private Optional<Plan<AscendTiling>> pureCopy() {
        boolean multiplesOf128 = widths().allMatch(width -> width % 128 == 0);

        long shortest = equal && multiplesOf128
                ? LONG_ROW_BYTES / 8
                : equal || multiplesOf128 ? LONG_ROW_BYTES / 2 : LONG_ROW_BYTES;
        if (widths().anyMatch(width -> width < shortest)) {
            return Optional.empty();
        }
        return bestGrid().flatMap(this::pureCopyOn);
    }

    private Optional<CoreGrid> bestGrid() {
        long width = matrix.rowBytes() / dtypeBytes;
        long used = Math.min(cores, ceilDiv(rows * width, COPY_ELEMENTS_PER_CORE));
        long chunks = ceilDiv(width, COPY_CHUNK_ELEMENTS);
        return LongStream.range(1, (long) Math.ceil(Math.sqrt((double) used) + 1))
                .flatMap(j -> LongStream.of(j, used / j))
                .filter(down -> down >= 1 && down <= Math.min(rows, used) && used / down <= chunks)
                .mapToObj(down -> scored(down, used / down, used, chunks))
                .min(Comparator.comparingLong(CoreGrid::score)
                        .thenComparingLong(grid -> -grid.across())
                        .thenComparingLong(grid -> -grid.down()));
    }

    private CoreGrid scored(long down, long across, long used, long chunks) {
        long corner = down * across == used ? lastShare(rows, down) * lastShare(chunks, across) : 0;
        return new CoreGrid(down, across, ceilDiv(rows, down) * ceilDiv(chunks, across) - corner);
    }

    private static long lastShare(long total, long parts) {
        return total - ceilDiv(total, parts) * (parts - 1);
    }

    private Optional<Plan<AscendTiling>> pureCopyOn(CoreGrid split) {
        long width = matrix.rowBytes() / dtypeBytes;
        long lastRows = lastShare(rows, split.down());
        if (lastRows < 0 || lastShare(width, split.across()) < 0) {
            return Optional.empty();
        }
        long coreRows = ceilDiv(rows, split.down());
        long coreBytes = ceilDiv(width, split.across()) * dtypeBytes;
        long parts = 0;
        long large = 0;
        for (long column = 0; column < matrix.rowBytes(); ) {
            long end = Math.min(matrix.columns()[matrix.inputAt(column) + 1], (column / coreBytes + 1) * coreBytes);
            parts += split.down();
            large += coreRows * (end - column) >= COPY_LARGE_PART_BYTES ? split.down() - 1 : 0;
            large += lastRows * (end - column) >= COPY_LARGE_PART_BYTES ? 1 : 0;
            column = end;
        }
        if (10 * large < 9 * parts) {
            return Optional.empty();
        }
        Grid grid = new Grid(matrix, coreRows, coreBytes, coreRows, coreBytes);
        return Optional.of(new Plan<>(Template.PURE_COPY, new AscendTiling.CoreRectangles(grid), grid.cores(), 1, 0));
    }

    private Plan<AscendTiling> tiled() {
        int elementBytes = aligned ? dtypeBytes : unalignedElementBytes();
        long width = matrix.rowBytes() / elementBytes;
        long alignment = ALIGNMENT / elementBytes;
        long step =
                equal && matrix.width(0) <= Template.GATHER_BELOW_BYTES ? matrix.width(0) / elementBytes : alignment;
        long room = (BUFFER_BYTES / 2 - INDEX_BYTES) / elementBytes;
        long reserved = 0;
        if (!aligned) {
            room = Math.min(room / 2, MAX_INDEX);
            reserved = alignment
                    * (widths().filter(bytes -> bytes % ALIGNMENT != 0).count() + 1);
        }
        long tileWidth = roundDown((room - reserved) / Math.min(TILE_ROWS, rows), alignment);
        if (tileWidth <= width && equal && !aligned) {
            reserved = 0;
            tileWidth = roundDown(room / Math.min(TILE_ROWS, rows), step);
        }
        if (tileWidth <= 0) {
            // CANN has no plan here, so take the narrowest tile. It overlaps at most one input for each of its
            // elements, which bounds the padding to reserve.
            tileWidth = alignment;
            reserved = alignment * (alignment + 1);
        }
        tileWidth = Math.min(tileWidth, width);
        long height = Math.min(rows, (room - reserved) / tileWidth);
        Grid grid = deal(elementBytes, step, height, tileWidth);
        long used = (grid.tileRows() * grid.tileBytes() + reserved * elementBytes) * (aligned ? 1 : 2) + INDEX_BYTES;
        Template template = Template.tiled(matrix, aligned);
        return new Plan<>(template, new AscendTiling.CoreRectangles(grid), grid.cores(), 1, (int) (2 * used));
    }

    private Grid deal(int elementBytes, long step, long height, long widestTile) {
        long width = matrix.rowBytes() / elementBytes;
        long bands = ceilDiv(rows, height);
        if (bands > cores / 2) {
            long coreRows = ceilDiv(bands, cores) * height;
            return new Grid(matrix, coreRows, matrix.rowBytes(), height, widestTile * elementBytes);
        }
        long coresPerBand = cores / bands;
        long tileWidth = widestTile;
        while (ceilDiv(width, tileWidth) < coresPerBand
                && tileWidth * elementBytes >= MIN_HALVED_ROW_BYTES
                && tileWidth * elementBytes * height >= MIN_HALVED_TILE_BYTES) {
            tileWidth = roundDown(tileWidth / 2, step);
        }
        long coreWidth = ceilDiv(ceilDiv(width, tileWidth), coresPerBand) * tileWidth;
        return new Grid(matrix, height, coreWidth * elementBytes, height, tileWidth * elementBytes);
    }

    private static long roundDown(long value, long step) {
        return value / step * step;
    }
}
