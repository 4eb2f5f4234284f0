package dev.tilework.internal.cuda.launch;

import static java.lang.Math.ceilDiv;

import dev.tilework.internal.cuda.launch.Struct.Field;
import dev.tilework.internal.gpu.Geometry;
import dev.tilework.internal.gpu.GpuTiling;
import dev.tilework.internal.gpu.Sheet;
import dev.tilework.internal.gpu.Strands;
import dev.tilework.internal.gpu.Window;
import dev.tilework.internal.move.Region;
import dev.tilework.internal.number.FloatFormat;
import java.util.List;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;

/** The parameters of sheet.cuh. The sheets in the table are followed by their programs. */
final class SheetsLaunch {
    private static final Struct DIM = new Struct("sheet.cuh", "SheetDim");
    private static final Field TILES = DIM.field("tiles", Struct.DIVISOR);
    private static final Field SIDE = DIM.field("side", 4);
    private static final Field LAST_START = DIM.field("lastStart", 4);

    private static final Struct SHEET = new Struct("sheet.cuh", "Sheet");
    private static final Field FIRST_CHUNK = SHEET.field("firstChunk", 4);
    private static final Field END_CHUNK = SHEET.field("endChunk", 4);
    private static final Field STRANDS = SHEET.field("strands", 4);
    private static final Field RANK = SHEET.field("rank", 2);
    private static final Field SOURCES = SHEET.field("sources", 2);
    private static final Field DIMS = SHEET.field("dims", Geometry.MAX_SHEET_RANK * Long.BYTES * DIM.words());

    private static final Struct WINDOW = new Struct("sheet.cuh", "Window");
    private static final Field ADDRESS = WINDOW.field("address", 8);
    private static final Field STRIDE = WINDOW.field("stride", 4);
    private static final Field REACH = WINDOW.field("reach", 4);
    private static final Field LOW = WINDOW.field("low", 8);
    private static final Field HIGH = WINDOW.field("high", 8);
    private static final Field PLACE = WINDOW.field("place", 4);
    private static final Field PITCH = WINDOW.field("pitch", 4);
    private static final Field LINES = WINDOW.field("lines", 4);
    private static final Field BYTES = WINDOW.field("bytes", 4);
    private static final Field VECTORS = WINDOW.field("vectors", Struct.DIVISOR);
    private static final Field FIRST_THREAD = WINDOW.field("firstThread", 4);
    private static final Field END_THREAD = WINDOW.field("endThread", 4);
    private static final Field STRIDES = WINDOW.field("strides", Geometry.MAX_SHEET_RANK * 8);
    private static final Field ENTRY_STRIDES = WINDOW.field("entryStrides", Geometry.MAX_SHEET_RANK * 4);

    private static final Struct STRAND_DIM = new Struct("sheet.cuh", "StrandDim");
    private static final Field DIM_MAGIC = STRAND_DIM.field("magic", 4);
    private static final Field DIM_EXTENT = STRAND_DIM.field("extent", 2);
    private static final Field DIM_LONGER = STRAND_DIM.field("longer", 2);
    private static final Field DIM_SOURCE = STRAND_DIM.field("source", 4);
    private static final Field DIM_TARGET = STRAND_DIM.field("target", 4);

    private static final Struct PART = new Struct("sheet.cuh", "Part");
    private static final Field PART_SOURCE = PART.field("source", 4);
    private static final Field PART_TARGET = PART.field("target", 4);
    private static final Field PART_SOURCE_STEP = PART.field("sourceStep", 4);
    private static final Field PART_TARGET_STEP = PART.field("targetStep", 4);
    private static final Field PART_FIRST_STRAND = PART.field("firstStrand", 4);
    private static final Field PART_END_STRAND = PART.field("endStrand", 4);
    private static final Field PART_COUNT = PART.field("count", 2);
    private static final Field PART_RANK = PART.field("rank", 2);
    private static final Field PART_WINDOW = PART.field("window", 2);
    private static final Field PART_UNIT = PART.field("unit", 1);
    private static final Field PART_LANES = PART.field("lanes", 1);
    private static final Field PART_FILL = PART.field("fill", 16);
    private static final Field PART_ENTRY = PART.field("entry", 4);
    private static final Field PART_ENTRY_STEP = PART.field("entryStep", 4);
    private static final Field PART_PROGRAM = PART.field("program", 4);
    private static final Field PART_FROM_BYTES = PART.field("fromBytes", 2);
    private static final Field PART_TO_BYTES = PART.field("toBytes", 2);
    private static final Field PART_DIMS =
            PART.field("dims", Geometry.MAX_STRAND_RANK * Long.BYTES * STRAND_DIM.words());
    private static final Field PART_ENTRY_STRIDES = PART.field("entryStrides", Geometry.MAX_STRAND_RANK * 4);

    private SheetsLaunch() {}

