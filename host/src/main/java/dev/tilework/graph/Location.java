package dev.tilework.graph;

import dev.tilework.internal.layout.Layout;

/** Where a value lies: in one of a run's tensors or in a region of the workspace, counted from its first element. */
record Location(int region, Layout layout) {
    long byteOffset(Node node) {
        return node.spec.type().bytes(layout.offset());
    }
}
