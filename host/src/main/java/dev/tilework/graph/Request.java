package dev.tilework.graph;

import dev.tilework.internal.move.Demand;

/** One region of a job: a demand, and the value that it is made on. */
final class Request {
    final Job job;

    /** Null once the source has been placed where this would have copied it. */
    Demand demand;

    /** Null for a fill. */
    Value source;

    private Request next;

    Request(Job job) {
        this.job = job;
    }

    void ask(Demand what, Value of) {
        demand = what;
        source = of;
        if (of != null) {
            of.requests.add(this);
        }
    }

    /** The job's next request that is still to be met, or null. */
    Request following() {
        Request found = next;
        while (found != null && found.demand == null) {
            found = found.next;
        }
        return found;
    }

    void dropFollowing() {
        next = null;
    }

    Request insertAfter() {
        Request added = new Request(job);
        added.next = next;
        next = added;
        return added;
    }

    /** Whether a demand in this one's place writes whole bytes, however its source lies. Only steps can read half of one. */
    boolean keepsBytesWhole(Demand other) {
        return !job.writesHalfBytes() || (other.fill() == null && !other.steps().isEmpty() && other.pairsUp());
    }
}
