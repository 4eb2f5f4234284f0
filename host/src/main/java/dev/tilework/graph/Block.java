package dev.tilework.graph;

import dev.tilework.internal.runtime.Handle;

/** A piece of memory that a schedule uses: one of the run's tensors, a table of constants, or a part of the workspace. */
final class Block {
    /** Among the run's inputs and then its outputs, or -1. */
    final int tensor;

    /** Null unless this is a table. */
    final Handle table;

    /** The launch that writes it last, of those planned so far. */
    int lastWriter = -1;

    /** What it needs of the workspace. */
    private final long bytes;

    /** In the workspace, or -1 while it has no place there. */
    private long offset = -1;

    private int lastUser;

    private Block(int tensor, Handle table, long bytes) {
        this.tensor = tensor;
        this.table = table;
        this.bytes = bytes;
    }

    static Block ofTensor(int index) {
        return new Block(index, null, 0);
    }

    static Block ofTable(Handle table) {
        return new Block(-1, table, 0);
    }

    static Block inWorkspace(long bytes) {
        return new Block(-1, null, bytes);
    }

    void usedBy(int launch) {
        lastUser = Math.max(lastUser, launch);
    }

    /** The first call takes the place. A block that lies elsewhere starts at 0. */
    long offsetIn(Workspace workspace) {
        if (offset < 0) {
            offset = workspace.take(bytes);
        }
        return offset;
    }

    void releaseAfter(int launch, Workspace workspace) {
        if (launch == lastUser && offset >= 0) {
            workspace.give(offset, bytes);
            offset = -1;
        }
    }
}
