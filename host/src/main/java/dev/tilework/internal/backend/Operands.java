package dev.tilework.internal.backend;

import dev.tilework.internal.move.RunArguments;
import java.util.Arrays;

/** What a plan runs on: each operand's buffer, the byte in it where its first element lies, and the run's constants. */
public record Operands(Buffer[] buffers, long[] offsets, RunArguments arguments) {
    public Operands(int count, RunArguments arguments) {
        this(new Buffer[count], new long[count], arguments);
    }

    /** These, and one more. */
    public Operands and(Buffer last) {
        Operands more = new Operands(
                Arrays.copyOf(buffers, buffers.length + 1), Arrays.copyOf(offsets, offsets.length + 1), arguments);
        more.buffers[buffers.length] = last;
        return more;
    }

    public long address(int operand) {
        return buffers[operand].address() + offsets[operand];
    }

    public int[] phases() {
        int[] phases = new int[buffers.length];
        for (int i = 0; i < phases.length; i++) {
            phases[i] = (int) (address(i) & 15);
        }
        return phases;
    }
}
