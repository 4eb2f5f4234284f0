package dev.tilework.graph;

import dev.tilework.internal.layout.Layout;
import dev.tilework.internal.move.View;

/** Where a value lies. */
record Location(Block block, View view) {
    Layout layout() {
        return view.layout();
    }
}
