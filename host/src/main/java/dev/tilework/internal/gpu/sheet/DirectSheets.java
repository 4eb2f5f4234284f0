package dev.tilework.internal.gpu.sheet;

import dev.tilework.internal.gpu.common.Geometry;
import dev.tilework.internal.gpu.common.GpuPolicy;
import dev.tilework.internal.gpu.common.Kernel;
import dev.tilework.internal.move.Dim;
import dev.tilework.internal.move.Region;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Plans a sheet that uses no shared memory: how many rows make a row group, and which dim each thread loops over. */
final class DirectSheets {
    /** A loop of this many iterations repays a thread's search for its source. */
    private static final int ENOUGH_ITERATIONS = 16;

    private final List<Member> columns;
    private final int elementBytes;
    private final Kernel.Path path;
    private final int batch;
    private final long rowBytes;

    /** The outer dims of the widest source. */
    private final List<Dim> dims;

    /** Indices of the dims that are not yet given to an axis of the kernel, the closest in the source first. */
    private final List<Integer> free = new ArrayList<>();

    /** The columns each have one inner dim, and four outer ones at most. A converting thread holds {@code convertBatch} elements at a time. */
    private DirectSheets(List<Member> columns, int elementBytes, Kernel.Path path, int convertBatch) {
        this.columns = columns;
        this.elementBytes = elementBytes;
        this.path = path;
        batch = path != Kernel.Path.WORDS
                ? convertBatch
                : elementBytes == Kernel.VECTOR ? Kernel.ITEMS_PER_THREAD : Kernel.WORD_BATCH;
        rowBytes = columns.getLast().target()
                + elementBytes * columns.getLast().inner().getFirst().extent()
                - columns.getFirst().target();
        Member widest = columns.getFirst();
        for (Member member : columns) {
            widest = widest.region().isFill()
                            || (!member.region().isFill()
                                    && Member.count(member.inner()) > Member.count(widest.inner()))
                    ? member
                    : widest;
        }
        dims = widest.outer();
        for (int dim = 0; dim < dims.size(); dim++) {
            free.add(dim);
        }
        free.sort((a, b) -> Long.compare(
                Math.abs(dims.get(a).source()), Math.abs(dims.get(b).source())));
    }

    /** Loops in vectors over a dim that is contiguous and aligned in every source, if there is one. */
    static Optional<Sheet> inVectors(List<Member> columns, int elementBytes, int convertBatch, Sizing sizing) {
        DirectSheets planner = new DirectSheets(columns, elementBytes, Kernel.Path.VECTORS, convertBatch);
        for (int loopDim = 0; loopDim < planner.dims.size(); loopDim++) {
            if (planner.dims.get(loopDim).extent() >= convertBatch && planner.isAligned(loopDim, sizing.phases())) {
                int row = loopDim == 0 ? -1 : planner.takeRows();
                planner.free.remove((Integer) loopDim);
                return planner.free.size() > 2
                        ? Optional.empty()
                        : Optional.of(planner.sheet(row, loopDim, planner.extent(row), sizing));
            }
        }
        return Optional.empty();
    }

    private boolean isAligned(int loopDim, int[] phases) {
        for (Member member : columns) {
            Region region = member.region();
            if (!region.isFill()) {
                long bits = (phases[region.operand()] + member.source())
                        | member.inner().getFirst().source();
                for (int dim = 0; dim < dims.size(); dim++) {
                    bits |= dim == loopDim ? 0 : member.outer().get(dim).source();
                }
                if (bits % Kernel.VECTOR != 0
                        || member.outer().get(loopDim).source()
                                != (region.converts() ? region.sourceBytes(1) : elementBytes)) {
                    return false;
                }
            }
        }
        return true;
    }

    /**
     * Loops over the longest outer dim. If there are many contiguous rows, it cuts them into row groups and loops over
     * those.
     */
    static Sheet of(List<Member> columns, int elementBytes, Kernel.Path path, int convertBatch, Sizing sizing) {
        DirectSheets planner = new DirectSheets(columns, elementBytes, path, convertBatch);
        int row = planner.takeRows();
        int loopDim = -1;
        for (int dim : planner.free) {
            loopDim = loopDim < 0 || planner.iterationsAlong(dim) >= planner.iterationsAlong(loopDim) ? dim : loopDim;
        }
        if (row >= 0 && planner.free.size() <= 2) {
            long rows = planner.rowsPerGroup();
            if (loopDim < 0
                    || planner.extent(row) / rows >= Math.min(planner.iterationsAlong(loopDim), ENOUGH_ITERATIONS)) {
                return planner.sheet(row, row, rows, sizing);
            }
        }
        planner.free.remove((Integer) loopDim);
        return planner.sheet(row, loopDim, planner.extent(row), sizing);
    }

