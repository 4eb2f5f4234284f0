package dev.tilework.internal.gpu.convert;

import dev.tilework.internal.gpu.common.GpuTiling;
import dev.tilework.internal.gpu.common.Kernel;
import dev.tilework.internal.move.Region;
import java.util.List;

/** Any other steps on one contiguous, aligned run. */
public record DenseConvert(Region region, List<Instruction> program, int wordBits) implements GpuTiling {
    /** The elements that a thread takes. */
    public int batch() {
        return Kernel.BATCH_BYTES * Byte.SIZE / wordBits;
    }

    @Override
    public String routine() {
        return "dense_convert_" + wordBits;
    }

    @Override
    public String toString() {
        return batch() + " elements a thread";
    }
}
