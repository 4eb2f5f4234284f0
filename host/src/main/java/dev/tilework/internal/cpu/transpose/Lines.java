package dev.tilework.internal.cpu.transpose;

import dev.tilework.internal.cpu.walk.Dim;
import dev.tilework.internal.cpu.walk.Nest;
import dev.tilework.internal.cpu.walk.Task;
import dev.tilework.internal.move.Region;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/**
 * The contiguous source lines that become the columns of a target: the inputs of a stack on the last axis, or a few indices
 * of one region's last dim.
 *
 * @param offsets each line's first byte in its operand
 */
public record Lines(Nest nest, int[] operands, long[] offsets) {
    /** Regions that differ only in their sources, and whose pieces lie side by side, as one nest with a dim across them. */
    public static Optional<Lines> sideBySide(List<Region> regions) {
        Region first = regions.getFirst();
        if (regions.size() < 2
                || first.rank() == 0
                || Long.BYTES % first.run() != 0
                || first.sourceStride(first.rank() - 1) != first.run()) {
            return Optional.empty();
        }
        int[] operands = new int[regions.size()];
        long[] offsets = new long[operands.length];
        for (int i = 0; i < operands.length; i++) {
            Region region = regions.get(i);
            if (!region.isCopy()
                    || region.run() != first.run()
                    || region.targetOffset() != first.targetOffset() + i * first.run()
                    || !Arrays.equals(region.extents(), first.extents())
                    || !Arrays.equals(region.sourceStrides(), first.sourceStrides())
                    || !Arrays.equals(region.targetStrides(), first.targetStrides())) {
                return Optional.empty();
            }
            operands[i] = region.operand();
            offsets[i] = region.sourceOffset();
        }
        return Optional.of(
                new Lines(Nest.of(first).around(new Dim(operands.length, 0, first.run(), 0)), operands, offsets));
    }

    /** A line for each index of the last dim. */
    static Lines ofLastDim(Nest nest) {
        Dim dim = nest.dim(nest.last());
        int[] operands = new int[(int) dim.extent()];
        long[] offsets = new long[operands.length];
        for (int i = 0; i < operands.length; i++) {
            operands[i] = nest.region().operand();
            offsets[i] = i * dim.source();
        }
        return new Lines(nest, operands, offsets);
    }

    int count() {
        return operands.length;
    }

    MemorySegment memory(Task task, int line) {
        return task.memory(operands[line]);
    }

    /** The position in a line's memory that matches a position in the first line's. */
    long position(Task task, int line, long first) {
        return first + task.offset(operands[line]) + offsets[line] - task.offset(operands[0]) - offsets[0];
    }
}
