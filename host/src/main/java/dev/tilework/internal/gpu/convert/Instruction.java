package dev.tilework.internal.gpu.convert;

import dev.tilework.internal.gpu.common.Kernel.Opcode;
import dev.tilework.internal.move.Step;
import dev.tilework.internal.number.ElementType;

/**
 * One operation of the convert kernels, on elements that are held as their zero-extended bits.
 *
 * @param type the type whose width, range or table the operation needs
 * @param step the step that it is a part of
 */
public record Instruction(Opcode opcode, ElementType type, Step step) {
    /** Whether only the kernels with 64-bit registers have it. */
    boolean isWide() {
        return opcode.compareTo(Opcode.FLOAT_TO_DOUBLE) >= 0
                || (opcode == Opcode.CLAMP_INTEGER && type.bits() == Long.SIZE);
    }
}
