package dev.tilework.graph;

import dev.tilework.internal.move.Demand;

/** The writing of one stored value or one output: a list of requests, which fusion keeps replacing with earlier ones. */
final class Job {
    final Value value;
    final Location target;

    /** Which of the program's outputs this is, or -1. */
    final int output;

    /** The job in whose target this one's lies, or null. */
    Job host;

    /** Whether ops other than its own were fused into it. */
    boolean absorbed;

    /** Whether fusion cut any of its requests in pieces. */
    boolean isCut;

    /** Whether it shares its launch with no sibling. */
    boolean runsAlone;

    /** The launch after which the whole target is written, with all that is placed in it. */
    int completeAfter = -1;

    /** Before the first request. Planners look for patterns among neighbouring regions, so the order is kept. */
    private final Request head = new Request(this);

    private Request last = head;

    Job(Value value, Location target, int output) {
        this.value = value;
        this.target = target;
        this.output = output;
    }

    /** Only before any request is replaced, or after {@link #clear}. */
    void add(Demand demand, Value source) {
        last = last.insertAfter();
        last.ask(demand, source);
    }

    void clear() {
        head.dropFollowing();
        last = head;
    }

    /** Null if there is nothing to do. */
    Request first() {
        return head.following();
    }

    /** Whether the two are different results of one call. */
    boolean isTwinOf(Job other) {
        return value != other.value && value.op != null && value.node.call == other.value.node.call;
    }

    boolean writesHalfBytes() {
        return value.spec.type().bits() < Byte.SIZE;
    }

    @Override
    public String toString() {
        return output < 0 ? value.node.toString() : "output " + output;
    }
}
