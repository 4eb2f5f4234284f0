package dev.tilework.graph;

import dev.tilework.internal.layout.Layout;
import dev.tilework.internal.move.View;

/** Where a value lies: in one of a run's tensors, or in a block of the workspace. */
record Location(int block, View view) {
    Layout layout() {
        return view.layout();
    }
}
