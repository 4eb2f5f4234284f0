package dev.tilework.internal.gpu.sheet;

import dev.tilework.internal.gpu.common.Geometry;
import dev.tilework.internal.gpu.common.GpuPolicy;
import dev.tilework.internal.gpu.common.Kernel;
import dev.tilework.internal.move.Dim;
import dev.tilework.internal.move.Region;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Chooses the line and the walk of a sheet that goes straight from global to global memory. */
final class Walks {
    /** A walk of this many lines pays for finding its source. */
    private static final int ENOUGH_LINES = 16;

    private final List<Member> columns;
    private final int unit;
    private final Kernel.Path path;
    private final int batch;
    private final long rowBytes;

    /** The outer loops of the widest source. */
    private final List<Dim> loops;

    /** Indices of the loops that have no axis yet, the closest in the source first. */
    private final List<Integer> free = new ArrayList<>();

    /** The columns each have one inner loop, and four outer ones at most. A converting thread holds {@code elements} at a time. */
    private Walks(List<Member> columns, int unit, Kernel.Path path, int elements) {
        this.columns = columns;
        this.unit = unit;
        this.path = path;
        batch = path != Kernel.Path.WORDS ? elements : unit == Kernel.VECTOR ? Kernel.SLOTS : Kernel.WORD_BATCH;
        rowBytes = columns.getLast().target()
                + unit * columns.getLast().inner().getFirst().extent()
                - columns.getFirst().target();
        Member widest = columns.getFirst();
        for (Member member : columns) {
            widest = widest.region().isFill()
                            || (!member.region().isFill()
                                    && Member.count(member.inner()) > Member.count(widest.inner()))
                    ? member
                    : widest;
        }
        loops = widest.outer();
        for (int dim = 0; dim < loops.size(); dim++) {
            free.add(dim);
        }
        free.sort((a, b) -> Long.compare(
                Math.abs(loops.get(a).source()), Math.abs(loops.get(b).source())));
    }

    /** Walks in vectors along a loop that is contiguous in every source, if there is one and they are all aligned. */
    static Optional<Sheet> inVectors(List<Member> columns, int unit, int elements, Sizing sizing) {
        Walks walks = new Walks(columns, unit, Kernel.Path.VECTORS, elements);
        for (int walk = 0; walk < walks.loops.size(); walk++) {
            if (walks.loops.get(walk).extent() >= elements && walks.isAligned(walk, sizing.phases())) {
                int row = walk == 0 ? -1 : walks.takeRows();
                walks.free.remove((Integer) walk);
                return walks.free.size() > 2
                        ? Optional.empty()
                        : Optional.of(walks.sheet(row, walk, walks.extent(row), sizing));
            }
        }
        return Optional.empty();
    }

    private boolean isAligned(int walk, int[] phases) {
        for (Member member : columns) {
            Region region = member.region();
            if (!region.isFill()) {
                long bits = (phases[region.operand()] + member.source())
                        | member.inner().getFirst().source();
                for (int dim = 0; dim < loops.size(); dim++) {
                    bits |= dim == walk ? 0 : member.outer().get(dim).source();
                }
                if (bits % Kernel.VECTOR != 0
                        || member.outer().get(walk).source() != (region.converts() ? region.sourceBytes(1) : unit)) {
                    return false;
                }
            }
        }
        return true;
    }

    /** Walks along the longest outer loop or, if the rows follow each other and are many, cuts them into lines and walks along those. */
    static Sheet of(List<Member> columns, int unit, Kernel.Path path, int elements, Sizing sizing) {
        Walks walks = new Walks(columns, unit, path, elements);
        int row = walks.takeRows();
        int walk = -1;
        for (int dim : walks.free) {
            walk = walk < 0 || walks.lines(dim) >= walks.lines(walk) ? dim : walk;
        }
        if (row >= 0 && walks.free.size() <= 2) {
            long rows = walks.rowsPerLine();
            if (walk < 0 || walks.extent(row) / rows >= Math.min(walks.lines(walk), ENOUGH_LINES)) {
                return walks.sheet(row, row, rows, sizing);
            }
        }
        walks.free.remove((Integer) walk);
        return walks.sheet(row, walk, walks.extent(row), sizing);
    }

