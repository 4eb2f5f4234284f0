package dev.tilework.internal.move;

import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * Cuts regions until those that lie side by side have the same rows. Only then can a planner write whole rows at once. One op's
 * regions are made that way, but the border of a padded concat runs along all of its parts.
 */
public final class RowAlignment {
    /** Regions with runs this long are fast one by one. */
    private static final int LONG_RUN_BYTES = 1024;

    /** Planners take a block this small as one row, however its regions lie. */
    private static final int ROW_BYTES = 1024;

    /** Another region takes as long to plan and to start as this many bytes take to move. */
    private static final int BYTES_PER_CUT = 4096;

    private static final int CUTS_PER_REGION = 8;

    private final List<Region> done = new ArrayList<>();
    private final int bits;
    private final long origin;
    private long cutsLeft;

    private RowAlignment(int bits, long origin, long cuts) {
        this.bits = bits;
        this.origin = origin;
        cutsLeft = cuts;
    }

    /** The regions must have one target, whose elements have so many bits. */
    public static List<Region> aligned(List<Region> regions, int bits) {
        long bytes = 0;
        long origin = 0;
        for (Region region : regions) {
            if (!region.isStrided() || bits < Byte.SIZE) {
                return regions;
            }
            bytes += region.targetBytes(region.size());
            origin = Math.min(origin, region.inElements(region.targetOffset(), bits));
        }
        if (bytes < BYTES_PER_CUT) {
            return regions;
        }
        RowAlignment rows = new RowAlignment(
                bits, origin, Math.min(bytes / BYTES_PER_CUT, (long) CUTS_PER_REGION * regions.size()));
        rows.add(regions, Long.MAX_VALUE);
        return rows.done;
    }

    /** The regions are alike in all target strides from {@code block} up. */
    private void add(List<Region> regions, long block) {
        long stride = 0;
        long shortestRun = Long.MAX_VALUE;
        for (Region region : regions) {
            long run = region.inElements(region.run(), bits);
            for (int dim = region.rank() - 1; dim >= 0; dim--) {
                long own = region.inElements(region.targetStride(dim), bits);
                stride = own < block ? Math.max(stride, own) : stride;
                run *= own == run ? region.extent(dim) : 1;
            }
            shortestRun = Math.min(shortestRun, run);
        }
        boolean interleave = regions.size() > 1
                && stride > 1
                && block > Byte.SIZE * ROW_BYTES / bits
                && shortestRun < Byte.SIZE * LONG_RUN_BYTES / bits;
        NavigableMap<Long, List<Region>> bands = interleave ? cut(regions, block, stride) : null;
        if (bands == null) {
            done.addAll(regions);
            return;
        }
        for (List<Region> band : bands.values()) {
            add(band, stride);
        }
    }

    /** The parts by their first index at this stride, or null if they would be too many. */
    private NavigableMap<Long, List<Region>> cut(List<Region> regions, long block, long stride) {
        NavigableMap<Long, List<Region>> bands = new TreeMap<>();
        long[] ends = new long[regions.size()];
        for (int i = 0; i < ends.length; i++) {
            long first = firstIndex(regions.get(i), block, stride);
            ends[i] = first
                    + withDimFirst(regions.get(i), block, stride).getFirst().extent();
            bands.computeIfAbsent(first, _ -> new ArrayList<>());
            bands.computeIfAbsent(ends[i], _ -> new ArrayList<>());
        }
        for (int i = 0; i < ends.length; i++) {
            Region region = regions.get(i);
            long first = firstIndex(region, block, stride);
            for (long from = first, to; from < ends[i]; from = to) {
                to = bands.higherKey(from);
                if (from > first && --cutsLeft < 0) {
                    return null;
                }
                boolean whole = to - from == ends[i] - first;
                bands.get(from)
                        .add(
                                whole
                                        ? region
                                        : part(region, withDimFirst(region, block, stride), from - first, to - from));
            }
        }
        return bands;
    }

    private long firstIndex(Region region, long block, long stride) {
        return (region.inElements(region.targetOffset(), bits) - origin) % block / stride;
    }

    /** The region's dims, after one that takes this stride within a block. That may be part of a merged dim, or have one index. */
    private List<Dim> withDimFirst(Region region, long block, long stride) {
        List<Dim> dims = region.dims(bits);
        for (int i = 0; i < dims.size(); i++) {
            Dim dim = dims.get(i);
            long inner = stride / dim.target();
            if (stride % dim.target() == 0 && dim.extent() > inner && dim.extent() % inner == 0) {
                long count = dim.extent() / inner;
                long inBlock = block % stride == 0 && count % (block / stride) == 0 ? block / stride : count;
                dims.set(i, dim.withExtent(inner));
                dims.add(dim.every(inner * inBlock));
                dims.addFirst(dim.every(inner).withExtent(inBlock));
                return dims;
            }
        }
        dims.addFirst(Dim.ONE);
        return dims;
    }

    private Region part(Region region, List<Dim> dims, long from, long length) {
        Dims loops = new Dims().from(region, bits);
        loops.sourceOffset += from * dims.getFirst().source();
        loops.targetOffset += from * dims.getFirst().target();
        loops.firstEntry += from * dims.getFirst().entry();
        loops.add(dims.getFirst().withExtent(length));
        dims.subList(1, dims.size()).forEach(loops::add);
        return loops.toRegion("run", region.source(), region.steps(), region.target(), bits);
    }
}
