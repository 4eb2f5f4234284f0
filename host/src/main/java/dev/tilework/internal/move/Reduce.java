package dev.tilework.internal.move;

import static java.lang.Math.ceilDiv;

import dev.tilework.internal.layout.Shapes;
import dev.tilework.internal.number.ElementType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;

/**
 * Work on each line of operand 0 along one axis. The last operand is the result, and a mask, if any, is operand 1.
 * {@link Offsets#index} is the offset in the mask. Every dim has at least one index, but the axis may have none.
 *
 * <p>Both devices sum in float64 and in one order: each of {@link #parts} sums its positions one by one, and then neighbouring parts are
 * added in pairs until one is left.
 *
 * @param stored the type of operand 0 in memory
 * @param reading the steps from that to {@code working}, which is a float of 32 or 64 bits, an integer of those widths, or bool
 * @param writing the steps from {@code working} to the result's type; none for positions, which are int64
 * @param lines the dims that count the lines, outermost first
 * @param mask null if there is none. Its elements are nonzero where a position counts
 */
public record Reduce(
        Kind kind,
        ElementType stored,
        List<Step> reading,
        ElementType working,
        List<Step> writing,
        long firstEntry,
        IndexedDim axis,
        List<IndexedDim> lines,
        ElementType mask,
        int parts)
        implements Work {

    /**
     * A part of a mean goes through blocks of this many positions, each in the order of {@link #woven}. A CPU loop that
     * adds four rows then reads four streams that lie far enough apart for the prefetcher. A part is about a block
     * long, and not {@link #PART_LENGTH}, since the CPU has a set-up cost for each part.
     */
    public static final int MEAN_BLOCK = 32;

    /** A part of a sum has at least about this many positions. */
    private static final int PART_LENGTH = 16;

    /** With more parts, a block would have too few adjacent lines to read whole sectors. */
    private static final int MAX_PARTS_ACROSS = 32;

    private static final int MAX_PARTS_ALONG = 256;

    /** If the mask excludes every position of a line, its result is zero. */
    public enum Kind {
        /** The average. Each part sums a stretch of adjacent positions, a {@link #MEAN_BLOCK} at a time. */
        MEAN,
        /** The greatest element. The first wins a tie, and the first NaN wins over any number. */
        MAX,
        ARGMAX,
        FIRST,
        LAST,
        /** Divides each element by its line's L2 norm. Position {@code i} belongs to part {@code i % parts}. */
        NORMALIZE,
        /** Each nonzero element gets the count of those before it, and the others get 0. */
        NUMBER;

        /** Whether the result has an element for each position, and not one for each line. */
        public boolean keepsAxis() {
            return this == NORMALIZE || this == NUMBER;
        }

        public boolean givesPositions() {
            return this == ARGMAX || this == NUMBER;
        }
    }

    /** The views are those of the operands. A mask has the first dims of operand 0, up to the axis. */
    public static Reduce of(Kind kind, int axis, View[] operands, RunArguments arguments) {
        View input = operands[0];
        View mask = operands.length > 2 ? operands[1] : null;
        long[] shape = input.spec().shape();
        long[] to = operands[operands.length - 1].layout().strides();
        long[] targets = kind.keepsAxis() ? to : Shapes.inserted(to, axis, 0);
        long[] masks = mask == null
                ? new long[shape.length]
                : Arrays.copyOf(mask.layout().strides(), shape.length);
        IntFunction<IndexedDim> dimOf = dim -> new IndexedDim(
                shape[dim],
                new Offsets(input.layout().strides()[dim], targets[dim], input.entryStride(dim), masks[dim], 0));
        List<IndexedDim> lines = new ArrayList<>();
        for (int dim = 0; dim < shape.length; dim++) {
            if (dim != axis && shape[dim] != 1) {
                lines.add(dimOf.apply(dim));
            }
        }
        ElementType type = input.spec().type();
        ElementType working = kind == Kind.NUMBER ? ElementType.BOOL : workingType(type);
        long most = kind == Kind.NORMALIZE && axis == shape.length - 1 ? MAX_PARTS_ALONG : MAX_PARTS_ACROSS;
        return new Reduce(
                kind,
                input.storedType(),
                Step.chained(arguments.inSlots(input.steps()), cast(type, working)),
                working,
                kind.givesPositions() ? List.of() : cast(working, type),
                input.firstEntry(),
                dimOf.apply(axis),
                Dims.merged(lines),
                mask == null ? null : mask.spec().type(),
                (int) Long.highestOneBit(Math.clamp(
                        2 * ceilDiv(shape[axis], kind == Kind.MEAN ? MEAN_BLOCK : PART_LENGTH) - 1, 1, most)));
    }

    private static ElementType workingType(ElementType type) {
        if (type.bits() == Long.SIZE) {
            return type;
        }
        return type.isExactInFloat()
                ? ElementType.FLOAT32
                : type.isExactInInt() ? ElementType.INT32 : ElementType.INT64;
    }

    private static List<Step> cast(ElementType from, ElementType to) {
        return from.equals(to) ? List.of() : List.of(new Step.Cast(from, to));
    }

    /** Which of a block's positions a mean adds at this turn: 0, 8, 16, 24, 1, 9, and so on. */
    public static int woven(int turn) {
        return (turn & 3) * (MEAN_BLOCK / 4) + (turn >> 2);
    }

    public int target() {
        return mask == null ? 1 : 2;
    }

    public ElementType resultType() {
        return kind.givesPositions()
                ? ElementType.INT64
                : writing.isEmpty() ? working : writing.getLast().to();
    }

    /** How many positions a part has, where parts are stretches of adjacent positions. The last parts may have fewer, or none. */
    public long partLength() {
        return ceilDiv(axis.extent(), parts);
    }

    public Offsets start() {
        return new Offsets(0, 0, firstEntry, 0, 0);
    }
}
