package dev.tilework.internal.gpu;

import dev.tilework.internal.move.Step;
import dev.tilework.internal.number.ElementType;

/**
 * One operation of the convert kernels, on elements that are held as their zero-extended bits.
 *
 * @param type the type whose width, range or table the operation needs
 * @param step the step that it is a part of
 */
public record Instruction(Opcode opcode, ElementType type, Step step) {
    /** The order is the numbering in program.cuh. */
    public enum Opcode {
        NONZERO,
        SIGN_EXTEND,
        KEEP_LOW_BITS,
        SIGNED_TO_FLOAT,
        UNSIGNED_TO_FLOAT,
        HALF_TO_FLOAT,
        BFLOAT_TO_FLOAT,
        LOOK_UP_FLOAT,
        FLOAT_TO_INTEGER,
        FLOAT_TO_HALF,
        FLOAT_TO_BFLOAT,
        FLOAT_TO_SMALL,
        SCALE_FLOAT,
        NDTRI_FLOAT,
        NDTRI_TABLE,
        FLOAT_TO_DOUBLE,
        DOUBLE_TO_FLOAT,
        LONG_TO_FLOAT,
        LONG_TO_DOUBLE,
        SCALE_DOUBLE,
        NDTRI_DOUBLE,
        ANY_CAST;

        /** Whether only the kernel with 64-bit registers has it. */
        boolean isWide() {
            return compareTo(FLOAT_TO_DOUBLE) >= 0;
        }
    }
}
