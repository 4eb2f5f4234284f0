package dev.tilework.internal.cpu.walk;

import java.lang.foreign.MemorySegment;

/** One task's place in a range of a walk's slabs. */
final class Cursor {
    private final Walk walk;
    private final Task task;
    private final Dim dim;
    private final double slabsPerPosition;
    private final MemorySegment target;
    private final long end;
    private long slab;
    private long from;
    private long to;
    private long entry;

    /** Slabs up to the end of the split dim, or of the range. */
    private long adjacent;

    Cursor(Walk walk, Task task, long first, long end) {
        this.walk = walk;
        this.task = task;
        this.end = end;
        dim = walk.nest.dim(walk.split);
        slabsPerPosition = 1.0 / dim.target();
        target = task.memory(walk.nest.region().target());
        slab = first;
        seek();
    }

    private void seek() {
        Nest nest = walk.nest;
        from = nest.sourceStart(task);
        to = nest.targetStart(task);
        entry = nest.region().firstEntry();
        long rest = slab;
        for (int i = walk.split; i >= 0; i--) {
            Dim outer = nest.dim(i);
            long above = i == 0 ? 0 : rest / outer.extent();
            long index = rest - above * outer.extent();
            from += index * outer.source();
            to += index * outer.target();
            entry += index * outer.entry();
            if (i == walk.split) {
                adjacent = Math.min(outer.extent() - index, end - slab);
            }
            rest = above;
        }
    }

    boolean hasMore() {
        return slab < end;
    }

    /** Writes the slabs that start before a position in the target's memory, give or take one. */
    void advanceTo(long position) {
        while (hasMore() && to < position) {
            advance((long) ((position - to - 1) * slabsPerPosition) + 1);
        }
    }

    void advance(long most) {
        long count = Math.min(most, adjacent);
        walk.tile(task, walk.source(task), from, target, to, entry, count);
        slab += count;
        adjacent -= count;
        from += count * dim.source();
        to += count * dim.target();
        entry += count * dim.entry();
        if (adjacent == 0 && hasMore()) {
            seek();
        }
    }
}
