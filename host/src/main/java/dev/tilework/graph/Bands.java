package dev.tilework.graph;

import dev.tilework.internal.move.Demand;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * Cuts a job's regions until those that lie side by side have the same rows, as one op's regions do. Only then can a planner write whole
 * rows at once. Fusion loses that: the border of a padded concat runs along all of its parts.
 */
final class Bands {
    /** Regions with runs this long are fast one by one. */
    private static final int LONG_RUN_BYTES = 1024;

    /** Planners take a block this small as one row, however its regions lie. */
    private static final int ROW_BYTES = 1024;

    /** Another region takes as long to plan and to start as this many bytes take to move. */
    private static final int BYTES_PER_CUT = 4096;

    private static final int CUTS_PER_REGION = 8;

    private record Part(Demand demand, Value source) {}

    private final List<Part> done = new ArrayList<>();
    private final long origin;
    private final int elementBytes;
    private long cutsLeft;

    private Bands(Job job, int regions) {
        origin = job.target.layout().offset();
        elementBytes = job.value.spec.type().wholeBytes();
        cutsLeft = Math.min(job.value.spec.bytes() / BYTES_PER_CUT, (long) CUTS_PER_REGION * regions);
    }

    static void align(Job job) {
        if (!job.isCut || job.writesHalfBytes() || job.value.spec.bytes() < BYTES_PER_CUT) {
            return;
        }
        List<Part> parts = new ArrayList<>();
        for (Request request = job.first(); request != null; request = request.following()) {
            parts.add(new Part(request.demand, request.source));
        }
        Bands bands = new Bands(job, parts.size());
        bands.add(parts, Long.MAX_VALUE);
        job.clear();
        for (Part part : bands.done) {
            job.add(part.demand, part.source);
        }
    }

    /** The parts are alike in all target strides from {@code block} up. */
    private void add(List<Part> parts, long block) {
        long stride = 0;
        long shortestRun = Long.MAX_VALUE;
        for (Part part : parts) {
            shortestRun = Math.min(shortestRun, part.demand.targetRun());
            for (Demand.Dim dim : part.demand.dims()) {
                long own = Math.abs(dim.targetStride());
                stride = own < block ? Math.max(stride, own) : stride;
            }
        }
        boolean interleave = parts.size() > 1
                && stride > 1
                && block > ROW_BYTES / elementBytes
                && shortestRun < LONG_RUN_BYTES / elementBytes;
        NavigableMap<Long, List<Part>> bands = interleave ? cut(parts, block, stride) : null;
        if (bands == null) {
            done.addAll(parts);
            return;
        }
        for (List<Part> band : bands.values()) {
            add(band, stride);
        }
    }

    /** The pieces by their first index at this stride, or null if they would be too many. */
    private NavigableMap<Long, List<Part>> cut(List<Part> parts, long block, long stride) {
        NavigableMap<Long, List<Part>> bands = new TreeMap<>();
        for (Part part : parts) {
            long first = firstIndex(part, block, stride);
            int dim = dimOf(part, stride);
            bands.computeIfAbsent(first, _ -> new ArrayList<>());
            bands.computeIfAbsent(first + (dim < 0 ? 1 : part.demand.dims()[dim].extent()), _ -> new ArrayList<>());
        }
        for (Part part : parts) {
            long first = firstIndex(part, block, stride);
            int dim = dimOf(part, stride);
            long end = first + (dim < 0 ? 1 : part.demand.dims()[dim].extent());
            for (long from = first, to; from < end; from = to) {
                to = bands.higherKey(from);
                if (from > first && --cutsLeft < 0) {
                    return null;
                }
                Demand piece = part.demand;
                if (to - from < end - first) {
                    piece = piece.narrow(
                            dim, piece.dims()[dim].targetStride() > 0 ? from - first : end - to, to - from);
                }
                bands.get(from).add(new Part(piece, part.source));
            }
        }
        return bands;
    }

    private long firstIndex(Part part, long block, long stride) {
        return (part.demand.lowestTarget() - origin) % block / stride;
    }

    private static int dimOf(Part part, long stride) {
        int dim = part.demand.dims().length - 1;
        while (dim >= 0 && Math.abs(part.demand.dims()[dim].targetStride()) != stride) {
            dim--;
        }
        return dim;
    }
}
