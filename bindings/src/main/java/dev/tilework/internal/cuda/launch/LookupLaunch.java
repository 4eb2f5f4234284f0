package dev.tilework.internal.cuda.launch;

import static dev.tilework.internal.cuda.launch.Structs.BAND_COLUMNS;
import static dev.tilework.internal.cuda.launch.Structs.CHOICE;
import static dev.tilework.internal.cuda.launch.Structs.COLUMN_DIM;
import static dev.tilework.internal.cuda.launch.Structs.GAP;
import static dev.tilework.internal.cuda.launch.Structs.LOOKUP_LAUNCH;
import static dev.tilework.internal.cuda.launch.Structs.PATTERN;
import static dev.tilework.internal.cuda.launch.Structs.ROW_BAND;
import static dev.tilework.internal.cuda.launch.Structs.SPAN_FIT;
import static dev.tilework.internal.cuda.launch.Structs.STRIDES;

import dev.tilework.internal.gpu.common.Kernel.Choosing;
import dev.tilework.internal.gpu.lookup.BandColumns;
import dev.tilework.internal.gpu.lookup.RowBand;
import dev.tilework.internal.gpu.lookup.RowBands;
import dev.tilework.internal.move.IndexedDim;
import dev.tilework.internal.move.Lookup;
import dev.tilework.internal.move.Offsets;
import dev.tilework.internal.move.Region;
import dev.tilework.internal.move.Source;
import dev.tilework.internal.move.Step;
import dev.tilework.internal.number.ElementType;
import dev.tilework.internal.number.Fill;
import dev.tilework.internal.number.FloatFormat;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToLongFunction;

/** The parameters of lookup.cuh, and what its faults mean. For each band the table has programs, dims and columns, and then come the bands. */
final class LookupLaunch {
    private final RowBands tiling;
    private final StructWriter table = new StructWriter();
    private final ProgramTable programs;

    /** The sources that have indices. A fault names one by its position here. */
    private final List<Source.Indexed> checked = new ArrayList<>();

    LookupLaunch(RowBands tiling, ToLongFunction<FloatFormat> ndtriTables) {
        this.tiling = tiling;
        programs = new ProgramTable(table, ndtriTables);
    }

    Parameters parameters() {
        List<RowBand> bands = tiling.bands();
        List<StructWriter.Directory> columns =
                bands.stream().map(band -> addColumns(band.parts())).toList();
        int[] starts = new int[bands.size() + 1];
        for (int i = 0; i < bands.size(); i++) {
            RowBand band = bands.get(i);
            starts[i + 1] = Math.addExact(starts[i], band.warps(tiling.rounds()));
            table.start(ROW_BAND)
                    .set(ROW_BAND.first, starts[i])
                    .set(ROW_BAND.end, starts[i + 1])
                    .set(ROW_BAND.columns, columns.get(i))
                    .divisor(ROW_BAND.width, band.width())
                    .set(ROW_BAND.rows, band.rows())
                    .set(ROW_BAND.rowsPerThread, band.rowsPerThread())
                    .set(ROW_BAND.shift, band.shift());
        }
        StructWriter fields = new StructWriter()
                .startUpTo(LOOKUP_LAUNCH.table)
                .divisor(LOOKUP_LAUNCH.roundWarps, starts[bands.size()])
                .set(LOOKUP_LAUNCH.bands, table.directory(starts, ROW_BAND.words()));
        return checked.isEmpty()
                ? new Parameters(tiling.routine(), fields, table)
                : new Parameters(
                        tiling.routine(),
                        fields.address(LOOKUP_LAUNCH.fault, tiling.faultOperand(), 0),
                        table,
                        new Faults(checked));
    }

    private StructWriter.Directory addColumns(List<BandColumns> parts) {
        int[][] words = parts.stream().map(this::addMore).toArray(int[][]::new);
        int[] starts = new int[parts.size() + 1];
        for (int i = 0; i < parts.size(); i++) {
            BandColumns part = parts.get(i);
            starts[i + 1] = starts[i] + (int) part.width();
            table.start(BAND_COLUMNS)
                    .set(BAND_COLUMNS.first, starts[i])
                    .set(BAND_COLUMNS.end, starts[i + 1])
                    .set(BAND_COLUMNS.before, words[i][0])
                    .set(BAND_COLUMNS.after, words[i][1])
                    .set(BAND_COLUMNS.more, words[i][2]);
            describe(part);
        }
        return table.directory(starts, BAND_COLUMNS.words());
    }

    private static Source.Indexed indexed(BandColumns part) {
        return part.region().source() instanceof Source.Indexed indexed ? indexed : null;
    }

    private static Lookup lookupOf(BandColumns part) {
        return indexed(part) == null ? null : indexed(part).lookup();
    }

    /** A bad index reads row 0, which an empty table lacks. */
    private static boolean hasTable(BandColumns part) {
        Lookup lookup = lookupOf(part);
        return !part.region().isFill() && (lookup == null || (lookup.one() == null && lookup.length() > 0));
    }

