package dev.tilework.internal.gpu;

import static java.lang.Math.ceilDiv;

import dev.tilework.internal.backend.Plan;
import dev.tilework.internal.backend.Template;
import dev.tilework.internal.image.Taps;
import dev.tilework.internal.layout.Shapes;
import dev.tilework.internal.move.Move;
import dev.tilework.internal.move.Region;
import dev.tilework.internal.move.Source;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** Plans a move that reads pictures. One launch takes all of them, whatever their sizes, and the move's other regions as strips. */
final class ResamplePlanner {
    /** With up to this many taps a pixel, the first-level cache serves better than barriers would. */
    private static final int FEW_TAPS = 4;

    private ResamplePlanner() {}

    static Plan<GpuTiling> plan(Move move, GpuPolicy policy) {
        Programs programs = new Programs(move);
        int tileRows = tileRows(move, policy);
        List<Strip> strips = new ArrayList<>();
        List<PictureTiles> pictures = new ArrayList<>();
        List<Region> others = new ArrayList<>();
        int sharedBytes = PictureTiles.RECORD_BYTES;
        for (Region region : move.regions()) {
            if (region.source() instanceof Source.Resampled source) {
                strips.add(strip(region, programs.of(region)));
                pictures.add(tiles(source, (int) region.extent(region.rank() - 3), tileRows));
                sharedBytes = Math.max(sharedBytes, pictures.getLast().sharedBytes());
            } else {
                others.add(region);
            }
        }
        // Short strips come last, where they even out the last wave.
        ConvertPlanner.add(others, move.phases(), programs, strips);
        int[] counts = ConvertPlanner.chunks(strips, programs.batch() / 2);
        for (int i = 0; i < pictures.size(); i++) {
            counts[i] = Math.toIntExact(
                    tilesAcross(strips.get(i).region()) * pictures.get(i).tilesDown());
        }
        Chunks chunks = new Chunks(Chunks.of(counts, policy).starts(), 1);
        return new Plan<>(
                Template.RESAMPLE,
                new GpuTiling.Resampled(strips, pictures, programs.wordBits(), chunks),
                chunks.blocks(),
                Geometry.THREADS,
                sharedBytes);
    }

    /** The tiles in one row of each of a region's images. */
    private static long tilesAcross(Region region) {
        return Shapes.product(region.extents(), 0, region.rank() - 3)
                * ceilDiv(region.extent(region.rank() - 1), Geometry.WARP);
    }

    /** Tall tiles share the most work, but a small move gets short ones, so that each multiprocessor has two. */
    private static int tileRows(Move move, GpuPolicy policy) {
        long rows = 0;
        for (Region region : move.regions()) {
            rows += region.source() instanceof Source.Resampled source
                    ? tilesAcross(region) * source.down().count()
                    : 0;
        }
        return PictureTiles.WARPS
                * Math.clamp(rows / (2L * policy.multiprocessors() * PictureTiles.WARPS), 1, PictureTiles.PIXELS);
    }

    private static Strip strip(Region region, List<Instruction> program) {
        List<Strip.Dim> dims = ConvertPlanner.dims(region, region.sourceBits() / 8, region.targetBits() / 8);
        Strip.Dim columns = dims.removeFirst();
        Collections.swap(dims, 0, 1);
        return new Strip(region, PictureTiles.FROM_PICTURE, region.targetBits(), program, columns, dims, 0, (int)
                ceilDiv(columns.extent(), Geometry.WARP));
    }

    private static PictureTiles tiles(Source.Resampled source, int channels, int tileRows) {
        Taps down = source.down();
        boolean sharesRows = 2L * longestSpan(down, tileRows) <= (long) Math.min(tileRows, down.count()) * down.width();
        if (sharesRows && (long) down.width() * source.across().width() > FEW_TAPS) {
            int span = longestSpan(source.across(), Geometry.WARP);
            int pitch = span + span / Geometry.WARP;
            // The kernel sums two channels as three.
            int slotBytes =
                    Integer.BYTES * PictureTiles.WARPS * (pitch + Geometry.WARP * (channels == 2 ? 3 : channels));
            int slots = Math.min(
                    (Geometry.PLAIN_SHARED_BYTES - PictureTiles.RECORD_BYTES) / slotBytes, PictureTiles.PIXELS);
            if (slots > 0) {
                return new PictureTiles(source, tileRows, slots, pitch, PictureTiles.RECORD_BYTES + slots * slotBytes);
            }
        }
        return new PictureTiles(source, tileRows, 0, 0, 0);
    }

    /** The most source indices from a tile's first to its last. */
    private static int longestSpan(Taps taps, int tileLength) {
        int longest = 0;
        for (int first = 0; first < taps.count(); first += tileLength) {
            longest = Math.max(longest, taps.end(Math.min(first + tileLength, taps.count()) - 1) - taps.first(first));
        }
        return longest;
    }
}
