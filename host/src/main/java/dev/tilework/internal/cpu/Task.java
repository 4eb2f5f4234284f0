package dev.tilework.internal.cpu;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import dev.tilework.internal.backend.Buffer;
import dev.tilework.internal.backend.HostBuffer;
import dev.tilework.internal.backend.Operands;
import java.lang.foreign.MemorySegment;

/** One thread's share of an op: its operands, and scratch memory that it takes only if it needs some. */
public final class Task implements AutoCloseable {
    private final Operands operands;
    private Scratch scratch;

    @SuppressWarnings("unused") // Storing the sum keeps the JIT from dropping the reads.
    private int prefetched;

    Task(Operands operands) {
        this.operands = operands;
    }

    MemorySegment memory(int operand) {
        return ((HostBuffer) operands.buffers()[operand]).segment();
    }

    long offset(int operand) {
        return operands.offsets()[operand];
    }

    /** Whether every operand is Tilework's own, which nobody else can free during the op. */
    boolean ownsAllMemory() {
        for (Buffer buffer : operands.buffers()) {
            if (((HostBuffer) buffer).arena() == null) {
                return false;
            }
        }
        return true;
    }

    /** Brings native memory into cache as one stream, by reading a byte of each line. */
    void prefetch(MemorySegment memory, long at, long bytes) {
        int sum = 0;
        for (int line = 0; line < (int) (bytes / 64); line++) {
            sum += memory.get(JAVA_BYTE, at + 64L * line);
        }
        prefetched = sum;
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
