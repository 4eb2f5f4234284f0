package dev.tilework.internal.plan;

import java.util.List;

/** Boxes that do not overlap in their targets. Any rearrangement of elements folds to this. */
public record CopyProblem(List<Box> boxes, int elementBytes, int[] phases) implements Problem {
    @Override
    public long outputBytes() {
        long bytes = 0;
        for (Box box : boxes) {
            bytes += box.size();
        }
        return bytes;
    }
}
