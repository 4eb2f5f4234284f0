package dev.tilework.internal.move;

import dev.tilework.internal.number.Fill;

/** Where the values of a region come from. Each device switches over these and over the steps, with no default. */
public sealed interface Source {
    /** The elements of an operand, at the region's strides. */
    record Strided(int operand) implements Source {}

    /** One constant, in the target's type. It takes no steps. */
    record Filled(Fill fill) implements Source {}
}
