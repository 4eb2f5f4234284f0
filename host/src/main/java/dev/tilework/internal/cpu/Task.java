package dev.tilework.internal.cpu;

import dev.tilework.internal.backend.HostBuffer;
import java.lang.foreign.MemorySegment;
import dev.tilework.internal.backend.Operands;

/** One thread's share of an op: its operands, and scratch memory that it takes only if it needs some. */
final class Task implements AutoCloseable {
    private final Operands operands;
    private Scratch scratch;

    Task(Operands operands) {
        this.operands = operands;
    }

    MemorySegment memory(int operand) {
        return ((HostBuffer) operands.buffers()[operand]).segment();
    }

    long offset(int operand) {
        return operands.offsets()[operand];
    }

    Scratch scratch() {
        if (scratch == null) {
            scratch = Scratch.take();
        }
        return scratch;
    }

    @Override
    public void close() {
        if (scratch != null) {
            scratch.giveBack();
        }
    }
}
