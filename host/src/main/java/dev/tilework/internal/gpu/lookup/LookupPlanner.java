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

/** Plans one launch for the indexed regions of a move, and for the plain ones that it moves about as well as their own kernels would. */
public final class LookupPlanner {
    /** Neighbouring threads cover about so many units, so that few sectors are written in part. */
    private static final int ADJACENT_UNITS = 512;

    /** What one round of the grid writes stays in any L2 cache. */
    private static final int ROUND_UNITS = 1 << 17;

    /** About as many threads as the registers let a multiprocessor hold. */
    private static final int RESIDENT_THREADS = 512;

    /** A smaller region does not pay for a second launch. */
    private static final int LARGE_BYTES = 1 << 20;

    private static final int MAX_BATCHES = 32;

    /** A batch with steps takes about this many times as long, so its threads get fewer, and end with the others. */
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
        List<BandPart> parts = new ArrayList<>();
        for (Region region : move.regions()) {
            BandPart.of(region, move.phases(), programs.wordBits() / Byte.SIZE).splitInto(parts);
        }
        parts.sort(Comparator.<BandPart>comparingInt(part -> part.region().target())
                .thenComparingLong(part -> part.start().target()));
        long units =
                parts.stream().mapToLong(part -> IndexedDim.count(part.dims())).sum();
        // More rows spread a thread's set-up, once there are enough threads to fill the device.
        long filling = (long) policy.multiprocessors() * RESIDENT_THREADS * Kernel.LOOKUP_BATCH;
        int steps = Kernel.LOOKUP_BATCH * Math.clamp(ceilDiv(units, filling), 1, MAX_BATCHES);
        List<RowBand> bands = new ArrayList<>();
        for (int first = 0, end; first < parts.size(); first = end) {
            long width = parts.get(first).width();
            for (end = first + 1; end < parts.size() && continues(parts.get(first), width, parts.get(end)); end++) {
                width += parts.get(end).width();
            }
            bands.add(band(parts.subList(first, end), width, steps));
        }
        int rounds = Math.toIntExact(ceilDiv(units / bands.size(), ROUND_UNITS));
        long warps = bands.stream().mapToLong(band -> band.warps(rounds)).sum() * rounds;
        boolean far = move.regions().stream().anyMatch(LookupPlanner::isFar);
        return new Plan<>(
                Template.LOOKUP,
                new RowBands(bands, programs, rounds, far, move.phases().length),
                ceilDiv(warps * Kernel.WARP, Kernel.FEW_THREADS),
                Kernel.FEW_THREADS,
                0);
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

    private static boolean continues(BandPart first, long width, BandPart next) {
        long pitch = first.rows().step().target();
        return kindOf(next).equals(kindOf(first))
                && next.region().target() == first.region().target()
                && next.rows().extent() == first.rows().extent()
                && next.rows().step().target() == pitch
                && next.start().target() < first.start().target() + pitch
                && (width + next.width()) * first.rows().extent() <= Geometry.MAX_SLOTS;
    }

    /** A warp whose lanes differ in this takes their paths one after another. */
    private static Object kindOf(BandPart part) {
        return part.region().source() instanceof Source.Indexed indexed && indexed.lookup() != null
                ? indexed.lookup().getClass()
                : BandPart.class;
    }

    private static RowBand band(List<BandPart> parts, long width, int most) {
        long rows = parts.getFirst().rows().extent();
        // A constant repeats after 16 bytes, and a thread finds its place in it once for each batch.
        long least = parts.stream()
                        .anyMatch(part -> part.region().steps().isEmpty()
                                && part.rows().step().entry() != 0)
                ? Kernel.VECTOR
                : 1;
        boolean converts =
                parts.stream().anyMatch(part -> !part.region().steps().isEmpty());
        long batches = Math.min(converts ? Math.max(most / CONVERSION_COST, Kernel.LOOKUP_BATCH) : most, rows / least)
                / Kernel.LOOKUP_BATCH;
        if (batches == 0) {
            return new RowBand(parts, width, 1, 0);
        }
        int steps = (int) batches * Kernel.LOOKUP_BATCH;
        long reach = parts.stream()
                .mapToLong(part -> BandPart.reach(part.rows().step()))
                .max()
                .orElseThrow();
        long apart = Math.min(Math.min(ADJACENT_UNITS / width, rows / steps), Integer.MAX_VALUE / Math.max(reach, 1));
        return new RowBand(parts, width, steps, Long.SIZE - 1 - Long.numberOfLeadingZeros(Math.max(apart, least)));
    }
}
