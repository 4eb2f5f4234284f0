package dev.tilework.internal.gpu;

import dev.tilework.internal.move.Move;
import dev.tilework.internal.move.Region;
import dev.tilework.internal.move.Step;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The instructions for each chain of steps in a move. Regions with equal steps share one list. */
final class Programs {
    private final Map<List<Step>, List<Instruction>> lowered = new HashMap<>();
    private boolean wide;

    Programs(Move move) {
        for (Region region : move.regions()) {
            if (region.converts() && !lowered.containsKey(region.steps())) {
                lowered.put(region.steps(), Lowering.of(region.steps()));
                wide |= Math.max(region.sourceBits(), region.targetBits()) > Integer.SIZE;
                for (Instruction instruction : of(region)) {
                    wide |= instruction.opcode().isWide();
                }
            }
        }
    }

    /** Empty for a copy or a fill. */
    List<Instruction> of(Region region) {
        return lowered.getOrDefault(region.steps(), List.of());
    }

    /** The width of the registers that hold elements between steps, or 0 if there are no steps. */
    int wordBits() {
        return lowered.isEmpty() ? 0 : wide ? Long.SIZE : Integer.SIZE;
    }

    /** The elements that a thread takes through a program at once. */
    int batch() {
        return Geometry.BATCH_BYTES / (wide ? Long.BYTES : Integer.BYTES);
    }
}
