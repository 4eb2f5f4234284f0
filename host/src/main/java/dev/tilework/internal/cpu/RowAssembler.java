package dev.tilework.internal.cpu;

import static java.lang.Math.ceilDiv;

import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;

/**
 * Writes output rows tile by tile, and within a tile column by column, so that each loop is simple and the tile stays in
 * cache. Narrow columns are first woven together, a few at a time, in as many levels as it takes.
 */
final class RowAssembler {
    /** Fewer rows do not pay for building the shuffles. */
    private static final int MIN_WOVEN_ROWS = 256;

    private static final int MIN_PREFETCHED_COLUMNS = 8;

    private final Task task;
    private final Rows rows;
    private final MemorySegment target;
    private final long targetStride;
    private final int tileRows;
    private final int vectorBytes;
    private final boolean dense;
    private final boolean narrow;
    private final List<Column> columns;
    private final RowMoves moves;
    private long weavingUsed;

    RowAssembler(
            Task task, List<Column> leaves, MemorySegment target, long targetStride, long tileRows, long totalRows) {
        this.task = task;
        this.target = target;
        this.targetStride = targetStride;
        // A heap target is assembled in scratch, which the tile must fit.
        this.tileRows = (int)
                (target.isNative()
                        ? tileRows
                        : Math.clamp(Scratch.AREA_BYTES / Math.max(Math.abs(targetStride), 1), 1, tileRows));
        long width = 0;
        for (Column leaf : leaves) {
            width += leaf.width();
        }
        rows = new Rows(task, width * totalRows);
        vectorBytes = rows.loops().vectorBytes();
        dense = width == targetStride
                && leaves.getLast().start()
                                + leaves.getLast().width()
                                - leaves.getFirst().start()
                        == width;
        narrow = width < (long) Rows.BULK_BYTES * leaves.size();
        boolean worthPreparing = narrow && vectorBytes > 0 && totalRows >= MIN_WOVEN_ROWS && tileRows >= 16;
        List<Column> woven = worthPreparing ? woven(leaves) : leaves;
        // Weaving wins where it joins the whole row, or columns of a few bytes each.
        boolean inRowOrder = worthPreparing && dense && woven.size() > 1 && width >= 6L * leaves.size();
        moves = inRowOrder ? RowMoves.of(task, leaves, target, vectorBytes).orElse(null) : null;
        columns = moves == null ? woven : leaves;
    }

    private List<Column> woven(List<Column> level) {
        if (dense
                && targetStride <= vectorBytes
                && level.size() <= Weave.MAX_SOURCES
                && level.stream().allMatch(this::weavable)) {
            boolean alreadyOne = level.size() == 1 && level.getFirst() instanceof Column.Woven;
            return alreadyOne ? level : List.of(weave(level));
        }
        List<Column> next = new ArrayList<>();
        for (int first = 0, end; first < level.size(); first = end) {
            end = first + 1;
            while (end < Math.min(level.size(), first + Weave.MAX_SOURCES)
                    && joins(level.get(first), level.get(end - 1), level.get(end))) {
                end++;
            }
            next.add(end - first > 1 ? weave(level.subList(first, end)) : level.get(first));
        }
        return next.size() < level.size() ? woven(next) : level;
    }

    /** A weave that makes a single row at a step would only add a pass. */
    private boolean joins(Column first, Column previous, Column next) {
        return next.start() == previous.start() + previous.width()
                && next.start() + next.width() - first.start() <= vectorBytes / 2
                && weavable(previous)
                && weavable(next);
    }

    private boolean weavable(Column column) {
        return !(column instanceof Column.Source source)
                || (source.stride() >= 0
                        && source.stride() <= Math.max(source.width(), vectorBytes / 2)
                        && (source.memory().isNative() || source.stride() <= 4 * source.width()));
    }

    private Column weave(List<Column> parts) {
        int[] widths = new int[parts.size()];
        int[] strides = new int[parts.size()];
        for (int i = 0; i < widths.length; i++) {
            Column part = parts.get(i);
            widths[i] = (int) part.width();
            strides[i] = part instanceof Column.Source source
                    ? (int) source.stride()
                    : part instanceof Column.Filled ? 0 : widths[i];
        }
        Weave weave = new Weave(widths, strides, vectorBytes);
        return new Column.Woven(parts.getFirst().start(), weave.width(), parts, weave);
    }

