package dev.tilework.internal.gpu.lookup;

import static java.lang.Math.ceilDiv;

import dev.tilework.internal.backend.Plan;
import dev.tilework.internal.backend.Template;
import dev.tilework.internal.gpu.common.Geometry;
import dev.tilework.internal.gpu.common.GpuPolicy;
import dev.tilework.internal.gpu.common.GpuTiling;
import dev.tilework.internal.gpu.common.Kernel;
import dev.tilework.internal.gpu.convert.Programs;
import dev.tilework.internal.move.IndexedDim;
import dev.tilework.internal.move.Lookup;
import dev.tilework.internal.move.Move;
import dev.tilework.internal.move.Region;
import dev.tilework.internal.move.Source;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** Plans one launch for the indexed regions of a move. Plain regions join it if their own kernels would be no faster. */
public final class LookupPlanner {
    /** Neighbouring threads cover about this many elements, so that few sectors are written in part. */
    private static final int ADJACENT_ELEMENTS = 512;

    /** The elements that a band writes in one round of the grid. This many stay in any L2 cache. */
    private static final int ROUND_ELEMENTS = 1 << 17;

    /** About as many threads as the registers let a multiprocessor hold. */
    private static final int RESIDENT_THREADS = 512;

    /** A smaller region does not pay for a second launch. */
    private static final int LARGE_BYTES = 1 << 20;

    private static final int MAX_BATCHES = 32;

    /**
     * A batch with steps takes about this many times as long, so its threads get fewer batches and finish with the
     * others.
     */
    private static final int CONVERSION_COST = 3;

    private LookupPlanner() {}

    /** Pictures, and large regions that are transposed or lie in long runs, are left to the other planners. */
    public static boolean takes(Region region, GpuPolicy policy) {
        return switch (region.source()) {
            case Source.Indexed _ -> true;
            case Source.Resampled _ -> false;
            case Source.Strided _, Source.Filled _ ->
                region.targetBytes(region.size()) < LARGE_BYTES
                        || (!isTransposed(region) && region.targetBytes(region.run()) < policy.longRunBytes());
        };
    }

    /** Whether its runs are shorter than a sector, and neighbours in the source lie far apart in the target. */
    private static boolean isTransposed(Region region) {
        boolean closer = false;
        for (int dim = 0; dim < region.rank() - 1; dim++) {
            long distance = Math.abs(region.sourceStride(dim));
            closer |= distance != 0 && distance < Math.abs(region.sourceStride(region.rank() - 1));
        }
        return closer && region.sourceBytes(region.run()) < Kernel.SECTOR;
    }

    public static Plan<GpuTiling> plan(Move move, GpuPolicy policy) {
        Programs programs = new Programs(move);
        List<BandColumns> parts = new ArrayList<>();
        for (Region region : move.regions()) {
            BandColumns.of(region, move.phases(), programs.wordBits() / Byte.SIZE)
                    .splitInto(parts);
        }
        parts.sort(Comparator.<BandColumns>comparingInt(part -> part.region().target())
                .thenComparingLong(part -> part.start().target()));
        long elements =
                parts.stream().mapToLong(part -> IndexedDim.count(part.dims())).sum();
        // Once there are enough threads to fill the device, each takes more rows, to repay its set-up.
        long filling = (long) policy.multiprocessors() * RESIDENT_THREADS * Kernel.LOOKUP_BATCH;
        int rowsPerThread = Kernel.LOOKUP_BATCH * Math.clamp(ceilDiv(elements, filling), 1, MAX_BATCHES);
        List<RowBand> bands = new ArrayList<>();
        for (int first = 0, end; first < parts.size(); first = end) {
            long width = parts.get(first).width();
            for (end = first + 1; end < parts.size() && continues(parts.get(first), width, parts.get(end)); end++) {
                width += parts.get(end).width();
            }
            bands.add(band(parts.subList(first, end), width, rowsPerThread));
        }
        int rounds = needsRounds(bands, policy) ? Math.toIntExact(ceilDiv(elements / bands.size(), ROUND_ELEMENTS)) : 1;
        long warps = bands.stream().mapToLong(band -> band.warps(rounds)).sum() * rounds;
        boolean far = move.regions().stream().anyMatch(LookupPlanner::isFar);
        return new Plan<>(
                Template.LOOKUP,
                new RowBands(bands, programs, rounds, far, move.phases().length),
                ceilDiv(warps * Kernel.WARP, Kernel.FEW_THREADS),
                Kernel.FEW_THREADS,
                0);
    }

    /** Rounds keep bands that share a target in step, and give each wave of blocks a mix of the bands' work. */
    private static boolean needsRounds(List<RowBand> bands, GpuPolicy policy) {
        long targets = bands.stream()
                .map(band -> band.parts().getFirst().region().target())
                .distinct()
                .count();
        long threads = bands.stream().mapToLong(band -> band.warps(1)).sum() * Kernel.WARP;
        return targets < bands.size() || threads > (long) policy.multiprocessors() * RESIDENT_THREADS;
    }

    private static boolean isFar(Region region) {
        if (!(region.source() instanceof Source.Indexed indexed) || indexed.lookup() == null) {
            return false;
        }
        Lookup lookup = indexed.lookup();
        long room = lookup instanceof Lookup.Spans spans ? spans.fit().length() : 0;
        return Math.max(
                        Math.max(lookup.length(), room),
                        Math.abs(lookup.stride()) * indexed.type().wholeBytes())
                > Integer.MAX_VALUE;
    }

    private static boolean continues(BandColumns first, long width, BandColumns next) {
        long pitch = first.rows().step().target();
        return kindOf(next).equals(kindOf(first))
                && next.region().target() == first.region().target()
                && next.rows().extent() == first.rows().extent()
                && next.rows().step().target() == pitch
                && next.start().target() < first.start().target() + pitch
                && (width + next.width()) * first.rows().extent() <= Geometry.MAX_ITEMS;
    }

    /** Only regions of one kind share a band, since a warp whose lanes differ in it would diverge. */
    private static Object kindOf(BandColumns part) {
        return part.region().source() instanceof Source.Indexed indexed && indexed.lookup() != null
                ? indexed.lookup().getClass()
                : BandColumns.class;
    }

    private static RowBand band(List<BandColumns> parts, long width, int most) {
        long rows = parts.getFirst().rows().extent();
        // A thread finds its byte of a 16-byte constant once for each batch, so its rows must be a multiple of 16
        // apart.
        long least = parts.stream()
                        .anyMatch(part -> part.region().steps().isEmpty()
                                && part.rows().step().entry() != 0)
                ? Kernel.VECTOR
                : 1;
        boolean converts =
                parts.stream().anyMatch(part -> !part.region().steps().isEmpty());
        long batches = Math.min(
                ceilDiv(most / Kernel.LOOKUP_BATCH, converts ? CONVERSION_COST : 1),
                rows / least / Kernel.LOOKUP_BATCH);
        if (batches == 0) {
            return new RowBand(parts, width, 1, 0);
        }
        int rowsPerThread = (int) batches * Kernel.LOOKUP_BATCH;
        long reach = parts.stream()
                .mapToLong(part -> BandColumns.reach(part.rows().step()))
                .max()
                .orElseThrow();
        long apart = Math.min(
                Math.min(ADJACENT_ELEMENTS / width, rows / rowsPerThread), Integer.MAX_VALUE / Math.max(reach, 1));
        return new RowBand(
                parts, width, rowsPerThread, Long.SIZE - 1 - Long.numberOfLeadingZeros(Math.max(apart, least)));
    }
}
