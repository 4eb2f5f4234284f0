package dev.tilework.internal.cpu;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_SHORT_UNALIGNED;

import dev.tilework.internal.number.ElementType;
import dev.tilework.internal.number.FloatFormat;
import java.lang.foreign.MemorySegment;

/** Cast on the CPU: a block is read as codes, converted in arrays, and written. Each pass is a loop with no choices. */
final class CastLoop implements MapLoop.Kernel {
    private final ElementType from;
    private final ElementType to;
    private final long[] codes;
    private final double[] values;

    CastLoop(ElementType from, ElementType to, int block) {
        this.from = from;
        this.to = to;
        codes = new long[block];
        values = new double[block];
    }

    @Override
    public void apply(MemorySegment source, long sourceAt, MemorySegment target, long targetAt, int count) {
        read(source, sourceAt, count);
        if (from.format() != null) {
            decode(count);
            encode(count);
        } else if (to.format() != null) {
            widenIntegers(count);
            encode(count);
        } else {
            boolean flag = to.kind() == ElementType.Kind.BOOL;
            for (int i = 0; i < count; i++) {
                codes[i] = flag ? Math.abs(Long.signum(codes[i])) : from.integer(codes[i]);
            }
        }
        write(target, targetAt, count);
    }

    private void widenIntegers(int count) {
        boolean unsigned = from.kind() == ElementType.Kind.UNSIGNED;
        boolean exact = from.bits() < 64;
        for (int i = 0; i < count; i++) {
            values[i] = exact ? (double) from.integer(codes[i]) : to.standIn(codes[i], unsigned);
        }
    }

    private void decode(int count) {
        FloatFormat format = from.format();
        if (format == FloatFormat.FLOAT32 || format == FloatFormat.BFLOAT16) {
            int shift = 32 - format.bits();
            for (int i = 0; i < count; i++) {
                values[i] = Float.intBitsToFloat((int) codes[i] << shift);
            }
        } else {
            for (int i = 0; i < count; i++) {
                values[i] = format == FloatFormat.FLOAT16
                        ? Float.float16ToFloat((short) codes[i])
                        : format.decode(codes[i]);
            }
        }
    }

    private void encode(int count) {
        if (to.format() == FloatFormat.FLOAT32) {
            for (int i = 0; i < count; i++) {
                codes[i] = Float.floatToRawIntBits((float) values[i]);
            }
        } else if (to.format() == FloatFormat.FLOAT16 && from.format() == FloatFormat.FLOAT32) {
            for (int i = 0; i < count; i++) {
                codes[i] = Float.floatToFloat16((float) values[i]);
            }
        } else if (to.format() == FloatFormat.BFLOAT16 && from.format() == FloatFormat.FLOAT32) {
            for (int i = 0; i < count; i++) {
                long bits = codes[i];
                codes[i] = Double.isNaN(values[i]) ? to.format().nanCode() : (bits + 0x7FFF + ((bits >> 16) & 1)) >> 16;
            }
        } else {
            for (int i = 0; i < count; i++) {
                codes[i] = to.encode(values[i]);
            }
        }
    }

    private void read(MemorySegment source, long at, int count) {
        switch (from.bits()) {
            case 4 -> {
                for (int i = 0; i < count; i++) {
                    codes[i] = (source.get(JAVA_BYTE, at + i / 2) >> (4 * (i % 2))) & 0xF;
                }
            }
            case 8 -> {
                for (int i = 0; i < count; i++) {
                    codes[i] = source.get(JAVA_BYTE, at + i) & 0xFF;
                }
            }
            case 16 -> {
                for (int i = 0; i < count; i++) {
                    codes[i] = source.get(JAVA_SHORT_UNALIGNED, at + 2L * i) & 0xFFFF;
                }
            }
            case 32 -> {
                for (int i = 0; i < count; i++) {
                    codes[i] = source.get(JAVA_INT_UNALIGNED, at + 4L * i) & 0xFFFF_FFFFL;
                }
            }
            default -> MemorySegment.copy(source, JAVA_LONG_UNALIGNED, at, codes, 0, count);
        }
    }

    private void write(MemorySegment target, long at, int count) {
        switch (to.bits()) {
            case 4 -> {
                for (int i = 0; i < count; i += 2) {
                    target.set(JAVA_BYTE, at + i / 2, (byte) (codes[i] | (codes[i + 1] << 4)));
                }
            }
            case 8 -> {
                for (int i = 0; i < count; i++) {
                    target.set(JAVA_BYTE, at + i, (byte) codes[i]);
                }
            }
            case 16 -> {
                for (int i = 0; i < count; i++) {
                    target.set(JAVA_SHORT_UNALIGNED, at + 2L * i, (short) codes[i]);
                }
            }
            case 32 -> {
                for (int i = 0; i < count; i++) {
                    target.set(JAVA_INT_UNALIGNED, at + 4L * i, (int) codes[i]);
                }
            }
            default -> MemorySegment.copy(codes, 0, target, JAVA_LONG_UNALIGNED, at, count);
        }
    }
}
