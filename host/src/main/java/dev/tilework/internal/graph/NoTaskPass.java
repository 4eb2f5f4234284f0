package dev.tilework.internal.graph;

import dev.tilework.internal.layout.Layout;
import dev.tilework.internal.move.Dims;
import dev.tilework.internal.move.Region;
import dev.tilework.internal.move.Source;
import java.util.List;
import java.util.stream.Stream;

/**
 * The rules for placing a stored value. If a reader would only copy it somewhere, it is made there, and the reader has that much less
 * to do. Only where the bytes land decides, so this holds for nested joins and for FRACTAL_NZ alike.
 */
final class NoTaskPass {
    /** A producer that writes shorter runs than this loses more than the copy would cost. */
    static final long MIN_STRIDED_RUN_BYTES = 256;

    private NoTaskPass() {}

    /** If the region copies each element of the value once, their layout in a target that starts at {@code origin}. Otherwise null. */
    static Layout place(Value value, Region reader, long origin) {
        boolean whole = reader.isCopy() && reader.inElements(reader.size(), value.bits()) == value.size();
        Box box = whole ? Box.read(reader, value, value.bits()) : null;
        if (box == null || !box.isSolid()) {
            return null;
        }
        long[] strides = new long[box.start().length];
        Stream.of(box.dims()).forEach(dim -> strides[dim.axis()] = dim.stride());
        return new Layout(value.view().layout().shape(), strides, origin + box.offset());
    }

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

    /** The value's other readers with the strides of its place, or null if one has no such form. */
    static List<Region> readFrom(Layout place, Trace trace, Value value, List<Region> readers) {
        if (place.isDense() || readers.isEmpty()) {
            return readers;
        }
        Dims loops = new Dims();
        for (int axis = 0; axis < place.rank(); axis++) {
            loops.add(
                    place.shape()[axis],
                    place.strides()[axis],
                    value.view().layout().strides()[axis],
                    0);
        }
        Region gathering =
                loops.toRegion("run", new Source.Strided(value.number()), List.of(), value.number(), value.bits());
        Inlining inlining = new Inlining(trace, value, List.of(gathering));
        List<Region> moved = readers.stream()
                .flatMap(reader -> inlining.inline(reader).stream())
                .toList();
        return inlining.obstacle() == null ? moved : null;
    }
}
