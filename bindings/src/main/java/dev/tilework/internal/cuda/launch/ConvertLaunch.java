package dev.tilework.internal.cuda.launch;

import static dev.tilework.internal.cuda.launch.Structs.CONVERT_DIM;
import static dev.tilework.internal.cuda.launch.Structs.CONVERT_REGION;

import dev.tilework.internal.gpu.convert.ConvertDim;
import dev.tilework.internal.gpu.convert.ConvertRegion;
import dev.tilework.internal.gpu.convert.ConvertTiling;
import dev.tilework.internal.move.Region;
import dev.tilework.internal.number.FloatFormat;
import java.util.List;
import java.util.function.ToLongFunction;

/** The parameters of convert.cuh. The table has the programs, and then the regions. */
final class ConvertLaunch {

    private ConvertLaunch() {}

    /** {@code ndtriTables} gives the device address of a 16-bit format's table. */
    static Parameters of(ConvertTiling tiling, ToLongFunction<FloatFormat> ndtriTables) {
        List<ConvertRegion> conversions = tiling.conversions();
        int recordWords = recordWords(conversions);
        StructWriter table = new StructWriter();
        ProgramTable programs = new ProgramTable(table, ndtriTables);
        conversions.forEach(conversion -> programs.placeOf(conversion.program()));
        int[] starts = tiling.ranges().starts();
        for (int i = 0; i < conversions.size(); i++) {
            ConvertRegion conversion = conversions.get(i);
            int end = table.size() + recordWords;
            add(table, conversion, programs.placeOf(conversion.program()), starts[i], starts[i + 1]);
            table.start(end - table.size());
        }

        return TileRangesLaunch.of(tiling.routine(), table, tiling.ranges(), recordWords);
    }

    /** Room for any of the regions, with its dims. */
    static int recordWords(List<ConvertRegion> conversions) {
        int highestRank = 0;
        for (ConvertRegion conversion : conversions) {
            highestRank = Math.max(highestRank, conversion.dims().size());
        }
        return CONVERT_REGION.words() + CONVERT_DIM.words() * highestRank;
    }

    static void add(StructWriter table, ConvertRegion conversion, int program, int firstTile, int endTile) {
        Region region = conversion.region();
        table.start(CONVERT_REGION)
                .address(CONVERT_REGION.target, region.target(), region.targetBytes(region.targetOffset()))
                .set(CONVERT_REGION.sourceStep, conversion.row().sourceStride())
                .set(CONVERT_REGION.targetStep, conversion.row().targetStride())
                .divisor(CONVERT_REGION.itemsPerRow, conversion.itemsPerRow())
                .set(CONVERT_REGION.length, conversion.row().extent())
                .set(CONVERT_REGION.items, conversion.items())
                .set(CONVERT_REGION.first, firstTile)
                .set(CONVERT_REGION.end, endTile)
                .set(CONVERT_REGION.entry, region.firstEntry())
                .set(CONVERT_REGION.entryStep, conversion.row().entryStride())
                .set(CONVERT_REGION.program, program)
                .set(CONVERT_REGION.rank, conversion.dims().size())
                .set(CONVERT_REGION.fromBits, conversion.fromBits())
                .set(CONVERT_REGION.toBits, conversion.toBits())
                .set(CONVERT_REGION.leadMask, conversion.leadMask())
                .set(CONVERT_REGION.leadShift, Integer.numberOfTrailingZeros(Math.max(conversion.toBits() / 8, 1)));
        if (region.isFill()) {
            table.fill(CONVERT_REGION.fill, region.fill(), 2);
        } else {
            table.address(CONVERT_REGION.source, region.operand(), region.sourceBytes(region.sourceOffset()))
                    .set(CONVERT_REGION.sourceHalf, region.sourceOffset() & 1);
        }
        for (ConvertDim dim : conversion.dims()) {
            table.start(CONVERT_DIM)
                    .set(CONVERT_DIM.sourceStride, dim.sourceStride())
                    .set(CONVERT_DIM.targetStride, dim.targetStride())
                    .divisor(CONVERT_DIM.extent, dim.extent())
                    .set(CONVERT_DIM.entryStride, dim.entryStride())
                    .set(CONVERT_DIM.positionStride, dim.positionStride());
        }
    }
}