    private static Source.Filled gapOf(BandColumns part) {
        return indexed(part) != null
                ? indexed(part).gap()
                : part.region().isFill() ? part.region().fill() : null;
    }

    /** Returns the words of the part's two programs, and that of its dims. */
    private int[] addMore(BandColumns part) {
        int[] words = {
            programs.placeOf(tiling.programs().of(part.region().stepsBeforeGap())),
            programs.placeOf(tiling.programs().of(part.region().stepsAfterGap())),
            table.size()
        };
        for (IndexedDim dim : part.dims().subList(1, part.dims().size()).reversed()) {
            set(table.start(COLUMN_DIM).divisor(COLUMN_DIM.extent, dim.extent()), COLUMN_DIM.strides, dim.step());
        }
        Lookup lookup = lookupOf(part);
        if (lookup != null) {
            table.start(CHOICE)
                    .set(CHOICE.length, lookup.length())
                    .set(CHOICE.stride, lookup.stride() * indexed(part).type().wholeBytes())
                    .set(CHOICE.entryStride, lookup.entryStride())
                    .set(CHOICE.number, checked.size());
            checked.add(indexed(part));
        }
        if (lookup instanceof Lookup.Spans spans) {
            table.start(SPAN_FIT)
                    .set(SPAN_FIT.length, spans.fit().length())
                    .set(SPAN_FIT.head, spans.fit().head())
                    .set(SPAN_FIT.longest, spans.longest())
                    .set(SPAN_FIT.next, spans.indices().type().bytes(spans.next()))
                    .set(SPAN_FIT.halvesBefore, spans.fit().halvesBefore());
        }
        if (gapOf(part) != null) {
            table.start(GAP).fill(GAP.fill, gapOf(part), 2);
            if (indexed(part) != null && indexed(part).hasBitmap()) {
                table.address(GAP.bitmap, indexed(part).positions().operand(), 0);
            }
        }
        if (lookup != null && !hasTable(part)) {
            Fill one = lookup.one() == null ? Fill.ZERO : lookup.one();
            table.start(PATTERN).set(PATTERN.low, one.low()).set(PATTERN.high, one.high());
        }
        return words;
    }

    private void describe(BandColumns part) {
        Region region = part.region();
        List<Step> steps = region.steps();
        Offsets start = part.start();
        Lookup lookup = lookupOf(part);
        boolean hasTable = hasTable(part);
        int fromBits = steps.isEmpty() ? Byte.SIZE * part.elementBytes() : region.sourceBits();
        List<Step> beforeGap = region.stepsBeforeGap();
        int gapBits = beforeGap.isEmpty() ? fromBits : beforeGap.getLast().to().bits();
        Choosing choosing =
                switch (lookup) {
                    case null -> region.isFill() ? Choosing.BY_NOTHING : Choosing.BY_STRIDE;
                    case Lookup.Rows _ -> Choosing.BY_INDEX;
                    case Lookup.OneHot _ -> Choosing.BY_ONE_HOT;
                    case Lookup.Spans _ -> Choosing.BY_SPAN;
                };
        set(table, BAND_COLUMNS.rowStrides, part.rows().step())
                .address(BAND_COLUMNS.target, region.target(), start.target())
                .set(BAND_COLUMNS.position, start.position())
                .set(BAND_COLUMNS.entry, start.entry())
                .set(BAND_COLUMNS.choosing, choosing.ordinal())
                .set(BAND_COLUMNS.rank, part.dims().size() - 1L)
                .set(BAND_COLUMNS.fromBits, fromBits)
                .set(BAND_COLUMNS.toBytes, part.elementBytes())
                .set(BAND_COLUMNS.gapBits, gapOf(part) == null ? 0 : gapBits)
                .set(BAND_COLUMNS.hasTable, hasTable ? 1 : 0)
                .set(
                        BAND_COLUMNS.hasBitmap,
                        indexed(part) != null && indexed(part).hasBitmap() ? 1 : 0)
                .set(BAND_COLUMNS.secondHalf, start.source() & 1)
                .set(BAND_COLUMNS.copies, steps.isEmpty() ? 1 : 0);
        if (hasTable) {
            table.address(
                    BAND_COLUMNS.source, region.operand(), fromBits < Byte.SIZE ? start.source() >> 1 : start.source());
        } else {
            table.set(BAND_COLUMNS.source, start.source());
        }
        if (lookup != null) {
            ElementType type = lookup.indices().type();
            table.address(BAND_COLUMNS.indices, indexed(part).indices().operand(), start.index())
                    .set(BAND_COLUMNS.indexBytes, type.wholeBytes())
                    .set(BAND_COLUMNS.isSigned, type.kind() == ElementType.NumberKind.SIGNED ? 1 : 0);
        }
    }

    private static StructWriter set(StructWriter words, Struct.Field field, Offsets step) {
        return words.set(field.then(STRIDES.source), step.source())
                .set(field.then(STRIDES.target), step.target())
                .set(field.then(STRIDES.entry), step.entry())
                .set(field.then(STRIDES.index), step.index())
                .set(field.then(STRIDES.position), step.position());
    }
}
