package dev.tilework.internal.move;

import dev.tilework.internal.image.Picture;
import dev.tilework.internal.image.Taps;
import dev.tilework.internal.number.ElementType;
import dev.tilework.internal.number.Fill;
import java.util.Arrays;
import java.util.function.IntConsumer;
import java.util.function.IntUnaryOperator;

/** Where the values of a region come from. Each device switches over these and over the steps, with no default. */
public sealed interface Source {
    /** The same source in a move whose operands have other numbers. The function sees each operand that is read, in order. */
    default Source renumbered(IntUnaryOperator number) {
        return switch (this) {
            case Strided strided -> new Strided(number.applyAsInt(strided.operand));
            case Filled _ -> this;
            case Resampled pixels -> {
                int[] planes = new int[pixels.picture.planes().size()];
                Arrays.setAll(planes, plane -> number.applyAsInt(pixels.operandOf(plane)));
                yield new Resampled(
                        planes[0], planes[Math.min(1, planes.length - 1)], pixels.picture, pixels.down, pixels.across);
            }
            case Indexed indexed ->
                new Indexed(
                        number.applyAsInt(indexed.operand),
                        indexed.type,
                        indexed.lookup,
                        indexed.indices.renumbered(number),
                        indexed.positions.renumbered(number),
                        indexed.gap,
                        indexed.gapAfter);
        };
    }

    default void forEachOperand(IntConsumer action) {
        Source _ = renumbered(operand -> {
            action.accept(operand);
            return operand;
        });
    }

    /** The elements of an operand, at the region's strides. */
    record Strided(int operand) implements Source {
        @Override
        public boolean equals(Object other) {
            return other instanceof Strided strided && operand == strided.operand;
        }

        @Override
        public int hashCode() {
            return operand;
        }
    }

    /**
     * Pixels of a picture. The region has a run of 1, and its last three dims are the channels that one 32-bit word of the source
     * holds, the outputs of {@code down} and the outputs of {@code across}. Its source offset and strides place an element
     * within its pixel, as a {@link Sampling} view's layout does. Its target strides may be negative.
     *
     * @param operand the image, or its Y plane
     * @param chroma the operand of the U plane; the V plane is the next operand
     */
    record Resampled(int operand, int chroma, Picture picture, Taps down, Taps across) implements Source {
        public int operandOf(int plane) {
            return plane == 0 ? operand : chroma + plane - 1;
        }
    }

    /**
     * Elements that indices choose, or that a bitmap may leave out, as an {@link Indexing} describes them. The region has a run of 1.
     *
     * @param operand the table, which a lookup with a constant does not read
     * @param type the type of the table's elements
     * @param lookup null if there are no indices
     * @param gap the value of a missing element, or null if none can be missing
     * @param gapAfter how many of the region's steps come before the gap's value is put in
     */
    record Indexed(
            int operand, ElementType type, Lookup lookup, Track indices, Track positions, Filled gap, int gapAfter)
            implements Source {
        /** Where each element of the region lies in another operand, with a stride for each dim. */
        public record Track(int operand, long offset, long[] strides) {
            Track renumbered(IntUnaryOperator number) {
                return new Track(number.applyAsInt(operand), offset, strides);
            }
        }

        public boolean hasBitmap() {
            return Indexing.hasBitmap(lookup, gap != null);
        }
    }

    /**
     * One constant, in the target's type. It takes no steps.
     *
     * @param period the bytes after which it repeats, whatever value a run brings
     */
    record Filled(Argument<Fill> value, int period) implements Source {
        public Filled(Fill value) {
            this(new Argument.Fixed<>(value), value.period());
        }

        public Fill in(RunArguments arguments) {
            return value.in(arguments.fills());
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof Filled filled && value.equals(filled.value);
        }

        @Override
        public int hashCode() {
            return value.hashCode();
        }
    }
}
