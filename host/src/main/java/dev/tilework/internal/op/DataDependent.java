package dev.tilework.internal.op;

import dev.tilework.internal.layout.Spec;
import dev.tilework.internal.move.RunArguments;
import dev.tilework.internal.move.View;
import dev.tilework.internal.move.Work;
import java.util.List;

/** Stands for an op in a graph whose work depends on its inputs' values, which no plan can know. Only its results' specs are of use. */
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
