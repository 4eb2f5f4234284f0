package dev.tilework.internal.backend;

/** The memory that a plan runs on: each operand's buffer, and the byte in it where its first element lies. */
public record Operands(Buffer[] buffers, long[] offsets) {
    public Operands(int count) {
        this(new Buffer[count], new long[count]);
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
