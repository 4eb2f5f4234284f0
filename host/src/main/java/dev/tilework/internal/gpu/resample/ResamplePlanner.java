package dev.tilework.internal.gpu.resample;

import static java.lang.Math.ceilDiv;

import dev.tilework.internal.backend.Plan;
import dev.tilework.internal.backend.Template;
import dev.tilework.internal.gpu.common.GpuPolicy;
import dev.tilework.internal.gpu.common.GpuTiling;
import dev.tilework.internal.gpu.common.Kernel;
import dev.tilework.internal.gpu.common.Kernel.Method;
import dev.tilework.internal.gpu.common.TileRanges;
import dev.tilework.internal.gpu.convert.ConvertDim;
import dev.tilework.internal.gpu.convert.ConvertPlanner;
import dev.tilework.internal.gpu.convert.ConvertRegion;
import dev.tilework.internal.gpu.convert.Instruction;
import dev.tilework.internal.gpu.convert.Programs;
import dev.tilework.internal.image.Taps;
import dev.tilework.internal.layout.Shapes;
import dev.tilework.internal.move.Move;
import dev.tilework.internal.move.Region;
import dev.tilework.internal.move.Source;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** Plans a move that reads pictures. One launch takes all of them, whatever their sizes, and the move's other regions too. */
public final class ResamplePlanner {

    private ResamplePlanner() {}

    public static Plan<GpuTiling> plan(Move move, GpuPolicy policy) {
        Programs programs = new Programs(move);
        long share = rowsOfTiles(move) / policy.multiprocessors();
        List<ConvertRegion> conversions = new ArrayList<>();
        List<PictureTiles> pictures = new ArrayList<>();
        List<Region> others = new ArrayList<>();
        int sharedBytes = Kernel.RECORD_BYTES;
        for (Region region : move.regions()) {
            if (region.source() instanceof Source.Resampled source) {
                pictures.add(tiles(region, source, share));
                conversions.add(conversion(
                        region, programs.of(region), pictures.getLast().tileRows()));
                sharedBytes = Math.max(sharedBytes, pictures.getLast().sharedBytes());
            } else {
                others.add(region);
            }
        }
        // The other regions are quick, so they come last, where they even out the last wave of blocks.
        ConvertPlanner.add(others, move.phases(), programs, conversions);
        int[] counts = ConvertPlanner.tileCounts(conversions, programs);
        for (int i = 0; i < pictures.size(); i++) {
            counts[i] = conversions.get(i).items();
        }
        TileRanges ranges = TileRanges.apart(counts, policy);
        return new Plan<>(
                Template.RESAMPLE,
                new Resamplings(conversions, pictures, programs.wordBits(), ranges),
                ranges.blocks(),
                Kernel.THREADS,
                sharedBytes);
    }

    /** The tiles in one row of each of a region's images. */
    private static long tilesAcross(Region region) {
        return Shapes.product(region.extents(), 0, region.rank() - 3)
                * ceilDiv(region.extent(region.rank() - 1), Kernel.WARP);
    }

    private static long rowsOfTiles(Move move) {
        long rows = 0;
        for (Region region : move.regions()) {
            rows += region.source() instanceof Source.Resampled source
                    ? tilesAcross(region) * source.down().count()
                    : 0;
        }
        return rows;
    }

    private static ConvertRegion conversion(Region region, List<Instruction> program, int tileRows) {
        List<ConvertDim> dims = ConvertPlanner.dims(region, region.sourceBits() / 8, region.targetBits() / 8);
        ConvertDim columns = dims.removeFirst();
        Collections.swap(dims, 0, 1);
        long tiles = tilesAcross(region) * ceilDiv(region.extent(region.rank() - 2), tileRows);
        return new ConvertRegion(
                region,
                Kernel.FROM_PICTURE,
                region.targetBits(),
                program,
                columns,
                dims,
                0,
                (int) ceilDiv(columns.extent(), Kernel.WARP),
                Math.toIntExact(tiles));
    }

    /** {@code share} is the rows of tiles that each multiprocessor has. */
    private static PictureTiles tiles(Region region, Source.Resampled source, long share) {
        int dim = region.rank() - 3;
        int channels = source.picture().colours() != null
                ? 3
                : (int) (Math.abs(region.sourceStride(dim)) * (region.extent(dim) - 1) + 1);
        Method method = source.down().picks() && source.across().picks()
                ? Method.PICKED
                : source.down().blends() && source.across().blends() ? Method.BLENDED : Method.IN_BANDS;
        // Tall tiles share the most work. A small move gets short ones, and more of them if they wait at barriers.
        long rows = method == Method.IN_BANDS ? share / 2 : share;
        int tileRows = Kernel.WARPS * Math.clamp(rows / Kernel.WARPS, 1, Kernel.PIXELS);
        // Taps are taken in pairs, so the last may reach one column further.
        int staged = Math.min(longestSpan(source.across()) + 1, PictureTiles.MAX_STAGED_COLUMNS);
        return new PictureTiles(source, method, channels, tileRows, staged);
    }

    /** The most source indices from a tile's first to its last. */
    private static int longestSpan(Taps taps) {
        int longest = 0;
        for (int first = 0; first < taps.count(); first += Kernel.WARP) {
            longest = Math.max(longest, taps.end(Math.min(first + Kernel.WARP, taps.count()) - 1) - taps.first(first));
        }
        return longest;
    }
}