    /** The loop in which rows follow each other in the target, or -1. */
    private int takeRows() {
        return !loops.isEmpty() && loops.getFirst().target() == rowBytes && free.remove((Integer) 0) ? 0 : -1;
    }

    private long extent(int dim) {
        return dim < 0 ? 1 : loops.get(dim).extent();
    }

    /** How many a thread could take along a loop. */
    private long lines(int dim) {
        return extent(dim) >> stepShift(loops.get(dim));
    }

    private int stepShift(Dim walk) {
        return path != Kernel.Path.WORDS || walk.extent() == 1
                ? 0
                : 2 - Long.numberOfTrailingZeros(walk.target() | Integer.BYTES);
    }

    private int slotBytes() {
        return path == Kernel.Path.WORDS ? Math.max(unit, Integer.BYTES) : unit;
    }

    /** Enough for a block, or for a warp if another loop reads the same sectors. The lines are whole sectors if that is not too long. */
    private long rowsPerLine() {
        long near = free.isEmpty() ? 0 : Math.abs(loops.get(free.getFirst()).source());
        long wanted = (long) slotBytes() * (near != 0 && near < Kernel.SECTOR ? Kernel.WARP : Kernel.FEW_THREADS);
        long quantum = Geometry.rowQuantum(rowBytes);
        while (quantum > 1 && quantum * rowBytes > 2 * wanted && quantum * rowBytes % Long.BYTES == 0) {
            quantum /= 2;
        }
        long longest = 1;
        for (Member member : columns) {
            longest = Math.max(longest, member.outer().getFirst().longestStride());
        }
        return Math.min(
                Math.ceilDiv(wanted, quantum * rowBytes) * quantum,
                Math.min(extent(0), 4 * SheetPlanner.MAX_STRIDE / longest));
    }

    /** A line has so many rows. If the walk is the loop of the rows too, it goes from one such line to the next. */
    private Sheet sheet(int row, int walk, long rows, Sizing sizing) {
        List<Member> placed = new ArrayList<>(columns.size());
        for (Member member : columns) {
            Dim down = loop(member, row);
            Dim near = loop(member, free.isEmpty() ? -1 : free.getFirst());
            Dim far = loop(member, free.size() < 2 ? -1 : free.getLast());
            // A row of one unit would have a thread look for its source again at each unit.
            placed.add(member.with(
                    rowBytes == unit ? List.of(down.withExtent(rows)) : member.inner(),
                    List.of(down, walk == row ? down.every(rows) : loop(member, walk), near, far)));
        }
        Member first = placed.getFirst();
        Dim lines = first.outer().get(1);
        long strideBits = lines.target()
                | first.outer().get(2).target()
                | first.outer().get(3).target();
        long lead = Geometry.longestLead(
                slotBytes(), sizing.phases()[first.region().target()] + first.target(), strideBits);
        int shift = stepShift(lines);
        int steps = sizing.policy().steps(sizing.bytes(), slotBytes(), batch, Math.ceilDiv(lines.extent(), 1 << shift));
        // Warps that share sectors cost more, the longer they walk. The smaller the units of a word, the more lines pay
        // for finding them.
        boolean sharesSectors = path == Kernel.Path.WORDS && unit <= Integer.BYTES && strideBits % Kernel.SECTOR != 0;
        steps = sharesSectors && sizing.policy().isVeryLarge(sizing.bytes())
                ? Math.min(steps, batch * Integer.BYTES / unit)
                : steps;
        steps = path == Kernel.Path.VECTORS ? Math.ceilDiv(steps, batch) * batch : steps;
        long lastRows = walk == row ? (extent(row) - 1) % rows + 1 : rows;
        return new Sheet(
                path,
                unit,
                placed,
                Math.ceilDiv(lead + rows * rowBytes, slotBytes()),
                rows * rowBytes / unit,
                lastRows * rowBytes / unit,
                steps,
                shift,
                Sheet.TileLayout.NONE);
    }

    private static Dim loop(Member member, int dim) {
        return dim < 0 ? Dim.ONE : member.outer().get(dim);
    }

    /** What a sheet needs of its move and its device. */
    record Sizing(int[] phases, long bytes, GpuPolicy policy) {}
}
