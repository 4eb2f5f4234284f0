package dev.tilework.internal.op;

import dev.tilework.internal.plan.Box;
import dev.tilework.internal.plan.BoxBuilder;
import java.util.List;

/** A stretch of one axis that is copied {@code repeats} times at regular distances. All counts are in elements. */
record Span(
        long sourceOffset,
        long targetOffset,
        long length,
        long sourceStride,
        long targetStride,
        long repeats,
        long sourceJump,
        long targetJump) {

    private static final int MAX_BOXES = 1 << 20;

    /** Adds a box for each way to take one span from every axis. */
    static void addBoxes(List<Box> boxes, String op, List<List<Span>> axes, int source, int target, int bits) {
        long count = 1;
        for (List<Span> spans : axes) {
            count = Math.min(count * spans.size(), MAX_BOXES + 1);
        }
        if (count > MAX_BOXES) {
            throw new IllegalArgumentException(op + ": the result has more than " + MAX_BOXES
                    + " separate regions, which is the limit; pad fewer axes in one call");
        }
        for (int choice = 0; choice < count; choice++) {
            BoxBuilder box = BoxBuilder.copying(source, target);
            int rest = choice;
            for (List<Span> spans : axes.reversed()) {
                Span span = spans.get(rest % spans.size());
                rest /= spans.size();
                box.offset(span.sourceOffset, span.targetOffset)
                        .dim(span.length, span.sourceStride, span.targetStride)
                        .dim(span.repeats, span.sourceJump, span.targetJump);
            }
            box.addTo(boxes, op, bits);
        }
    }
}
