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
                    .divisor(SHEET.rowUnits, columns[i][columns[i].length - 1]);
        }
        StructWriter fields = new StructWriter()
                .startUpTo(SHEETS_LAUNCH.table)
                .set(SHEETS_LAUNCH.sheets, launch.table.directory(starts, SHEET.words()))
                .set(SHEETS_LAUNCH.warps, starts[sheets.size()]);
        return new Parameters(tiling.routine(), fields, launch.table);
    }

    /** Gives each one's first column, and then the units in a row. */
    private int[] addColumns(Sheet sheet) {
        sheet.columns().forEach(member -> places.placeOf(programs.of(member.region())));
        int[] starts = new int[sheet.columns().size() + 1];
        for (int i = 0; i < sheet.columns().size(); i++) {
            Member member = sheet.columns().get(i);
            Region region = member.region();
            List<Dim> loops = new ArrayList<>(member.inner());
            loops.addAll(member.outer());
            starts[i + 1] = Math.toIntExact(starts[i] + loops.getFirst().extent());
            table.start(COLUMNS).set(COLUMNS.end, starts[i + 1]);
            if (region.isFill()) {
                table.fill(COLUMNS.source, region.fill(), 2)
                        .set(COLUMNS.strides.at(Kernel.Axis.FAR.ordinal()), Kernel.FILL_STRIDE);
            } else {
                table.address(
                        COLUMNS.source,
                        region.operand(),
                        member.source() - starts[i] * loops.getFirst().source());
                for (int axis = 0; axis < Kernel.AXES; axis++) {
                    table.set(COLUMNS.strides.at(axis), loops.get(axis).source());
                }
            }
            if (programs.wordBits() > 0) {
                table.start(CONVERSION)
                        .set(
                                CONVERSION.entry,
                                member.entry() - starts[i] * loops.getFirst().entry())
                        .set(CONVERSION.program, places.placeOf(programs.of(region)))
                        .set(CONVERSION.fromBytes, region.converts() ? region.sourceBytes(1) : sheet.unit());
                for (int axis = 0; axis < Kernel.AXES; axis++) {
                    table.set(CONVERSION.strides.at(axis), loops.get(axis).entry());
                }
            }
        }
        return starts;
    }

    private StructWriter add(Sheet sheet) {
        Member first = sheet.columns().getFirst();
        Dim walk = sheet.along(Kernel.Axis.WALK);
        Dim near = sheet.along(Kernel.Axis.NEAR);
        Dim far = sheet.along(Kernel.Axis.FAR);
        return table.start(SHEET)
                .address(SHEET.target, first.region().target(), first.target())
                .divisor(SHEET.slots, sheet.slots())
                .divisor(SHEET.near, near.extent())
                .divisor(SHEET.stretches, sheet.stretches())
                .set(SHEET.lineUnits, sheet.lineUnits())
                .set(SHEET.lastLineUnits, sheet.lastLineUnits())
                .set(SHEET.lines, walk.extent())
                .set(SHEET.far, far.extent())
                .set(SHEET.walkStride, walk.target())
                .set(SHEET.nearStride, near.target())
                .set(SHEET.farStride, far.target())
                .set(SHEET.steps, sheet.steps())
                .set(SHEET.pitch, sheet.tile().pitch())
                .set(SHEET.path, sheet.path().ordinal())
                .set(SHEET.unit, sheet.unit())
                .set(SHEET.scattered, sheet.isScattered() ? 1 : 0)
                .set(SHEET.stepShift, sheet.stepShift())
                .set(SHEET.loadShift, sheet.tile().loadShift())
                .set(SHEET.storeShift, sheet.tile().storeShift());
    }
}
