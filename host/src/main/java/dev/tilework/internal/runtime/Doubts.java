package dev.tilework.internal.runtime;

import dev.tilework.internal.backend.Verdict;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** The verdicts that some memory's values depend on, as far as they are not known to have passed. Instances are immutable. */
final class Doubts {
    static final Doubts NONE = new Doubts(List.of());

    /** One is enough for an error. The others spare a later {@code synchronize} the same news. */
    private static final int MAX_FAILED = 16;

    private final List<Verdict> verdicts;

    private Doubts(List<Verdict> verdicts) {
        this.verdicts = verdicts;
    }

    Doubts and(Verdict verdict) {
        return verdict == null ? this : and(new Doubts(List.of(verdict)));
    }

    Doubts and(Doubts others) {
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
        return open.isEmpty() ? NONE : new Doubts(List.copyOf(open));
    }

    Doubts unreported() {
        return verdicts.isEmpty()
                ? this
                : new Doubts(verdicts.stream()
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