    static Parameters of(GpuTiling.Sheets tiling, ToLongFunction<FloatFormat> ndtriTables) {
        List<Sheet> sheets = tiling.sheets();
        int recordWords = 0;
        for (Sheet sheet : sheets) {
            recordWords = Math.max(
                    recordWords,
                    SHEET.words()
                            + WINDOW.words() * sheet.panes().size()
                            + PART.words() * sheet.parts().size());
        }
        Words table = ChunksLaunch.table(tiling.chunks());
        ProgramTable programs = new ProgramTable(table.size() + sheets.size() * recordWords, ndtriTables);
        for (int i = 0; i < sheets.size(); i++) {
            Sheet sheet = sheets.get(i);
            int start = table.size();
            int[] tiled = IntStream.range(0, sheet.axes().size())
                    .filter(axis -> sheet.axes().get(axis).tiles() > 1)
                    .toArray();
            addHeader(table, sheet, tiled)
                    .set(FIRST_CHUNK, tiling.chunks().starts()[i])
                    .set(END_CHUNK, tiling.chunks().starts()[i + 1]);
            for (Sheet.Pane pane : sheet.panes()) {
                addWindow(table, pane, tiled);
            }
            for (Sheet.Part part : sheet.parts()) {
                addPart(table, part, Long.BYTES * (table.size() - start), programs);
            }
            table.start(start + recordWords - table.size());
        }
        programs.appendTo(table);
        return new Parameters(tiling.routine(), ChunksLaunch.fields(tiling.chunks(), recordWords), table);
    }

    private static Words addHeader(Words table, Sheet sheet, int[] tiled) {
        table.start(SHEET)
                .set(STRANDS, sheet.parts().getLast().endStrand())
                .set(RANK, tiled.length)
                .set(SOURCES, sheet.panes().size() - 1L);
        for (int i = 0; i < tiled.length; i++) {
            Sheet.Axis axis = sheet.axes().get(tiled[i]);
            table.divisor(DIMS.element(i, DIM, TILES), axis.tiles())
                    .set(DIMS.element(i, DIM, SIDE), axis.side())
                    .set(DIMS.element(i, DIM, LAST_START), axis.extent() - axis.side());
        }
        return table;
    }

    private static void addWindow(Words table, Sheet.Pane pane, int[] tiled) {
        Window window = pane.window();
        table.start(WINDOW)
                .address(ADDRESS, pane.operand(), pane.offset())
                .address(LOW, pane.operand(), pane.low())
                .address(HIGH, pane.operand(), pane.high())
                .set(STRIDE, window.stride())
                .set(REACH, (window.lines() - 1) * window.stride())
                .set(PLACE, pane.place())
                .set(PITCH, window.pitch())
                .set(LINES, window.lines())
                .set(BYTES, window.bytes())
                .divisor(VECTORS, window.vectors())
                .set(FIRST_THREAD, pane.firstThread())
                .set(END_THREAD, pane.endThread());
        for (int i = 0; i < tiled.length; i++) {
            table.set(STRIDES.element(i, Long.BYTES), pane.strides()[tiled[i]])
                    .set(ENTRY_STRIDES.element(i, Integer.BYTES), pane.entryStrides()[tiled[i]]);
        }
    }

    /** The part will lie at {@code place} in shared memory. */
    private static void addPart(Words table, Sheet.Part part, int place, ProgramTable programs) {
        Region region = part.region();
        Strands strands = part.strands();
        table.start(PART)
                .set(PART_SOURCE, region.isFill() ? place + PART_FILL.offset() : part.source())
                .set(PART_TARGET, part.target())
                .set(PART_SOURCE_STEP, strands.step().source())
                .set(PART_TARGET_STEP, strands.step().target())
                .set(PART_FIRST_STRAND, part.firstStrand())
                .set(PART_END_STRAND, part.endStrand())
                .set(PART_COUNT, strands.count())
                .set(PART_RANK, strands.dims().size())
                .set(PART_WINDOW, part.pane())
                .set(PART_UNIT, part.unit())
                .set(PART_LANES, strands.lanes());
        if (region.isFill()) {
            table.fill(PART_FILL, region.fill(), 2);
        } else if (part.unit() == 0) {
            table.set(PART_ENTRY, region.firstEntry())
                    .set(PART_ENTRY_STEP, strands.step().entry())
                    .set(PART_PROGRAM, programs.placeOf(part.program()))
                    .set(PART_FROM_BYTES, region.sourceBytes(1))
                    .set(PART_TO_BYTES, region.targetBytes(1));
        }
        for (int i = 0; i < strands.dims().size(); i++) {
            Strands.Step dim = strands.dims().get(i);
            // This one multiplication divides exactly, since a tile has under 2^16 strands.
            table.set(PART_DIMS.element(i, STRAND_DIM, DIM_MAGIC), ceilDiv(1L << 32, dim.extent()))
                    .set(PART_DIMS.element(i, STRAND_DIM, DIM_EXTENT), dim.extent())
                    .set(PART_DIMS.element(i, STRAND_DIM, DIM_LONGER), i == strands.shared() ? strands.longer() : 0)
                    .set(PART_DIMS.element(i, STRAND_DIM, DIM_SOURCE), dim.source())
                    .set(PART_DIMS.element(i, STRAND_DIM, DIM_TARGET), dim.target())
                    .set(PART_ENTRY_STRIDES.element(i, Integer.BYTES), dim.entry());
        }
    }
}
