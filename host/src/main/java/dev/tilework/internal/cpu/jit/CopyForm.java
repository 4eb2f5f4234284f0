package dev.tilework.internal.cpu.jit;

import java.lang.classfile.CodeBuilder;
import java.lang.classfile.TypeKind;
import java.util.function.IntFunction;

/**
 * How a copy loop moves one piece. A form is a method below plus the log2 of the size of its word or half, so that it can
 * index a table of loops. {@link Copier} and {@link ListCopier} number their own methods from {@link #FIRST_FREE}.
 */
final class CopyForm {
    /** One load and one store, of 1, 2, 4 or 8 bytes. */
    static final int WORD = 0;

    /** The start and the end of the piece, each a power of two long. They may overlap. */
    static final int HALVES = 8;

    /** A call of the JVM's copy. */
    static final int LIBRARY = 16;

    static final int FIRST_FREE = 24;

    private CopyForm() {}

    static int of(long piece, int maxHalvesBytes) {
        return piece <= Long.BYTES && Long.bitCount(piece) == 1
                ? WORD + Long.numberOfTrailingZeros(piece)
                : piece <= maxHalvesBytes ? HALVES + Long.SIZE - 1 - Long.numberOfLeadingZeros(piece - 1) : LIBRARY;
    }

    static int method(int form) {
        return form & -8;
    }

    /** The bytes of the word or of each half. */
    static int size(int form) {
        return 1 << form % 8;
    }

    /**
     * Writes the loads and stores of a word or of two halves. {@code from} and {@code to} give the code that pushes the
     * position of an offset in the piece; a negative offset counts from its end.
     */
    static void writeAccesses(
            CodeBuilder code, int form, int in, IntFunction<Runnable> from, int out, IntFunction<Runnable> to) {
        int size = size(form);
        int each = Math.min(size, Long.BYTES);
        TypeKind word = LoopCode.word(each);
        for (int at = method(form) == HALVES ? -size : 0; at < size; at += each) {
            Runnable source = from.apply(at);
            LoopCode.store(code, out, word, to.apply(at), () -> LoopCode.load(code, in, word, source));
        }
    }
}
