package dev.tilework.internal.cpu.jit;

import java.lang.classfile.CodeBuilder;
import java.lang.classfile.TypeKind;
import java.lang.foreign.MemorySegment;

/** Copies pieces whose positions on both sides come from lists. */
public final class ListCopier {
    /** Up to here, eight longs are faster than a call of the JVM's copy. */
    private static final int MAX_HALVES_BYTES = 64;

    /** One more method beside {@link CopyForm}'s: the JVM's copy, with a length for each piece. */
    private static final int RAGGED = CopyForm.FIRST_FREE;

    /** By form and kinds of memory. Threads may race, and define a loop twice. */
    private static final ListCopyLoop[] LOOPS = new ListCopyLoop[(RAGGED + 1) * LoopCode.KINDS * LoopCode.KINDS];

    /** Public for the generated classes. */
    public interface ListCopyLoop {
        void copy(
                MemorySegment in,
                long inBase,
                long[] from,
                MemorySegment out,
                long outBase,
                long[] to,
                long bytes,
                long[] lengths,
                int count);
    }

    private ListCopier() {}

    /** Pieces of one length, whose positions count from a base on each side. */
    public static void copy(
            MemorySegment in,
            long inBase,
            long[] from,
            MemorySegment out,
            long outBase,
            long[] to,
            long piece,
            int count) {
        if (count > 0) {
            loop(CopyForm.of(piece, MAX_HALVES_BYTES), in, out)
                    .copy(in, inBase, from, out, outBase, to, piece, null, count);
        }
    }

    /** Pieces that each have their own length. */
    public static void copy(MemorySegment in, long[] from, MemorySegment out, long[] to, long[] lengths, int count) {
        if (count > 0) {
            loop(RAGGED, in, out).copy(in, 0, from, out, 0, to, 0, lengths, count);
        }
    }

    private static ListCopyLoop loop(int form, MemorySegment in, MemorySegment out) {
        int inKind = LoopCode.kindOf(in);
        int outKind = LoopCode.kindOf(out);
        int key = (form * LoopCode.KINDS + inKind) * LoopCode.KINDS + outKind;
        ListCopyLoop loop = LOOPS[key];
        if (loop == null) {
            loop = LoopCode.define(ListCopyLoop.class, code -> write(code, form, inKind, outKind));
            LOOPS[key] = loop;
        }
        return loop;
    }

    private static void write(CodeBuilder code, int form, int inKind, int outKind) {
        int in = LoopCode.keepSegment(code.aload(code.parameterSlot(0)), inKind);
        int out = LoopCode.keepSegment(code.aload(code.parameterSlot(3)), outKind);
        int bytes = code.parameterSlot(6);
        LoopCode.repeat(code, code.parameterSlot(8), code::iconst_1, iteration -> {
            int from = position(code, 1, iteration);
            int to = position(code, 4, iteration);
            if (form == RAGGED) {
                code.aload(code.parameterSlot(7)).iload(iteration).laload().lstore(bytes);
            }
            if (form == CopyForm.LIBRARY || form == RAGGED) {
                LoopCode.copy(code, in, () -> code.lload(from), out, () -> code.lload(to), () -> code.lload(bytes));
            } else {
                CopyForm.writeAccesses(
                        code, form, in, offset -> at(code, from, offset), out, offset -> at(code, to, offset));
            }
        });
    }

    /** A new local with a base, which is this parameter, plus the iteration's element of the list that follows it. */
    private static int position(CodeBuilder code, int base, int iteration) {
        code.lload(code.parameterSlot(base))
                .aload(code.parameterSlot(base + 1))
                .iload(iteration)
                .laload()
                .ladd();
        return LoopCode.keep(code, TypeKind.LONG);
    }

    /** A negative offset counts from the piece's end. */
    private static Runnable at(CodeBuilder code, int position, long offset) {
        return () -> (offset < 0 ? code.lload(code.parameterSlot(6)) : code.lconst_0())
                .loadConstant(offset)
                .ladd()
                .lload(position)
                .ladd();
    }
}
