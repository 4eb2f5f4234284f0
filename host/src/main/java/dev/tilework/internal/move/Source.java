package dev.tilework.internal.move;

import dev.tilework.internal.image.Picture;
import dev.tilework.internal.image.Taps;
import dev.tilework.internal.number.Fill;

/** Where the values of a region come from. Each device switches over these and over the steps, with no default. */
public sealed interface Source {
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
     * @param chroma the operand of the U plane, which V follows
     */
    record Resampled(int operand, int chroma, Picture picture, Taps down, Taps across) implements Source {
        public int operandOf(int plane) {
            return plane == 0 ? operand : chroma + plane - 1;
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
