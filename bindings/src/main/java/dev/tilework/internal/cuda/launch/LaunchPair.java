package dev.tilework.internal.cuda.launch;

import dev.tilework.internal.backend.Executable;
import dev.tilework.internal.backend.Operands;
import dev.tilework.internal.backend.Plan;
import dev.tilework.internal.backend.Verdict;

/** A move's lookups, and then its other regions. */
record LaunchPair(Executable lookups, Executable rest) implements Executable {
    @Override
    public Plan<?> plan() {
        return lookups.plan();
    }

    @Override
    public long weight() {
        return lookups.weight() + rest.weight();
    }

    @Override
    public void run(Operands operands) {
        Verdict _ = start(operands);
    }

    @Override
    public Verdict start(Operands operands) {
        Verdict verdict = lookups.start(operands);
        rest.run(operands);
        return verdict;
    }
}
