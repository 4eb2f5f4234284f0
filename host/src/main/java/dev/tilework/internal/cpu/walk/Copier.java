package dev.tilework.internal.cpu.walk;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import dev.tilework.internal.cpu.jit.Specialised;
import java.lang.foreign.MemorySegment;

/**
 * The JVM's own copy. In a program that has several kinds of segment, a plain call of it spends longer on virtual calls than on
 * a kilobyte of data, so each pair of kinds gets its own call site.
 */
public abstract class Copier {
    /** A program that makes fewer copies is done before it could define a class for them. */
    private static final int WORTHWHILE_COPIES = 1024;

    private static final Class<?> NATIVE = MemorySegment.NULL.getClass();
    private static final Class<?> LONGS = MemorySegment.ofArray(new long[0]).getClass();
    private static final Class<?> FLOATS = MemorySegment.ofArray(new float[0]).getClass();
    private static final Class<?> INTS = MemorySegment.ofArray(new int[0]).getClass();
    private static final Class<?> BYTES = MemorySegment.ofArray(new byte[0]).getClass();
    private static final Class<?> SHORTS = MemorySegment.ofArray(new short[0]).getClass();
    private static final Class<?> DOUBLES = MemorySegment.ofArray(new double[0]).getClass();
    private static final int OTHER = 7;

    /** Threads may race on these two, and lose a count or define a class twice. */
    private static final Copier[] BY_KINDS = new Copier[64];

    private static final int[] COPIES = new int[64];

    abstract void between(MemorySegment source, long from, MemorySegment target, long to, long bytes);

    public static void copy(MemorySegment source, long from, MemorySegment target, long to, long bytes) {
        int kinds = kindOf(source) * 8 + kindOf(target);
        Copier copier = BY_KINDS[kinds];
        if (copier == null) {
            copyUnspecialised(kinds, source, from, target, to, bytes);
        } else {
            copier.between(source, from, target, to, bytes);
        }
    }

    private static int kindOf(MemorySegment memory) {
        Class<?> kind = memory.getClass();
        return kind == NATIVE
                ? 0
                : kind == LONGS
                        ? 1
                        : kind == FLOATS
                                ? 2
                                : kind == INTS
                                        ? 3
                                        : kind == BYTES ? 4 : kind == SHORTS ? 5 : kind == DOUBLES ? 6 : OTHER;
    }

    private static void copyUnspecialised(
            int kinds, MemorySegment source, long from, MemorySegment target, long to, long bytes) {
        MemorySegment.copy(source, JAVA_BYTE, from, target, JAVA_BYTE, to, bytes);
        if (++COPIES[kinds] >= WORTHWHILE_COPIES) {
            BY_KINDS[kinds] = Specialised.<Copier>of(CopyLoop.class)
                    .on(
                            kinds / 8 == OTHER ? MemorySegment.class : source.getClass(),
                            kinds % 8 == OTHER ? MemorySegment.class : target.getClass());
        }
    }

    /** Repeats a pattern from {@link Scratch#pattern}. */
    public static void fill(MemorySegment pattern, MemorySegment target, long to, long bytes) {
        for (long done = 0; done < bytes; done += Scratch.PATTERN_BYTES) {
            copy(pattern, 0, target, to + done, Math.min(Scratch.PATTERN_BYTES, bytes - done));
        }
    }
}
