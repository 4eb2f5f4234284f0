package dev.tilework.internal.op;

import dev.tilework.internal.layout.Layout;
import dev.tilework.internal.layout.Spec;
import dev.tilework.internal.move.MoveBuilder;
import dev.tilework.internal.move.View;
import dev.tilework.internal.number.Fill;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.TreeSet;

/** How one logical axis is stored: in blocks of {@code size} indices, or with a size of 1, plainly. */
record Blocked(long size, long blockStride, long innerStride) {
    static Blocked plain(long stride) {
        return new Blocked(1, stride, stride);
    }

    /** The logical axes of a source, in the units of a {@link Span}. */
    static List<Blocked> sourceAxes(View view) {
        return view.spec().c0() == 0 ? Collections.nCopies(view.spec().rank(), plain(1)) : axes(view);
    }

    /** The logical axes of a value, in elements. */
    static List<Blocked> axes(View view) {
        Spec spec = view.spec();
        long[] strides = view.layout().strides();
        int rank = spec.rank();
        List<Blocked> axes = new ArrayList<>();
        for (int i = 0; i < (spec.c0() == 0 ? rank : rank - 2); i++) {
            axes.add(plain(strides[i]));
        }
        if (spec.c0() != 0) {
            axes.add(plain(strides[rank - 1]));
            axes.add(new Blocked(spec.c0(), strides[rank - 2], strides[rank]));
        }
        return axes;
    }

    /** Adds the zeros under the last row and right of the last column of a FRACTAL_NZ value. */
    static void addPadding(MoveBuilder move, int target) {
        addPadding(move, target, move.operand(target).spec(), move.layout(target));
    }

    /** The same for a part of the target that starts on a block boundary. */
    static void addPadding(MoveBuilder move, int target, Spec spec, Layout stored) {
        if (stored.count() == 0) {
            return;
        }
        int rank = spec.rank();
        long height = spec.shape()[rank - 2];
        long spare = Math.floorMod(-spec.shape()[rank - 1], spec.c0());
        Layout below = stored.narrow(rank - 1, height, stored.shape()[rank - 1] - height);
        Layout beside = stored.narrow(rank - 1, 0, height)
                .narrow(rank - 2, stored.shape()[rank - 2] - 1, 1)
                .narrow(rank, spec.c0() - spare, spare);
        for (Layout zeros : List.of(below, beside)) {
            move.fill(Fill.ZERO, target)
                    .at(zeros.offset() - move.layout(target).offset())
                    .across(zeros.shape(), zeros.strides())
                    .add();
        }
    }

    private long position(long index) {
        return index / size * blockStride + index % size * innerStride;
    }

    /** The spans that copy indices [0, length) of this axis to {@code start} on in the target's. */
    List<Span> spansInto(Blocked target, long start, long length) {
        long period = Math.max(size, target.size) == 1 ? Math.max(length, 1) : Math.max(size, target.size);
        // Each period is cut wherever either side starts a block.
        TreeSet<Long> cuts = new TreeSet<>(List.of(period));
        for (long cut = size; size > 1 && cut < period; cut += size) {
            cuts.add(cut);
        }
        for (long cut = target.size - start % target.size; target.size > 1 && cut < period; cut += target.size) {
            cuts.add(cut);
        }
        List<Span> spans = new ArrayList<>();
        long from = 0;
        for (long to : cuts) {
            long repeats = Math.floorDiv(length - to, period) + 1;
            long rest = from + repeats * period;
            spans.add(span(target, start, from, to - from, repeats, period));
            spans.add(span(target, start, rest, length - rest, 1, period));
            from = to;
        }
        spans.removeIf(span -> span.length() <= 0 || span.repeats() == 0);
        return spans;
    }

    private Span span(Blocked target, long start, long from, long length, long repeats, long period) {
        return new Span(
                position(from),
                target.position(start + from),
                length,
                innerStride,
                target.innerStride,
                repeats,
                position(period),
                target.position(period));
    }
}
