package dev.tilework.internal.gpu.convert;

import dev.tilework.internal.gpu.common.Kernel;
import dev.tilework.internal.image.Picture;
import dev.tilework.internal.image.PicturePlane;
import dev.tilework.internal.move.Move;
import dev.tilework.internal.move.Reduce;
import dev.tilework.internal.move.Region;
import dev.tilework.internal.move.Source;
import dev.tilework.internal.move.Step;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The instructions for each chain of steps in some work. Regions with equal steps share one list. */
public final class Programs {
    private final Map<List<Step>, List<Instruction>> lowered = new HashMap<>();
    private boolean wide;

    public Programs(Move move) {
        for (Region region : move.regions()) {
            wide |= region.source() instanceof Source.Resampled resampled
                    && longestStride(region, resampled.picture()) > Integer.MAX_VALUE;
            if (region.converts()) {
                wide |= Math.max(region.sourceBits(), region.targetBits()) > Integer.SIZE;
                add(region.steps());
            }
            if (region.source() instanceof Source.Indexed) {
                List<Step> after = region.stepsAfterGap();
                add(region.stepsBeforeGap());
                add(after);
                wide |= !after.isEmpty() && after.getFirst().from().bits() > Integer.SIZE;
            }
        }
    }

    public Programs(Reduce reduce) {
        wide = Math.max(reduce.stored().bits(), reduce.working().bits()) > Integer.SIZE;
        add(reduce.reading());
        add(reduce.writing());
    }

    private void add(List<Step> steps) {
        if (!lowered.containsKey(steps)) {
            lowered.put(steps, Lowering.of(steps));
            for (Instruction instruction : of(steps)) {
                wide |= instruction.isWide();
            }
        }
    }

    /** The longest stride between rows or columns, in bytes, of the picture or the target. */
    private static long longestStride(Region region, Picture picture) {
        long longest = region.targetBytes(Math.max(
                Math.abs(region.targetStride(region.rank() - 2)), Math.abs(region.targetStride(region.rank() - 1))));
        for (PicturePlane plane : picture.planes()) {
            longest = Math.max(longest, Math.max(Math.abs(plane.rowStride()), Math.abs(plane.columnStride())));
        }
        return longest;
    }

    /** Empty for a copy or a fill. */
    public List<Instruction> of(Region region) {
        return of(region.steps());
    }

    /** For the steps of a region, or those on one side of its gaps. */
    public List<Instruction> of(List<Step> steps) {
        return lowered.getOrDefault(steps, List.of());
    }

    /** The width of the registers that hold elements between steps, or 0 if there are no steps. */
    public int wordBits() {
        return lowered.isEmpty() ? 0 : wide ? Long.SIZE : Integer.SIZE;
    }

    /** The elements that a thread takes through a program at once. */
    public int batch() {
        return Kernel.BATCH_BYTES / (wide ? Long.BYTES : Integer.BYTES);
    }
}
