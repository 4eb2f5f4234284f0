package dev.tilework.internal.cuda.launch;

import static dev.tilework.internal.cuda.launch.Structs.TILE_RANGES_LAUNCH;

import dev.tilework.internal.gpu.common.TileRanges;

/** The parameters of tile_ranges.cuh. */
final class TileRangesLaunch {
    private TileRangesLaunch() {}

    /** The table must end with the records, all of one size. */
    static Parameters of(String module, StructWriter table, TileRanges ranges, int recordWords) {
        StructWriter fields = new StructWriter()
                .startUpTo(TILE_RANGES_LAUNCH.table)
                .set(TILE_RANGES_LAUNCH.records, table.directory(ranges.starts(), recordWords))
                .set(TILE_RANGES_LAUNCH.tiles, ranges.count())
                .set(TILE_RANGES_LAUNCH.tilesPerBlock, ranges.perBlock());
        return new Parameters(module, fields, table);
    }
}
