package dev.tilework.internal.cpu.fused;

import dev.tilework.internal.cpu.walk.Dim;
import dev.tilework.internal.cpu.walk.Nest;
import dev.tilework.internal.cpu.walk.Walk;
import dev.tilework.internal.move.Region;
import dev.tilework.internal.move.Source;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Regions that share their outermost dim, and together write whole, short rows of one target. A row may be a small plane. */
public final class Rows {
    /** Compiling a longer group of rows would keep the JIT from other work for a second. */
    private static final int MAX_GROUP_TERMS = 2048;

    /** A longer piece is copied as fast by itself. */
    private static final int MAX_MEAN_PIECE = 72;

    /** More of one region's elements are converted faster by the passes, which are vectorised. */
    private static final int MAX_CONVERTED = 16;

    /** Staging a source copies the gaps between its rows too. */
    private static final int MAX_GAP_BYTES = 64;

    /** With more rows than this, a loop down each region pays for its start, and needs no staging. */
    private static final int FEW_ROWS = 128;

    /** So many columns, written one after another, leave the first-level cache between their turns. */
    private static final int MANY_COLUMNS = 8;

    /** The bytes of an operand that the first row reads, and the stride of its rows. */
    record Staged(int operand, long start, long end, long stride) {
        Staged with(Staged other) {
            return new Staged(operand, Math.min(start, other.start), Math.max(end, other.end), stride);
        }
    }

    private final List<Region> regions;
    private final List<Staged> sources = new ArrayList<>();
    private final RowConstants constants = new RowConstants();
    private final long count;
    private final long rowBytes;
    private long start = Long.MAX_VALUE;
    private RowPattern pattern;

    private Rows(List<Region> regions) {
        this.regions = regions;
        Region first = regions.getFirst();
        count = first.extent(0);
        rowBytes = first.targetBytes(first.targetStride(0));
    }

    /** The rows of some regions that interleave, if writing them in order is faster than region by region. */
    public static Optional<Rows> in(List<Region> regions) {
        Rows rows = new Rows(regions);
        return rows.rowBytes <= MAX_GROUP_TERMS * Long.BYTES
                        && rows.areWholeAndShort()
                        && rows.takeSources()
                        && rows.takePattern()
                ? Optional.of(rows)
                : Optional.empty();
    }

    private boolean areWholeAndShort() {
        long bytes = 0;
        long end = 0;
        long pieces = 0;
        for (Region region : regions) {
            if (!hasTheRows(region)) {
                return false;
            }
            Region row = region.narrow(0, 0, 1);
            start = Math.min(start, row.targetBytes(row.targetOffset()));
            end = Math.max(end, row.targetEnd());
            bytes += row.targetBytes(row.size());
            pieces += row.runs();
        }
        boolean planes = pieces > 2L * regions.size();
        boolean narrowColumns = regions.size() >= MANY_COLUMNS
                && rowBytes >= pieces * Integer.BYTES
                && rowBytes <= pieces * MAX_MEAN_PIECE / 2;
        return bytes == rowBytes
                && end - start == rowBytes
                && pieces <= MAX_GROUP_TERMS
                && rowBytes <= pieces * MAX_MEAN_PIECE
                && (planes || narrowColumns || count <= FEW_ROWS);
    }

    private boolean hasTheRows(Region region) {
        return region.rank() > 0
                && region.extent(0) == count
                && region.targetBytes(region.targetStride(0)) == rowBytes
                && region.entryStride(0) == 0
                && (!region.converts()
                        || (region.size() <= count * MAX_CONVERTED && ElementCode.takes(region.steps())));
    }

    private boolean takeSources() {
        for (Region region : regions) {
            if (!region.isFill()) {
                Region row = region.narrow(0, 0, 1);
                Staged own = new Staged(
                        region.operand(),
                        row.sourceBytes(row.sourceStart()),
                        row.sourceBytes(row.sourceEnd()),
                        strideOf(region));
                int known = sourceOf(region);
                if (known < 0) {
                    sources.add(own);
                } else {
                    sources.set(known, own.with(sources.get(known)));
                }
            }
        }
        long staged = 0;
        for (Staged source : sources) {
            long gap = source.stride - (source.end - source.start);
            if (gap < 0 || gap > MAX_GAP_BYTES) {
                return false;
            }
            staged += source.stride;
        }
        return staged > 0 && staged <= 4 * rowBytes;
    }

    private static long strideOf(Region region) {
        return region.sourceBytes(region.sourceStride(0));
    }

    /** The index of a region's source, or -1 if it has none yet. */
    private int sourceOf(Region region) {
        int index = region.isFill() ? -1 : sources.size() - 1;
        while (index >= 0
                && (sources.get(index).operand != region.operand() || sources.get(index).stride != strideOf(region))) {
            index--;
        }
        return index;
    }

    private boolean takePattern() {
        List<RowPattern.Part> parts = new ArrayList<>();
        for (Region region : regions) {
            int source = sourceOf(region);
            Nest nest = Nest.of(region);
            long from = source < 0 ? 0 : region.sourceBytes(region.sourceOffset()) - sources.get(source).start;
            addParts(parts, nest, source, 1, from, nest.targetOffset() - start, region.firstEntry());
        }
        List<Integer> strides = new ArrayList<>();
        for (Staged source : sources) {
            strides.add((int) source.stride);
        }
        pattern = new RowPattern(constants.longs(), (int) rowBytes, strides, parts);
        return pattern.groupWords((int) rowBytes) + pattern.groupRows() * parts.size() <= MAX_GROUP_TERMS;
    }

    private void addParts(List<RowPattern.Part> parts, Nest nest, int source, int dim, long from, long to, long entry) {
        if (dim > nest.last()) {
            parts.add(new RowPattern.Part(
                    source,
                    (int) from,
                    (int) to,
                    (int) nest.piece(),
                    nest.region().steps(),
                    constants.add(nest.region(), (int) entry)));
            return;
        }
        Dim along = nest.dim(dim);
        for (long i = 0; i < along.extent(); i++) {
            addParts(
                    parts,
                    nest,
                    source,
                    dim + 1,
                    from + i * along.source(),
                    to + i * along.target(),
                    entry + i * along.entry());
        }
    }

    public RowProgram program() {
        return RowProgram.of(pattern);
    }

    public long bytes() {
        return count * rowBytes;
    }

    /** The mover finds its own sources from a row's number, which the walk counts as it would a scale's entries. */
    public Walk walk(RowProgram program) {
        int target = regions.getFirst().target();
        Region whole = new Region(
                new Source.Strided(target),
                List.of(),
                target,
                0,
                start,
                0,
                rowBytes,
                new long[] {count},
                new long[] {0},
                new long[] {rowBytes},
                new long[] {1});
        return new Walk(Nest.of(whole), 0, Integer.MAX_VALUE, -1, 0, new FusedMover(program, sources, constants));
    }
}
