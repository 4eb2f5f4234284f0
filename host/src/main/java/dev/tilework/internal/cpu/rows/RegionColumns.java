package dev.tilework.internal.cpu.rows;

import dev.tilework.internal.cpu.jit.ElementCode;
import dev.tilework.internal.cpu.jit.Row;
import dev.tilework.internal.cpu.loop.LoopNest;
import dev.tilework.internal.cpu.loop.Recording;
import dev.tilework.internal.cpu.loop.StridedMover;
import dev.tilework.internal.cpu.loop.Task;
import dev.tilework.internal.cpu.tile.Passes;
import dev.tilework.internal.move.Dim;

/**
 * The columns that one region contributes to a row: one piece for each index of its nest's last dim.
 *
 * @param passes null for a copy or a fill
 * @param compiles whether generated code would be faster than the passes, or than a plain loop
 * @param looksUp whether generated code reads the steps' results from {@link Tables}
 */
record RegionColumns(LoopNest nest, Passes passes, boolean compiles, boolean looksUp) {
    /** A transposed dim of up to so many bytes becomes a row's columns. */
    static final int MAX_TRANSPOSED_BYTES = 64;

    /** More of a row's elements are converted faster by the passes, which are vectorised. */
    private static final int MAX_CONVERTED = 16;

    /** A generated loop takes as long to start as to look up about this many elements, so shorter dense rows go to the passes. */
    private static final int MIN_LOOKED_UP = 64;

    /** Picks the columns: the short side of a transpose, a short last dim, or else none. */
    static RegionColumns of(LoopNest nest, Passes passes) {
        Dim last = nest.dim(nest.last());
        boolean looksUp =
                passes != null && Tables.pay(passes.steps(), nest.region().size());
        boolean inlines = looksUp || nest.region().steps().stream().allMatch(ElementCode::takes);
        int closer = nest.piece() <= Long.BYTES ? nest.closerInSource() : -1;
        long narrow = Math.min(nest.dim(closer).extent(), last.extent());
        if (inlines && closer >= 0 && narrow * nest.piece() <= MAX_TRANSPOSED_BYTES) {
            return new RegionColumns(
                    narrow < last.extent() ? nest.moved(closer, nest.last()) : nest, passes, true, looksUp);
        }
        boolean dense = last.source() == nest.sourcePiece() && last.target() == nest.piece();
        long most = passes != null ? MAX_CONVERTED : Math.min(Long.BYTES, Row.MAX_WORD_BYTES / nest.piece());
        // Short rows that follow each other on both sides fill the passes' vectors as well as long ones do.
        Dim rows = nest.dim(nest.last() - 1);
        boolean follow =
                rows.equals(new Dim(rows.extent(), last.extent() * last.source(), nest.sizeUnder(nest.last() - 1)));
        if (inlines && nest.last() > 0 && last.extent() <= most && (passes == null || looksUp || !dense || !follow)) {
            return new RegionColumns(nest, passes, true, looksUp);
        }
        boolean tablePays = looksUp && last.extent() >= MIN_LOOKED_UP;
        boolean compiles = passes == null || (inlines && last.entry() == 0 && (tablePays || !dense));
        // With its last dim as the columns, the passes get three dims at once, and can fill a tile with small planes.
        boolean smallPlanes = !compiles && nest.last() >= 2 && 2 * rows.extent() * last.extent() <= passes.elements();
        return new RegionColumns(smallPlanes ? nest : nest.around(Dim.ONE), passes, compiles, looksUp);
    }

    Dim columns() {
        return nest.dim(nest.last());
    }

    RegionColumns with(LoopNest other) {
        return new RegionColumns(other, passes, compiles, looksUp);
    }

    /**
     * The loads and stores that one column adds to a generated loop, or an equivalent charge against the JIT's inlining
     * limit.
     */
    int accesses(int along, int wordBytes) {
        // Narrow stores to several planes in turn take twice as long as to one, so each plane gets a loop.
        if (passes != null && columns().target() > nest.dim(along).target()) {
            return Row.MAX_ACCESSES;
        }
        return nest.piece() > wordBytes ? Row.COPY_ACCESSES : 2 * (int) Math.ceilDiv(nest.piece(), Long.BYTES);
    }

    /** Moves a range of dim {@code down} by a range of dim {@code along}, without the row's generated code. With a recording, it only adds the call to that. */
    void move(
            Task task,
            long[] index,
            int down,
            long firstOuter,
            long endOuter,
            int along,
            long firstRow,
            long endRow,
            Recording recording) {
        Dim outer = nest.dim(down).withExtent(endOuter - firstOuter);
        Dim rows = nest.dim(along).withExtent(endRow - firstRow);
        long from = nest.from(task, index) + firstOuter * outer.source() + firstRow * rows.source();
        long to = nest.to(task, index) + firstOuter * outer.target() + firstRow * rows.target();
        long entry = nest.entry(index) + firstOuter * outer.entry() + firstRow * rows.entry();
        StridedMover mover = new StridedMover(task, nest, passes, nest.source(task), nest.target(task));
        boolean across = passes != null && columns().extent() > 1 && columns().target() < rows.target();
        Dim planes = across ? outer : columns();
        Dim middle = across ? rows : outer;
        Dim inner = across ? columns() : rows;
        if (recording == null) {
            mover.move(from, to, entry, planes, middle, inner);
        } else {
            recording.add(mover.prepared(from, to, entry, planes, middle, inner));
        }
    }
}
