package dev.tilework.internal.gpu.sheet;

import dev.tilework.internal.move.Dim;
import dev.tilework.internal.move.Region;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;

/**
 * A region as nested loops, innermost first, with its offsets in bytes.
 *
 * @param inner the loops that write one run of the target, which is the region's part of a row
 * @param outer the loops from row to row
 */
public record Member(Region region, long source, long target, long entry, List<Dim> inner, List<Dim> outer) {
    static Member of(Region region) {
        long from = region.isFill() ? 0 : region.sourceBytes(1);
        long to = region.targetBytes(1);
        List<Dim> loops = new ArrayList<>();
        int depth = 0;
        long width = to;
        for (int dim = region.rank(); dim >= 0; dim--) {
            if (region.extent(dim) > 1) {
                Dim loop = new Dim(
                        region.extent(dim),
                        from * region.sourceStride(dim),
                        to * region.targetStride(dim),
                        region.entryStride(dim));
                if (depth == loops.size() && loop.target() == width) {
                    depth++;
                    width *= loop.extent();
                }
                loops.add(loop);
            }
        }
        return new Member(
                region,
                from * region.sourceOffset(),
                to * region.targetOffset(),
                region.firstEntry(),
                loops.subList(0, depth),
                loops.subList(depth, loops.size()));
    }

    static long count(List<Dim> loops) {
        long count = 1;
        for (Dim loop : loops) {
            count *= loop.extent();
        }
        return count;
    }

    static long unitsIn(List<Member> row) {
        long units = 0;
        for (Member member : row) {
            units += count(member.inner);
        }
        return units;
    }

    /** The bytes that it writes of a row. */
    long width() {
        return inner.isEmpty()
                ? region.targetBytes(1)
                : inner.getLast().extent() * inner.getLast().target();
    }

    /** The most bytes that it can move as one, up to the limit if it only copies or fills. */
    int unit(int[] phases, int limit) {
        return region.converts() ? (int) region.targetBytes(1) : region.alignment(phases, limit);
    }

    /** The same bytes, with a copy's or a fill's run counted in units. */
    Member inUnits(int unit) {
        if (region.converts() || unit == 1) {
            return this;
        }
        List<Dim> loops = new ArrayList<>(inner);
        Dim run = loops.removeFirst();
        if (run.extent() > unit) {
            loops.addFirst(run.every(unit));
        }
        return with(loops, outer);
    }

    /** The same loops, of which only so many are inner. */
    Member withDepth(int depth) {
        List<Dim> loops = new ArrayList<>(inner);
        loops.addAll(outer);
        return with(loops.subList(0, depth), loops.subList(depth, loops.size()));
    }

    /** The outer loops as the target alone sees them, with those merged that follow each other there: extents and strides in turn. */
    List<Long> rowsInTarget() {
        List<Long> rows = new ArrayList<>();
        for (Dim loop : outer) {
            int last = rows.size() - 2;
            if (last >= 0 && rows.get(last) * rows.getLast() == loop.target()) {
                rows.set(last, rows.get(last) * loop.extent());
            } else {
                rows.add(loop.extent());
                rows.add(loop.target());
            }
        }
        return rows;
    }

    /** The counts of rows at which an outer loop ends. */
    NavigableSet<Long> cuts() {
        TreeSet<Long> cuts = new TreeSet<>();
        long rows = 1;
        for (Dim loop : outer) {
            rows *= loop.extent();
            cuts.add(rows);
        }
        return cuts;
    }

    /** The same elements, with an outer loop that ends at each of these counts of rows. They include its own. */
    Member cutAt(NavigableSet<Long> cuts) {
        List<Dim> loops = new ArrayList<>();
        long rows = 1;
        for (Dim loop : outer) {
            long start = rows;
            for (long cut : cuts.subSet(start, false, start * loop.extent(), true)) {
                loops.add(loop.every(rows / start).withExtent(cut / rows));
                rows = cut;
            }
        }
        return with(inner, loops);
    }

    /** One index of an outer loop. */
    Member at(int dim, long index) {
        List<Dim> rest = new ArrayList<>(outer);
        return moved(rest.remove(dim), index).with(inner, rest);
    }

    Member moved(Dim loop, long index) {
        return new Member(
                region,
                source + index * loop.source(),
                target + index * loop.target(),
                entry + index * loop.entry(),
                inner,
                outer);
    }

    Member with(List<Dim> innerLoops, List<Dim> outerLoops) {
        return new Member(region, source, target, entry, innerLoops, outerLoops);
    }
}
