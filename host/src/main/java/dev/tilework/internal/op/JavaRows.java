package dev.tilework.internal.op;

import dev.tilework.internal.layout.Spec;
import dev.tilework.internal.move.Ragged;
import dev.tilework.internal.move.RunArguments;
import dev.tilework.internal.move.View;
import dev.tilework.internal.move.Work;
import java.util.List;

/** A collate of Java arrays. The arrays are not operands; the {@link Ragged} work holds them. */
public record JavaRows(List<Spec> results, Ragged rows) implements Operation {
    /** Returns null unless the batch has one fill, a length of at most {@code longest}, and a dtype of 8 bits or more. */
    public static JavaRows of(BatchSpec batch, Object[] rows, int[] starts, int[] lengths, Spec row, int longest) {
        if (batch.fillAxis >= 0 || batch.room[0] > longest || batch.type().bits() < Byte.SIZE) {
            return null;
        }
        return new JavaRows(
                batch.results,
                new Ragged(
                        rows,
                        starts,
                        lengths,
                        batch.fit(),
                        row.type(),
                        Conversions.cast(batch.name(), row, batch.type()),
                        batch.fill(),
                        batch.maskType(),
                        batch.present()));
    }

    @Override
    public String name() {
        return "collate";
    }

    @Override
    public Record key() {
        return null;
    }

    @Override
    public Work work(View[] operands, int[] phases, RunArguments arguments) {
        return rows;
    }
}
