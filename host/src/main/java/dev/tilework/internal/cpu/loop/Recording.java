package dev.tilework.internal.cpu.loop;

import java.util.ArrayList;
import java.util.List;

/**
 * The innermost calls of some loops on fixed operands, with their arguments worked out. For a few rows, finding those arguments takes
 * longer than the calls themselves.
 */
public final class Recording {
    private final List<Runnable> calls = new ArrayList<>();
    private boolean provisional;

    public void add(Runnable call) {
        calls.add(call);
    }

    /** Adds a call that generated code may soon replace. */
    public void addProvisional(Runnable call) {
        calls.add(call);
        provisional = true;
    }

    public boolean isProvisional() {
        return provisional;
    }

    public Runnable[] calls() {
        return calls.toArray(new Runnable[0]);
    }
}