    /** Writes {@code count} rows from byte {@code to} of the target on; {@code shift} is added to every source offset. */
    void write(long shift, long to, long count) {
        long left = columns.getFirst().start();
        boolean staged = !target.isNative() && dense && narrow && tileRows * targetStride <= Scratch.AREA_BYTES;
        MemorySegment out = staged ? task.scratch().output : target;
        for (long row = moves == null ? 0 : moves.write(rows.loops(), shift, to, count); row < count; row += tileRows) {
            int height = (int) Math.min(tileRows, count - row);
            long at = staged ? -left : to + row * targetStride;
            // A weave may write past its tile, into rows that this call has yet to write.
            long room = staged ? Scratch.AREA_BYTES : (count - row) * targetStride;
            if (dense && narrow && columns.size() >= MIN_PREFETCHED_COLUMNS && height > 8 && target.isNative()) {
                // Columns write a wide tile out of order, which no prefetcher follows.
                task.prefetch(out, at + left, height * targetStride);
            }
            for (Column column : columns) {
                writeColumn(column, shift, row, height, out, at + column.start(), room);
            }
            if (staged) {
                MemorySegment.copy(out, 0, target, to + left + row * targetStride, height * targetStride);
            }
        }
    }

    private void writeColumn(Column column, long shift, long row, int height, MemorySegment out, long at, long room) {
        if (column instanceof Column.Source source) {
            long from = source.offset() + shift + row * source.stride();
            rows.copy(source.memory(), from, source.stride(), out, at, targetStride, source.width(), height);
        } else if (column instanceof Column.Filled filled) {
            rows.fill(filled.fill(), out, at, targetStride, filled.width(), height);
        } else if (column instanceof Column.Woven woven) {
            weavingUsed = 0;
            if (woven.width() == targetStride && out.isNative()) {
                runWeave(woven, shift, row, height, out, at, room);
            } else {
                long joined = weaveIntoScratch(woven, shift, row, height);
                rows.copy(task.scratch().weaving, joined, woven.width(), out, at, targetStride, woven.width(), height);
            }
        }
    }

    private long reserve(long bytes) {
        long start = weavingUsed;
        weavingUsed += (bytes + 3L * vectorBytes) & -vectorBytes;
        return start;
    }

    private long weaveIntoScratch(Column.Woven woven, long shift, long row, int height) {
        long at = reserve(height * woven.width());
        runWeave(woven, shift, row, height, task.scratch().weaving, at, weavingUsed - at);
        return at;
    }

    private void runWeave(Column.Woven woven, long shift, long row, int height, MemorySegment out, long at, long room) {
        Weave weave = woven.weave();
        MemorySegment[] sources = new MemorySegment[woven.parts().size()];
        long[] from = new long[sources.length];
        long steps = Math.min(ceilDiv(height, weave.rowsPerStep()), stepsWithin(room, weave, weave.width()));
        for (int i = 0; i < sources.length; i++) {
            Column part = woven.parts().get(i);
            if (part instanceof Column.Source source) {
                sources[i] = source.memory();
                from[i] = source.offset() + shift + row * source.stride();
                if (!sources[i].isNative()) {
                    long span = (height - 1) * source.stride() + source.width();
                    long copy = reserve(span);
                    MemorySegment.copy(sources[i], from[i], task.scratch().weaving, copy, span);
                    sources[i] = task.scratch().weaving;
                    from[i] = copy;
                }
            } else if (part instanceof Column.Filled filled) {
                sources[i] = task.scratch().pattern(filled.fill());
            } else if (part instanceof Column.Woven inner) {
                sources[i] = task.scratch().weaving;
                from[i] = weaveIntoScratch(inner, shift, row, height);
            }
            steps = Math.min(steps, stepsWithin(sources[i].byteSize() - from[i], weave, weave.stride(i)));
        }
        if (steps > 0) {
            rows.loops().weave(weave, sources, from, out, at, (int) steps);
        }
        // The last rows, where a whole vector would pass the end of a segment.
        int done = (int) steps * weave.rowsPerStep();
        for (int i = 0; done < height && i < sources.length; i++) {
            long to = at + (long) done * weave.width() + weave.column(i);
            rows.copy(
                    sources[i],
                    from[i] + (long) done * weave.stride(i),
                    weave.stride(i),
                    out,
                    to,
                    weave.width(),
                    weave.width(i),
                    height - done);
        }
    }

    private long stepsWithin(long bytes, Weave weave, int stride) {
        if (bytes < vectorBytes) {
            return 0;
        }
        return stride == 0 ? Long.MAX_VALUE : (bytes - vectorBytes) / ((long) stride * weave.rowsPerStep()) + 1;
    }
}
