package dev.tilework.internal.plan;

/**
 * An op folded to bytes, extents and strides. Operands are numbered, inputs first, and offsets count from an operand's
 * first element. A <em>phase</em> is that element's address modulo 16, which is all that planning knows of addresses.
 */
public sealed interface Problem permits ConcatProblem, CopyProblem, PadProblem, MapProblem, MatmulProblem {
    /** Bytes that the op writes. */
    long outputBytes();
}
