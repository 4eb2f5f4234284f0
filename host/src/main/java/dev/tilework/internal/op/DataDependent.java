package dev.tilework.internal.op;

import dev.tilework.internal.layout.Spec;
import dev.tilework.internal.move.RunArguments;
import dev.tilework.internal.move.View;
import dev.tilework.internal.move.Work;
import java.util.List;

/** A placeholder in a graph for an op that cannot be planned until its inputs have values. It only gives its results' specs. */
public record DataDependent(String name, List<Spec> results) implements Operation {
    @Override
    public Record key() {
        return null;
    }

    @Override
    public Work work(View[] operands, int[] phases, RunArguments arguments) {
        throw new IllegalStateException(name + " has no plan before its inputs have values");
    }
}
