package dev.tilework.internal.op;

import dev.tilework.internal.layout.Spec;
import dev.tilework.internal.move.Ragged;
import dev.tilework.internal.move.RunArguments;
import dev.tilework.internal.move.View;
import dev.tilework.internal.move.Work;
import java.util.List;

/** A collate of Java arrays, which are no operands: the work holds them. */
record JavaRows(String name, List<Spec> results, Ragged rows) implements Operation {
    @Override
    public Record key() {
        return null;
    }

    @Override
    public Work work(View[] operands, int[] phases, RunArguments arguments) {
        return rows;
    }
}
