package dev.tilework.internal.graph;

import dev.tilework.internal.backend.Buffer;
import dev.tilework.internal.move.View;

/**
 * The memory of a traced tensor, which does not exist yet: one of a run's tensors, or the dense result of an op.
 *
 * @param number regions name it by this, as they name an operand. The run's inputs come first
 * @param view how it lies
 * @param call the call that makes it, or null for a run's tensor
 */
record Value(int number, View view, Call call) implements Buffer {
    /** Of an element in memory. */
    int bits() {
        return view.storedType().bits();
    }

    /** Stored elements. */
    long size() {
        return view.layout().count();
    }

    @Override
    public long address() {
        return 0;
    }

    @Override
    public long bytes() {
        return view.spec().bytes();
    }

    @Override
    public boolean overlaps(Buffer other) {
        return equals(other);
    }
}
