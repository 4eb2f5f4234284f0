package dev.tilework.internal.op;

import java.util.ArrayList;
import java.util.List;

/** One axis of a pad that repeats its input, as a few spans however long the pad is. */
record RepeatedAxis(long skipped, long kept, long targetStride) {
    List<Span> spans(PadAmounts.Border border, long before, long extent) {
        List<Span> spans = new ArrayList<>();
        if (extent == 0) {
            return spans;
        }
        if (kept == 1) {
            add(spans, 0, 0, 0, extent, 1, 0);
        } else if (border == PadAmounts.Border.EDGE) {
            add(spans, 0, 0, 0, before, 1, 0);
            add(spans, 0, 1, before, kept, 1, 0);
            add(spans, kept - 1, 0, before + kept, extent - before - kept, 1, 0);
        } else if (border == PadAmounts.Border.WRAP) {
            addPeriodic(spans, 0, 1, before, kept, kept, extent);
        } else {
            // The way back leaves out both ends in a reflection, and repeats them in a symmetric pad.
            long omitted = border == PadAmounts.Border.REFLECT ? 1 : 0;
            long period = 2 * (kept - omitted);
            addPeriodic(spans, 0, 1, before, kept, period, extent);
            addPeriodic(spans, kept - 1 - omitted, -1, before + kept, period - kept, period, extent);
        }
        return spans;
    }

    /** A stretch that starts at {@code anchor} and at every period from there, clipped to the axis. */
    private void addPeriodic(
            List<Span> spans, long from, int step, long anchor, long length, long period, long extent) {
        long first = anchor % period;
        long cut = period - first;
        add(spans, from + step * cut, step, 0, Math.min(length - cut, extent), 1, 0);
        long whole = Math.max(Math.floorDiv(extent - first - length, period) + 1, 0);
        add(spans, from, step, first, length, whole, period);
        long last = first + whole * period;
        add(spans, from, step, last, Math.min(extent - last, length), 1, 0);
    }

    private void add(List<Span> spans, long from, int step, long to, long length, long repeats, long period) {
        if (length > 0 && repeats > 0) {
            spans.add(new Span(
                    skipped + from, to * targetStride, length, step, targetStride, repeats, 0, period * targetStride));
        }
    }
}
