package dev.tilework.internal.cpu;

import dev.tilework.internal.backend.Batches;
import dev.tilework.internal.backend.Plan;
import dev.tilework.internal.backend.Template;
import dev.tilework.internal.move.Move;
import dev.tilework.internal.move.Region;

/** Copies and fills with no pattern. A task takes some regions, one after another. */
public record RegionLoop(Batches batches) implements Loop {
    static Plan<Loop> plan(Move move, Template template, CpuPolicy policy) {
        long bytes = move.outputBytes();
        boolean longRuns = bytes == 0 || move.regions().getFirst().rank() == 0;
        Batches batches = Batches.of(move.regions(), longRuns ? policy.longShares(bytes) : policy.shares(bytes));
        return new Plan<>(template, new RegionLoop(batches), bytes == 0 ? 0 : batches.cores(), 1, 0);
    }

    @Override
    public void run(int index, Task task) {
        for (Region region : batches.ofCore(index)) {
            StridedCopy.run(region, task);
        }
    }

    @Override
    public String toString() {
        return batches.toString();
    }
}