    /** Claims the dim along which rows are contiguous in the target, and returns it, or -1. */
    private int takeRows() {
        return !dims.isEmpty() && dims.getFirst().target() == rowBytes && free.remove((Integer) 0) ? 0 : -1;
    }

    private long extent(int dim) {
        return dim < 0 ? 1 : dims.get(dim).extent();
    }

    /** The iterations that a thread could have along a dim. */
    private long iterationsAlong(int dim) {
        return extent(dim) >> loopShift(dims.get(dim));
    }

    private int loopShift(Dim loop) {
        return path != Kernel.Path.WORDS || loop.extent() == 1
                ? 0
                : 2 - Long.numberOfTrailingZeros(loop.target() | Integer.BYTES);
    }

    private int itemBytes() {
        return path == Kernel.Path.WORDS ? Math.max(elementBytes, Integer.BYTES) : elementBytes;
    }

    /**
     * Enough rows for a block, or for a warp if another dim reads the same sectors. They make whole sectors, unless
     * that takes too many.
     */
    private long rowsPerGroup() {
        long near = free.isEmpty() ? 0 : Math.abs(dims.get(free.getFirst()).source());
        long wanted = (long) itemBytes() * (near != 0 && near < Kernel.SECTOR ? Kernel.WARP : Kernel.FEW_THREADS);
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

    /**
     * The sheet with {@code rows} rows in a group. If the loop's dim is also the rows' dim, the loop advances by a
     * whole group.
     */
    private Sheet sheet(int row, int loopDim, long rows, Sizing sizing) {
        List<Member> placed = new ArrayList<>(columns.size());
        for (Member member : columns) {
            Dim down = dimOf(member, row);
            Dim near = dimOf(member, free.isEmpty() ? -1 : free.getFirst());
            Dim far = dimOf(member, free.size() < 2 ? -1 : free.getLast());
            // If a row is one element, the group becomes one long row. Otherwise a thread would search for its source
            // at each element.
            placed.add(member.with(
                    rowBytes == elementBytes ? List.of(down.withExtent(rows)) : member.inner(),
                    List.of(down, loopDim == row ? down.every(rows) : dimOf(member, loopDim), near, far)));
        }
        Member first = placed.getFirst();
        Dim loop = first.outer().get(1);
        long strideBits = loop.target()
                | first.outer().get(2).target()
                | first.outer().get(3).target();
        long lead = Geometry.longestLead(
                itemBytes(), sizing.phases()[first.region().target()] + first.target(), strideBits);
        int shift = loopShift(loop);
        int iterations = sizing.policy()
                .iterations(
                        sizing.bytes(),
                        itemBytes(),
                        path != Kernel.Path.WORDS,
                        batch,
                        Math.ceilDiv(loop.extent(), 1 << shift));
        // Warps that share sectors get slower as their loops get longer, so keep those short. Smaller elements need
        // more iterations to repay the search for their sources.
        boolean sharesSectors =
                path == Kernel.Path.WORDS && elementBytes <= Integer.BYTES && strideBits % Kernel.SECTOR != 0;
        iterations = sharesSectors && sizing.policy().isVeryLarge(sizing.bytes())
                ? Math.min(iterations, batch * Integer.BYTES / elementBytes)
                : iterations;
        iterations = path == Kernel.Path.VECTORS ? Math.ceilDiv(iterations, batch) * batch : iterations;
        long lastRows = loopDim == row ? (extent(row) - 1) % rows + 1 : rows;
        return new Sheet(
                path,
                elementBytes,
                placed,
                Math.ceilDiv(lead + rows * rowBytes, itemBytes()),
                rows * rowBytes / elementBytes,
                lastRows * rowBytes / elementBytes,
                iterations,
                shift,
                Sheet.TileLayout.NONE);
    }

    private static Dim dimOf(Member member, int dim) {
        return dim < 0 ? Dim.ONE : member.outer().get(dim);
    }

    /** What a sheet needs of its move and its device. */
    record Sizing(int[] phases, long bytes, GpuPolicy policy) {}
}
