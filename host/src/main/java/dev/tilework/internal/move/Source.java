package dev.tilework.internal.move;

import dev.tilework.internal.number.Fill;

/** Where the values of a region come from. Each device switches over these and over the steps, with no default. */
public sealed interface Source {
    /** The elements of an operand, at the region's strides. */
    record Strided(int operand) implements Source {}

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
