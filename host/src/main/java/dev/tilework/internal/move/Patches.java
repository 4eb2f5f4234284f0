package dev.tilework.internal.move;

import java.util.List;

/** The patches of one result. Those of a join lie in order along an axis, so a demand finds its own without looking at all. */
public final class Patches {
    private static final int FEW = 16;

    private final List<Patch> all;

    /** The axis along which the patches are in order, or -1. */
    private final int axis;

    public Patches(List<Patch> all, int rank) {
        this.all = all;
        int ordered = all.size() <= FEW ? -1 : rank - 1;
        while (ordered >= 0 && !isOrderedOn(ordered)) {
            ordered--;
        }
        axis = ordered;
    }

    private boolean isOrderedOn(int along) {
        for (int i = 1; i < all.size(); i++) {
            if (all.get(i).first(along) < all.get(i - 1).first(along)
                    || all.get(i).last(along) < all.get(i - 1).last(along)) {
                return false;
            }
        }
        return all.getFirst().last(along) < all.getLast().first(along);
    }

    /** All that the demand may touch, and perhaps more. */
    public List<Patch> near(Demand demand) {
        if (axis < 0) {
            return all;
        }
        int from = 0;
        for (int end = all.size(); from < end; ) {
            int middle = (from + end) >>> 1;
            if (all.get(middle).last(axis) < demand.start()[axis]) {
                from = middle + 1;
            } else {
                end = middle;
            }
        }
        long last = demand.last(axis);
        int to = from;
        while (to < all.size() && all.get(to).first(axis) <= last) {
            to++;
        }
        return all.subList(from, to);
    }
}
