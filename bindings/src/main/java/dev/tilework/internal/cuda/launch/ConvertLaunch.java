package dev.tilework.internal.cuda.launch;

import static dev.tilework.internal.cuda.launch.Structs.STRIP;
import static dev.tilework.internal.cuda.launch.Structs.STRIP_DIM;

import dev.tilework.internal.gpu.convert.ConvertDim;
import dev.tilework.internal.gpu.convert.Strip;
import dev.tilework.internal.gpu.convert.Strips;
import dev.tilework.internal.move.Region;
import dev.tilework.internal.number.FloatFormat;
import java.util.List;
import java.util.function.ToLongFunction;

/** The parameters of convert.cuh. The table has the programs, and then the strips. */
final class ConvertLaunch {

    private ConvertLaunch() {}

    /** {@code ndtriTables} gives the device address of a 16-bit format's table. */
    static Parameters of(Strips tiling, ToLongFunction<FloatFormat> ndtriTables) {
        List<Strip> strips = tiling.strips();
        int recordWords = recordWords(strips);
        StructWriter table = new StructWriter();
        ProgramTable programs = new ProgramTable(table, ndtriTables);
        strips.forEach(strip -> programs.placeOf(strip.program()));
        int[] starts = tiling.chunks().starts();
        for (int i = 0; i < strips.size(); i++) {
            Strip strip = strips.get(i);
            int end = table.size() + recordWords;
            add(table, strip, programs.placeOf(strip.program()), starts[i], starts[i + 1]);
            table.start(end - table.size());
        }

        return ChunksLaunch.of(tiling.routine(), table, tiling.chunks(), recordWords);
    }

    /** Room for any of the strips, with its dims. */
    static int recordWords(List<Strip> strips) {
        int highestRank = 0;
        for (Strip strip : strips) {
            highestRank = Math.max(highestRank, strip.dims().size());
        }
        return STRIP.words() + STRIP_DIM.words() * highestRank;
    }

    static void add(StructWriter table, Strip strip, int program, int firstChunk, int endChunk) {
        Region region = strip.region();
        table.start(STRIP)
                .address(STRIP.target, region.target(), region.targetBytes(region.targetOffset()))
                .set(STRIP.sourceStep, strip.row().sourceStride())
                .set(STRIP.targetStep, strip.row().targetStride())
                .divisor(STRIP.slotsPerRow, strip.slotsPerRow())
                .set(STRIP.length, strip.row().extent())
                .set(STRIP.slots, strip.slots())
                .set(STRIP.first, firstChunk)
                .set(STRIP.end, endChunk)
                .set(STRIP.entry, region.firstEntry())
                .set(STRIP.entryStep, strip.row().entryStride())
                .set(STRIP.program, program)
                .set(STRIP.rank, strip.dims().size())
                .set(STRIP.fromBits, strip.fromBits())
                .set(STRIP.toBits, strip.toBits())
                .set(STRIP.leadMask, strip.leadMask())
                .set(STRIP.leadShift, Integer.numberOfTrailingZeros(Math.max(strip.toBits() / 8, 1)));
        if (region.isFill()) {
            table.fill(STRIP.fill, region.fill(), 2);
        } else {
            table.address(STRIP.source, region.operand(), region.sourceBytes(region.sourceOffset()))
                    .set(STRIP.sourceHalf, region.sourceOffset() & 1);
        }
        for (ConvertDim dim : strip.dims()) {
            table.start(STRIP_DIM)
                    .set(STRIP_DIM.sourceStride, dim.sourceStride())
                    .set(STRIP_DIM.targetStride, dim.targetStride())
                    .divisor(STRIP_DIM.extent, dim.extent())
                    .set(STRIP_DIM.entryStride, dim.entryStride())
                    .set(STRIP_DIM.positionStride, dim.positionStride());
        }
    }
}
