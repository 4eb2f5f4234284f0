package dev.tilework.internal.cuda.launch;

import static dev.tilework.internal.cuda.launch.Structs.COLUMNS;
import static dev.tilework.internal.cuda.launch.Structs.CONVERSION;
import static dev.tilework.internal.cuda.launch.Structs.SHEET;
import static dev.tilework.internal.cuda.launch.Structs.SHEETS_LAUNCH;

import dev.tilework.internal.gpu.common.Kernel;
import dev.tilework.internal.gpu.convert.Programs;
import dev.tilework.internal.gpu.sheet.Member;
import dev.tilework.internal.gpu.sheet.Sheet;
import dev.tilework.internal.gpu.sheet.Sheets;
import dev.tilework.internal.move.Dim;
import dev.tilework.internal.move.Region;
import dev.tilework.internal.number.FloatFormat;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToLongFunction;

/** The parameters of sheet.cuh. The table has the programs, each sheet's columns, and then the sheets. */
final class SheetsLaunch {
    private final StructWriter table = new StructWriter();
    private final Programs programs;
    private final ProgramTable places;

    private SheetsLaunch(Programs programs, ToLongFunction<FloatFormat> ndtriTables) {
        this.programs = programs;
        places = new ProgramTable(table, ndtriTables);
    }

    static Parameters of(Sheets tiling, ToLongFunction<FloatFormat> ndtriTables) {
        SheetsLaunch launch = new SheetsLaunch(tiling.programs(), ndtriTables);
        List<Sheet> sheets = tiling.sheets();
        int[][] columns = new int[sheets.size()][];
        StructWriter.Directory[] directories = new StructWriter.Directory[sheets.size()];
        for (int i = 0; i < sheets.size(); i++) {
            columns[i] = launch.addColumns(sheets.get(i));
            directories[i] = launch.table.directory(
                    columns[i], COLUMNS.words() + (tiling.programs().wordBits() == 0 ? 0 : CONVERSION.words()));
        }
        int[] starts = new int[sheets.size() + 1];
        for (int i = 0; i < sheets.size(); i++) {
            starts[i + 1] = Math.toIntExact(starts[i] + sheets.get(i).warps());
            launch.add(sheets.get(i))
                    .set(SHEET.first, starts[i])
                    .set(SHEET.end, starts[i + 1])
                    .set(SHEET.columns, directories[i])
                    .divisor(SHEET.rowElements, columns[i][columns[i].length - 1]);
        }
        StructWriter fields = new StructWriter()
                .startUpTo(SHEETS_LAUNCH.table)
                .set(SHEETS_LAUNCH.sheets, launch.table.directory(starts, SHEET.words()))
                .set(SHEETS_LAUNCH.warps, starts[sheets.size()]);
        return new Parameters(tiling.routine(), fields, launch.table);
    }

    /** Returns the first column of each member, and then the count of columns. */
    private int[] addColumns(Sheet sheet) {
        sheet.columns().forEach(member -> places.placeOf(programs.of(member.region())));
        int[] starts = new int[sheet.columns().size() + 1];
        for (int i = 0; i < sheet.columns().size(); i++) {
            Member member = sheet.columns().get(i);
            Region region = member.region();
            List<Dim> dims = new ArrayList<>(member.inner());
            dims.addAll(member.outer());
            starts[i + 1] = Math.toIntExact(starts[i] + dims.getFirst().extent());
            table.start(COLUMNS).set(COLUMNS.end, starts[i + 1]);
            if (region.isFill()) {
                table.fill(COLUMNS.source, region.fill(), 2)
                        .set(COLUMNS.strides.at(Kernel.SheetAxis.FAR.ordinal()), Kernel.FILL_STRIDE);
            } else {
                table.address(
                        COLUMNS.source,
                        region.operand(),
                        member.source() - starts[i] * dims.getFirst().source());
                for (int axis = 0; axis < Kernel.AXES; axis++) {
                    table.set(COLUMNS.strides.at(axis), dims.get(axis).source());
                }
            }
            if (programs.wordBits() > 0) {
                table.start(CONVERSION)
                        .set(
                                CONVERSION.entry,
                                member.entry() - starts[i] * dims.getFirst().entry())
                        .set(CONVERSION.program, places.placeOf(programs.of(region)))
                        .set(CONVERSION.fromBytes, region.converts() ? region.sourceBytes(1) : sheet.elementBytes());
                for (int axis = 0; axis < Kernel.AXES; axis++) {
                    table.set(CONVERSION.strides.at(axis), dims.get(axis).entry());
                }
            }
        }
        return starts;
    }

    private StructWriter add(Sheet sheet) {
        Member first = sheet.columns().getFirst();
        Dim loop = sheet.along(Kernel.SheetAxis.LOOP);
        Dim near = sheet.along(Kernel.SheetAxis.NEAR);
        Dim far = sheet.along(Kernel.SheetAxis.FAR);
        return table.start(SHEET)
                .address(SHEET.target, first.region().target(), first.target())
                .divisor(SHEET.items, sheet.items())
                .divisor(SHEET.near, near.extent())
                .divisor(SHEET.loopParts, sheet.loopParts())
                .set(SHEET.groupElements, sheet.groupElements())
                .set(SHEET.lastGroupElements, sheet.lastGroupElements())
                .set(SHEET.rowGroups, loop.extent())
                .set(SHEET.far, far.extent())
                .set(SHEET.loopStride, loop.target())
                .set(SHEET.nearStride, near.target())
                .set(SHEET.farStride, far.target())
                .set(SHEET.iterations, sheet.iterations())
                .set(SHEET.pitch, sheet.tile().pitch())
                .set(SHEET.path, sheet.path().ordinal())
                .set(SHEET.elementBytes, sheet.elementBytes())
                .set(SHEET.scattered, sheet.isScattered() ? 1 : 0)
                .set(SHEET.loopShift, sheet.loopShift())
                .set(SHEET.loadShift, sheet.tile().loadShift())
                .set(SHEET.storeShift, sheet.tile().storeShift());
    }
}
