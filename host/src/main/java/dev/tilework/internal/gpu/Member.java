package dev.tilework.internal.gpu;

import dev.tilework.internal.move.Region;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.SortedSet;

/**
 * A region as a sheet sees it: nested loops around one element, outermost first, with every stride in bytes.
 *
 * @param unit the bytes that a strand copies at a time, or 0 if it converts
 */
record Member(Region region, List<Loop> loops, int fromBytes, int toBytes, int unit) {
    record Loop(long extent, long source, long target, long entry) {
        /** Whether an outer loop goes on where this one ends. */
        boolean continuesIn(Loop outer) {
            return outer.source == extent * source && outer.target == extent * target && outer.entry == extent * entry;
        }
    }

    static Member of(Region region, int[] phases) {
        boolean converts = region.converts();
        int unit = converts ? 0 : region.alignment(phases, Integer.BYTES);
        int to = converts
                ? region.targetBits() / Byte.SIZE
                : region.isFill() ? Math.max(unit, region.fill().period()) : unit;
        int from = converts ? region.sourceBits() / Byte.SIZE : region.isFill() ? 0 : unit;
        List<Loop> loops = new ArrayList<>();
        for (int dim = 0; dim < region.rank(); dim++) {
            loops.add(new Loop(
                    region.extent(dim),
                    from == 0 ? 0 : region.sourceBytes(region.sourceStride(dim)),
                    region.targetBytes(region.targetStride(dim)),
                    region.entryStride(dim)));
        }
        loops.add(new Loop(region.targetBytes(region.run()) / to, from, to, 0));
        loops.removeIf(loop -> loop.extent == 1);
        return new Member(region, loops, from, to, unit);
    }

    long sourceOffset() {
        return region.sourceBytes(region.sourceOffset());
    }

    long targetOffset() {
        return region.targetBytes(region.targetOffset());
    }

    /** The same elements, with a loop cut in two wherever one of these target strides falls inside it; empty if one does not divide it. */
    Optional<Member> cutAt(SortedSet<Long> strides) {
        List<Loop> cut = new ArrayList<>();
        for (Loop whole : loops) {
            Loop rest = whole;
            for (long stride : strides.subSet(whole.target + 1, whole.target * whole.extent)
                    .reversed()) {
                long inner = stride / rest.target;
                if (stride % rest.target != 0 || rest.extent % inner != 0) {
                    return Optional.empty();
                }
                cut.add(new Loop(rest.extent / inner, inner * rest.source, stride, inner * rest.entry));
                rest = new Loop(inner, rest.source, rest.target, rest.entry);
            }
            cut.add(rest);
        }
        return Optional.of(new Member(region, cut, fromBytes, toBytes, unit));
    }
}
