package dev.tilework.internal.gpu.sheet;

import dev.tilework.internal.move.Dim;
import dev.tilework.internal.move.Region;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;

/**
 * One region of a sheet. Its dims are innermost first, and its offsets and strides count bytes.
 *
 * @param inner the dims that write one run of the target, which is the region's part of a row
 * @param outer the dims from row to row
 */
public record Member(Region region, long source, long target, long entry, List<Dim> inner, List<Dim> outer) {
    static Member of(Region region) {
        long from = region.isFill() ? 0 : region.sourceBytes(1);
        long to = region.targetBytes(1);
        List<Dim> dims = new ArrayList<>();
        int depth = 0;
        long width = to;
        for (int dim = region.rank(); dim >= 0; dim--) {
            if (region.extent(dim) > 1) {
                Dim own = new Dim(
                        region.extent(dim),
                        from * region.sourceStride(dim),
                        to * region.targetStride(dim),
                        region.entryStride(dim));
                if (depth == dims.size() && own.target() == width) {
                    depth++;
                    width *= own.extent();
                }
                dims.add(own);
            }
        }
        return new Member(
                region,
                from * region.sourceOffset(),
                to * region.targetOffset(),
                region.firstEntry(),
                dims.subList(0, depth),
                dims.subList(depth, dims.size()));
    }

    static long count(List<Dim> dims) {
        long count = 1;
        for (Dim own : dims) {
            count *= own.extent();
        }
        return count;
    }

    static long elementsIn(List<Member> row) {
        long elements = 0;
        for (Member member : row) {
            elements += count(member.inner);
        }
        return elements;
    }

    /** The bytes that it writes of a row. */
    long width() {
        return inner.isEmpty()
                ? region.targetBytes(1)
                : inner.getLast().extent() * inner.getLast().target();
    }

    /** Its element size. A copy or a fill takes the widest that its addresses allow, up to the limit. */
    int elementBytes(int[] phases, int limit) {
        return region.converts() ? (int) region.targetBytes(1) : region.alignment(phases, limit);
    }

    /** The same bytes, with the run of a copy or a fill counted in elements of this size. */
    Member inElements(int elementBytes) {
        if (region.converts() || elementBytes == 1) {
            return this;
        }
        List<Dim> dims = new ArrayList<>(inner);
        Dim run = dims.removeFirst();
        if (run.extent() > elementBytes) {
            dims.addFirst(run.every(elementBytes));
        }
        return with(dims, outer);
    }

    /** The same dims, of which only the first {@code depth} are inner. */
    Member withDepth(int depth) {
        List<Dim> dims = new ArrayList<>(inner);
        dims.addAll(outer);
        return with(dims.subList(0, depth), dims.subList(depth, dims.size()));
    }

    /**
     * Where its rows lie in the target, as pairs of an extent and a stride. Dims that are contiguous there are merged,
     * so neighbours give equal lists.
     */
    List<Long> rowsInTarget() {
        List<Long> rows = new ArrayList<>();
        for (Dim own : outer) {
            int last = rows.size() - 2;
            if (last >= 0 && rows.get(last) * rows.getLast() == own.target()) {
                rows.set(last, rows.get(last) * own.extent());
            } else {
                rows.add(own.extent());
                rows.add(own.target());
            }
        }
        return rows;
    }

    /** The counts of rows at which an outer dim ends. */
    NavigableSet<Long> cuts() {
        TreeSet<Long> cuts = new TreeSet<>();
        long rows = 1;
        for (Dim own : outer) {
            rows *= own.extent();
            cuts.add(rows);
        }
        return cuts;
    }

    /**
     * The same elements, with the outer dims split so that one ends at each of these counts of rows. They must include
     * its own {@link #cuts}.
     */
    Member cutAt(NavigableSet<Long> cuts) {
        List<Dim> dims = new ArrayList<>();
        long rows = 1;
        for (Dim own : outer) {
            long start = rows;
            for (long cut : cuts.subSet(start, false, start * own.extent(), true)) {
                dims.add(own.every(rows / start).withExtent(cut / rows));
                rows = cut;
            }
        }
        return with(inner, dims);
    }

    /** The part at one index of an outer dim. */
    Member at(int dim, long index) {
        List<Dim> rest = new ArrayList<>(outer);
        return moved(rest.remove(dim), index).with(inner, rest);
    }

    Member moved(Dim own, long index) {
        return new Member(
                region,
                source + index * own.source(),
                target + index * own.target(),
                entry + index * own.entry(),
                inner,
                outer);
    }

    Member with(List<Dim> innerDims, List<Dim> outerDims) {
        return new Member(region, source, target, entry, innerDims, outerDims);
    }
}
