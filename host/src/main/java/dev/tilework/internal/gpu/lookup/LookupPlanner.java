package dev.tilework.internal.gpu.lookup;

import dev.tilework.internal.backend.Plan;
import dev.tilework.internal.backend.Template;
import dev.tilework.internal.gpu.common.Geometry;
import dev.tilework.internal.gpu.common.GpuPolicy;
import dev.tilework.internal.gpu.common.GpuTiling;
import dev.tilework.internal.gpu.common.Kernel;
import dev.tilework.internal.gpu.convert.Programs;
import dev.tilework.internal.move.IndexedDim;
import dev.tilework.internal.move.Move;
import dev.tilework.internal.move.Region;
import dev.tilework.internal.move.Source;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** Plans one launch for the indexed regions of a move, and for the plain ones that it moves about as well as their own kernels would. */
public final class LookupPlanner {
    /** A block's threads cover about so many adjacent units, so that few sectors are written in part. */
    private static final int ADJACENT_UNITS = 1024;

    /** A smaller region does not pay for a second launch. */
    private static final int LARGE_BYTES = 1 << 20;

    private static final int MAX_BATCHES = 4;

    private LookupPlanner() {}

    /** Pictures, and large regions that are transposed or lie in long runs, are left to the other planners. */
    public static boolean takes(Region region, GpuPolicy policy) {
        return switch (region.source()) {
            case Source.Indexed _ -> true;
            case Source.Resampled _ -> false;
            case Source.Strided _, Source.Filled _ ->
                region.targetBytes(region.size()) < LARGE_BYTES
                        || (region.closerInSource() < 0 && region.targetBytes(region.run()) < policy.longRunBytes());
        };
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
        long filling = (long) policy.multiprocessors() * policy.residentThreads() / 2 * Kernel.LOOKUP_BATCH;
        int steps = Kernel.LOOKUP_BATCH * Math.clamp(units / filling, 1, MAX_BATCHES);
        List<RowBands.Band> bands = new ArrayList<>();
        for (int first = 0, end; first < parts.size(); first = end) {
            long width = parts.get(first).width();
            for (end = first + 1; end < parts.size() && continues(parts.get(first), width, parts.get(end)); end++) {
                width += parts.get(end).width();
            }
            bands.add(band(parts.subList(first, end), width, steps));
        }
        long blocks = bands.stream().mapToLong(RowBands.Band::blocks).sum();
        return new Plan<>(
                Template.LOOKUP, new RowBands(bands, programs, move.phases().length), blocks, Kernel.FEW_THREADS, 0);
    }

    private static boolean continues(BandPart first, long width, BandPart next) {
        long pitch = first.rows().step().target();
        return next.region().target() == first.region().target()
                && next.rows().extent() == first.rows().extent()
                && next.rows().step().target() == pitch
                && next.start().target() < first.start().target() + pitch
                && (width + next.width()) * first.rows().extent() <= Geometry.MAX_SLOTS;
    }

    private static RowBands.Band band(List<BandPart> parts, long width, int steps) {
        long reach = parts.stream()
                .mapToLong(part -> BandPart.reach(part.rows().step()))
                .max()
                .orElseThrow();
        long apart = Math.min(ADJACENT_UNITS / width, Integer.MAX_VALUE / Math.max(reach, 1));
        apart = Math.clamp(parts.getFirst().rows().extent() / steps, 1, Math.max(apart, 1));
        return new RowBands.Band(parts, width, steps, Long.SIZE - 1 - Long.numberOfLeadingZeros(apart));
    }
}
