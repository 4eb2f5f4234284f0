package dev.tilework.internal.runtime;

import dev.tilework.internal.backend.Verdict;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** The GPU's index checks that some memory's values depend on, and that are not known to have passed. Instances are immutable. */
final class UnconfirmedChecks {
    static final UnconfirmedChecks NONE = new UnconfirmedChecks(List.of());

    /**
     * The most failed checks to keep. One is enough to throw; the others are reported with it, so that a later
     * {@code synchronize} does not throw for them.
     */
    private static final int MAX_FAILED = 16;

    private final List<Verdict> verdicts;

    private UnconfirmedChecks(List<Verdict> verdicts) {
        this.verdicts = verdicts;
    }

    UnconfirmedChecks and(Verdict verdict) {
        return verdict == null ? this : and(new UnconfirmedChecks(List.of(verdict)));
    }

    UnconfirmedChecks and(UnconfirmedChecks others) {
        if (others.verdicts.isEmpty()) {
            return this;
        }
        Set<Verdict> open = new LinkedHashSet<>();
        int failed = 0;
        for (List<Verdict> some : List.of(verdicts, others.verdicts)) {
            for (Verdict verdict : some) {
                Verdict.State state = verdict.state();
                if (state == Verdict.State.PENDING || (state != Verdict.State.PASSED && failed++ < MAX_FAILED)) {
                    open.add(verdict);
                }
            }
        }
        return open.isEmpty() ? NONE : new UnconfirmedChecks(List.copyOf(open));
    }

    UnconfirmedChecks unreported() {
        return verdicts.isEmpty()
                ? this
                : new UnconfirmedChecks(verdicts.stream()
                        .filter(verdict -> verdict.state() != Verdict.State.REPORTED)
                        .toList());
    }

    /** Waits for all, and throws the error of the first that failed. */
    void confirm() {
        String first = null;
        for (int i = 0; i < verdicts.size(); i++) {
            String error = verdicts.get(i).report();
            first = first == null ? error : first;
        }
        if (first != null) {
            throw new IllegalArgumentException(first);
        }
    }
}
