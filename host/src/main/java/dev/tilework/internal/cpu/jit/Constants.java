package dev.tilework.internal.cpu.jit;

import java.lang.constant.ConstantDescs;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandles;

/**
 * What one copy of a loop class is made for. The loop keeps these in static final fields, which the JIT takes as constants.
 *
 * @param source the class of the segments that it reads, which tells native memory from each type of array
 */
public record Constants(Class<? extends MemorySegment> source, Class<? extends MemorySegment> target, long[] numbers) {
    /** Stands for a stride that the loop takes as an argument. */
    public static final long VARIABLE = Long.MIN_VALUE;

    /** Short strides are few, and are where the bounds checks that a constant saves would cost the most. */
    private static final int MAX_CONSTANT_STRIDE = 32;

    /** The constants of the class that made the lookup. */
    public static Constants of(MethodHandles.Lookup loop) {
        try {
            return MethodHandles.classData(loop, ConstantDescs.DEFAULT_NAME, Constants.class);
        } catch (IllegalAccessException e) {
            throw new IllegalStateException(e);
        }
    }

    /** The number that describes the stride between pieces of this width. */
    public static long stride(long stride, long width) {
        return stride == width || Math.abs(stride) <= MAX_CONSTANT_STRIDE ? stride : VARIABLE;
    }

    public int integer(int index) {
        return (int) numbers[index];
    }
}
