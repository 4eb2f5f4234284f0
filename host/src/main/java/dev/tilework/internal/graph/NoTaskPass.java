package dev.tilework.internal.graph;

import dev.tilework.internal.layout.Layout;
import dev.tilework.internal.move.Inlining;
import dev.tilework.internal.move.Region;
import java.util.ArrayList;
import java.util.List;

/**
 * The rules for placing a stored value. If a reader would only copy it somewhere, it is made there, and the reader has that much less
 * to do. Only where the bytes land decides, so this holds for nested joins and for FRACTAL_NZ alike.
 */
final class NoTaskPass {
    /** A producer that writes shorter runs than this loses more than the copy would cost. */
    static final long MIN_STRIDED_RUN_BYTES = 256;

    private NoTaskPass() {}

    /** Why the value is better not made in that place, or null. */
    static Reason obstacle(Value value, Layout place, boolean isOutput, boolean mustBeDense) {
        boolean halves = value.bits() < Byte.SIZE;
        if (place.isDense()) {
            return halves && place.offset() % 2 != 0 ? Reason.SPLIT_BYTE : null;
        }
        if (mustBeDense || (halves && !isOutput)) {
            return Reason.NOT_DENSE;
        }
        return isOutput || place.run() * value.bits() / Byte.SIZE >= MIN_STRIDED_RUN_BYTES ? null : Reason.SHORT_RUNS;
    }

    /** The value's readers with the strides of its place, or null if one has no such form. */
    static List<Region> readFrom(Layout place, Trace trace, Value value, List<Region> readers) {
        if (place.isDense() || readers.size() == 1) {
            return readers;
        }
        Inlining inlining = Inlining.of(value.view(), value.number(), place);
        List<Region> moved = new ArrayList<>();
        readers.forEach(reader -> moved.addAll(inlining.inline(reader, trace.bits(reader))));
        return inlining.obstacle() == null ? moved : null;
    }
}
