package dev.tilework.internal.plan;

import dev.tilework.internal.number.ElementType;

/** A function of each element of operand 0, into operand 1. The box counts elements, since their sizes may differ. */
public record MapProblem(Kind kind, ElementType from, ElementType to, Box box, int[] phases) implements Problem {
    public enum Kind {
        NDTRI,
        CAST
    }

    public long sourceBytes(long elements) {
        return from.bytes(elements);
    }

    public long targetBytes(long elements) {
        return to.bytes(elements);
    }

    @Override
    public long outputBytes() {
        return targetBytes(box.size());
    }
}
