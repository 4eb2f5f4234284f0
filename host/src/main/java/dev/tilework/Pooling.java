package dev.tilework;

import dev.tilework.internal.move.Reduce;

/** How {@link Ops#pool} makes one vector of an item's positions. Only those whose mask is nonzero count. */
public enum Pooling {
    /** Their mean. The dtype must be a float. */
    MEAN(Reduce.Kind.MEAN),
    /** The greatest in each column. A NaN wins. */
    MAX(Reduce.Kind.MAX),
    /** The first of them, such as a text's [CLS]. */
    FIRST(Reduce.Kind.FIRST),
    /** The last of them, as decoder models use. */
    LAST(Reduce.Kind.LAST);

    final Reduce.Kind kind;

    Pooling(Reduce.Kind kind) {
        this.kind = kind;
    }
}
