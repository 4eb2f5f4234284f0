package dev.tilework.internal.cpu;

import dev.tilework.internal.backend.Batches;
import dev.tilework.internal.backend.Plan;
import dev.tilework.internal.backend.Template;
import dev.tilework.internal.move.Move;
import java.util.List;

/** Regions of which some have steps. A task takes some of them, one after another. */
public record ConvertLoop(Batches batches, List<Mover> movers) implements Loop {
    static Plan<Loop> plan(Move move, Template template, CpuPolicy policy) {
        Batches batches = Batches.of(move.regions(), policy.shares(Mover.cost(move)));
        return new Plan<>(template, new ConvertLoop(batches, Mover.of(batches.regions())), batches.cores(), 1, 0);
    }

    @Override
    public void run(int index, Task task) {
        for (int i = batches.starts()[index]; i < batches.starts()[index + 1]; i++) {
            movers.get(i).move(batches.regions().get(i), task);
        }
    }

    @Override
    public String toString() {
        return batches.toString();
    }
}
