package dev.tilework.internal.op;

import dev.tilework.internal.move.MoveBuilder;
import java.util.List;

/**
 * A stretch of one axis that is copied {@code repeats} times at regular distances. The target's side counts elements. The
 * source's side counts indices of that axis or, in FRACTAL_NZ, elements.
 */
record Span(
        long sourceOffset,
        long targetOffset,
        long length,
        long sourceStride,
        long targetStride,
        long repeats,
        long sourceJump,
        long targetJump) {

    private static final int MAX_REGIONS = 1 << 20;

    /** Adds a region for each way to take one span from every axis. */
    static void addRegions(MoveBuilder move, List<List<Span>> axes, int source, int target) {
        long count = 1;
        for (List<Span> spans : axes) {
            count = Math.min(count * spans.size(), MAX_REGIONS + 1);
        }
        if (count > MAX_REGIONS) {
            throw new IllegalArgumentException(move.op() + ": the result has more than " + MAX_REGIONS
                    + " separate regions, which is the limit; pad fewer axes in one call");
        }
        boolean blocked = move.operand(source).spec().c0() != 0;
        for (int choice = 0; choice < count; choice++) {
            move.copy(source, target);
            int rest = choice;
            for (int axis = axes.size() - 1; axis >= 0; axis--) {
                Span span = axes.get(axis).get(rest % axes.get(axis).size());
                rest /= axes.get(axis).size();
                // The last stored axis of FRACTAL_NZ has a stride of 1, so its indices are elements.
                int along = blocked ? move.layout(source).rank() - 1 : axis;
                move.skip(along, span.sourceOffset)
                        .at(span.targetOffset)
                        .along(along, span.sourceStride, span.length, span.targetStride)
                        .along(along, span.sourceJump, span.repeats, span.targetJump);
            }
            move.add();
        }
    }
}
