package dev.tilework.internal.graph;

import dev.tilework.internal.move.Step;

/** Why a value is fused, why it is stored, or why it is not placed, as an explanation says it. */
enum Reason {
    VIEW("it is a view"),
    CHEAP("computing it again costs less than storing it"),
    READ_ONCE("it need not be stored"),

    OUTPUT("it is an output"),
    FUSION_OFF("fusion is off"),
    COMPUTED("it comes from a resize, a lookup, a reduction or a product"),
    READ_IN_MEMORY("a resize, a lookup, a reduction or a product reads it"),
    COSTLY("computing it again would cost more than storing it"),
    TABLE("on a GPU, a 16-bit ndtri is faster in a launch of its own"),
    SHORT_ROWS("fusing it would make rows too short for the CPU's vectors, or slow a transpose"),
    PIECES("fusing would cut it into too many pieces"),
    GAPS("its parts interleave"),
    STEPS("a region takes at most " + Step.MAX_CHAIN + " steps"),
    SCALES("a region takes only one scale with constants for each index"),
    HALF_BYTES("fusing could split a byte of a 4-bit type"),
    RESHAPED("a reshape of it is read across its rows"),

    NOT_WHOLE("no consumer takes it whole and unchanged"),
    SHORT_RUNS("its place has strided runs under " + NoTaskPass.MIN_STRIDED_RUN_BYTES
            + " bytes, which are slower than a copy"),
    NOT_DENSE("its place is not contiguous, as it must be here"),
    SPLIT_BYTE("its place starts inside a byte");

    final String text;

    Reason(String text) {
        this.text = text;
    }
}
