package dev.tilework.internal.runtime;

import dev.tilework.internal.layout.Layout;
import dev.tilework.internal.layout.Spec;
import dev.tilework.internal.move.View;

/**
 * The form in which a view is sent to another device. If its steps do not narrow the type, it sends its stored elements in memory
 * order, and leaves its flips, permutations and steps to the op that reads it there. If such a view is resized, it sends its pixels
 * in row-major order instead. Any other view sends its final values.
 *
 * @param axes the view's axes in the order of their memory, or null if it sends them in row-major order
 */
record TransferForm(View view, View stored, int[] axes) {
    static boolean travelsAsStored(View view) {
        Layout layout = view.layout();
        int bits = view.storedType().bits();
        return !view.steps().isEmpty()
                && view.indexing() == null
                && bits <= view.spec().type().bits()
                && layout.count() > 0
                && (bits >= 8 || (layout.isDense() && (layout.offset() | layout.count()) % 2 == 0));
    }

    static TransferForm of(View view) {
        if (!travelsAsStored(view)) {
            return new TransferForm(view, view, null);
        }
        if (view.isSampled()) {
            return new TransferForm(view, view.pixels(), null);
        }
        Layout layout = view.layout();
        int[] axes = layout.axesInMemoryOrder();
        long[] shape = new long[axes.length];
        long[] strides = new long[axes.length];
        for (int i = 0; i < axes.length; i++) {
            shape[i] = layout.shape()[axes[i]];
            strides[i] = Math.abs(layout.strides()[axes[i]]);
        }
        return new TransferForm(
                view,
                new View(new Spec(view.storedType(), shape, 0), new Layout(shape, strides, layout.lowest())),
                axes);
    }

    /** The view on the receiving device, where the elements that were sent lie densely from byte {@code offset} on. */
    View arrived(long offset) {
        Spec spec = stored.spec();
        Layout dense = Layout.dense(
                spec.storedShape(), Byte.SIZE * offset / spec.type().bits());
        if (axes == null) {
            return travelsAsStored(view) ? view.over(dense) : new View(spec, dense);
        }
        long[] strides = new long[view.layout().rank()];
        long first = dense.offset();
        for (int i = 0; i < axes.length; i++) {
            boolean backward = view.layout().strides()[axes[i]] < 0;
            strides[axes[i]] = backward ? -dense.strides()[i] : dense.strides()[i];
            first += backward ? dense.strides()[i] * (spec.shape()[i] - 1) : 0;
        }
        return view.over(new Layout(view.layout().shape(), strides, first));
    }
}
