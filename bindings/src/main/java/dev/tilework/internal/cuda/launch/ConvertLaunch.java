package dev.tilework.internal.cuda.launch;

import dev.tilework.internal.cuda.launch.Struct.Field;
import dev.tilework.internal.gpu.GpuTiling;
import dev.tilework.internal.gpu.Strip;
import dev.tilework.internal.move.Region;
import dev.tilework.internal.number.FloatFormat;
import java.util.List;
import java.util.function.ToLongFunction;

/** The parameters of convert.cuh. The strips in the table are followed by their programs. */
final class ConvertLaunch {
    private static final Struct STRIP = new Struct("strip.cuh", "Strip");
    private static final Field SOURCE = STRIP.field("source", 8);
    private static final Field TARGET = STRIP.field("target", 8);
    private static final Field FILL = STRIP.field("fill", 16);
    private static final Field SOURCE_STEP = STRIP.field("sourceStep", 8);
    private static final Field TARGET_STEP = STRIP.field("targetStep", 8);
    private static final Field SLOTS_PER_ROW = STRIP.field("slotsPerRow", Struct.DIVISOR);
    private static final Field LENGTH = STRIP.field("length", 4);
    private static final Field SLOTS = STRIP.field("slots", 4);
    private static final Field FIRST_CHUNK = STRIP.field("firstChunk", 4);
    private static final Field END_CHUNK = STRIP.field("endChunk", 4);
    private static final Field ENTRY = STRIP.field("entry", 4);
    private static final Field ENTRY_STEP = STRIP.field("entryStep", 4);
    private static final Field PROGRAM = STRIP.field("program", 4);
    private static final Field RANK = STRIP.field("rank", 2);
    private static final Field SOURCE_HALF = STRIP.field("sourceHalf", 2);
    private static final Field FROM_BITS = STRIP.field("fromBits", 2);
    private static final Field TO_BITS = STRIP.field("toBits", 2);
    private static final Field LEAD_MASK = STRIP.field("leadMask", 2);
    private static final Field LEAD_SHIFT = STRIP.field("leadShift", 2);

    private static final Struct DIM = new Struct("strip.cuh", "StripDim");
    private static final Field SOURCE_STRIDE = DIM.field("sourceStride", 8);
    private static final Field TARGET_STRIDE = DIM.field("targetStride", 8);
    private static final Field EXTENT = DIM.field("extent", Struct.DIVISOR);
    private static final Field ENTRY_STRIDE = DIM.field("entryStride", 4);
    private static final Field POSITION_STRIDE = DIM.field("positionStride", 4);

    private ConvertLaunch() {}

    /** {@code ndtriTables} gives the device address of a 16-bit format's table. */
    static Parameters of(GpuTiling.Converted tiling, ToLongFunction<FloatFormat> ndtriTables) {
        List<Strip> strips = tiling.strips();
        int recordWords = recordWords(strips);
        Words table = ChunksLaunch.table(tiling.chunks());
        ProgramTable programs = new ProgramTable(table.size() + strips.size() * recordWords, ndtriTables);
        int[] starts = tiling.chunks().starts();
        for (int i = 0; i < strips.size(); i++) {
            Strip strip = strips.get(i);
            int end = table.size() + recordWords;
            add(table, strip, programs.placeOf(strip.program()), starts[i], starts[i + 1]);
            table.start(end - table.size());
        }
        programs.appendTo(table);
        return new Parameters(tiling.routine(), ChunksLaunch.fields(tiling.chunks(), recordWords), table);
    }

    /** Room for any of the strips, with its dims. */
    static int recordWords(List<Strip> strips) {
        int highestRank = 0;
        for (Strip strip : strips) {
            highestRank = Math.max(highestRank, strip.dims().size());
        }
        return STRIP.words() + DIM.words() * highestRank;
    }

    static void add(Words table, Strip strip, int program, int firstChunk, int endChunk) {
        Region region = strip.region();
        table.start(STRIP)
                .address(TARGET, region.target(), region.targetBytes(region.targetOffset()))
                .set(SOURCE_STEP, strip.row().sourceStride())
                .set(TARGET_STEP, strip.row().targetStride())
                .divisor(SLOTS_PER_ROW, strip.slotsPerRow())
                .set(LENGTH, strip.row().extent())
                .set(SLOTS, strip.slots())
                .set(FIRST_CHUNK, firstChunk)
                .set(END_CHUNK, endChunk)
                .set(ENTRY, region.firstEntry())
                .set(ENTRY_STEP, strip.row().entryStride())
                .set(PROGRAM, program)
                .set(RANK, strip.dims().size())
                .set(FROM_BITS, strip.fromBits())
                .set(TO_BITS, strip.toBits())
                .set(LEAD_MASK, strip.leadMask())
                .set(LEAD_SHIFT, Integer.numberOfTrailingZeros(Math.max(strip.toBits() / 8, 1)));
        if (region.isFill()) {
            table.fill(FILL, region.fill(), 2);
        } else {
            table.address(SOURCE, region.operand(), region.sourceBytes(region.sourceOffset()))
                    .set(SOURCE_HALF, region.sourceOffset() & 1);
        }
        for (Strip.Dim dim : strip.dims()) {
            table.start(DIM)
                    .set(SOURCE_STRIDE, dim.sourceStride())
                    .set(TARGET_STRIDE, dim.targetStride())
                    .divisor(EXTENT, dim.extent())
                    .set(ENTRY_STRIDE, dim.entryStride())
                    .set(POSITION_STRIDE, dim.positionStride());
        }
    }
}
