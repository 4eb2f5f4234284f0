package dev.tilework.internal.cpu.loop;

import dev.tilework.internal.backend.HostBuffer;
import dev.tilework.internal.backend.Operands;
import dev.tilework.internal.move.RunArguments;
import dev.tilework.internal.move.Source;
import java.lang.foreign.MemorySegment;

/** One thread's share of an op: its operands, and scratch memory that it takes only if it needs some. */
public final class Task implements AutoCloseable {
    private final Operands operands;
    private Scratch scratch;
    private Object noteKey;
    private Object note;

    public Task(Operands operands) {
        this.operands = operands;
    }

    public MemorySegment memory(int operand) {
        return ((HostBuffer) operands.buffers()[operand]).segment();
    }

    public RunArguments arguments() {
        return operands.arguments();
    }

    /** The pattern of a fill's value in this run. */
    public MemorySegment pattern(Source.Filled fill) {
        return scratch().pattern(fill.in(arguments()));
    }

    /** The value that {@link #note} last stored, if its key was this same object, or else null. */
    public Object noted(Object key) {
        return key == noteKey ? note : null;
    }

    /** Caches one value that was derived from the run's arguments, until the task ends or the next call. */
    public void note(Object key, Object derived) {
        noteKey = key;
        note = derived;
    }

    public long offset(int operand) {
        return operands.offsets()[operand];
    }

    public Scratch scratch() {
        if (scratch == null) {
            scratch = Scratch.take();
        }
        return scratch;
    }

    /** Gives back the scratch memory. The task can be used again. */
    @Override
    public void close() {
        if (scratch != null) {
            scratch.giveBack();
            scratch = null;
        }
    }
}
