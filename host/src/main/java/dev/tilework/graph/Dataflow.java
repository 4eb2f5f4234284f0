package dev.tilework.graph;

import java.util.List;
import java.util.stream.Stream;

/**
 * What a program computes: the calls that its outputs need, in order. The outputs are distinct, and none is an input.
 *
 * @param inPlace whether the no-task pass runs
 */
record Dataflow(List<Node> inputs, List<Call> calls, List<Node> outputs, boolean inPlace) {
    /** The nodes whose memory is the caller's. Their order numbers the first blocks. */
    List<Node> boundary() {
        return Stream.concat(inputs.stream(), outputs.stream()).toList();
    }
}
