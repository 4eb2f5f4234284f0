package dev.tilework.internal.cpu.jit;

import java.lang.classfile.CodeBuilder;
import java.lang.classfile.TypeKind;
import java.lang.foreign.MemorySegment;

/** Loops that write rows of one length, each from a listed piece of data and from padding. */
public final class PaddedRows {
    /** Indexed by the padded side and the kinds of memory. Threads may race, and define a loop twice. */
    private static final PaddedLoop[] LOOPS = new PaddedLoop[2 * LoopCode.KINDS * LoopCode.KINDS];

    /** Public for the generated classes. */
    public interface PaddedLoop {
        /** All numbers count bytes. The rows start at {@code to}, and lie a step apart. */
        void copy(
                MemorySegment data,
                long[] from,
                long[] lengths,
                MemorySegment padding,
                MemorySegment out,
                long to,
                long step,
                long row,
                int count);
    }

    private PaddedRows() {}

    /** The padding is a fill's pattern, which is always the same kind of memory. */
    public static PaddedLoop of(MemorySegment data, MemorySegment padding, MemorySegment out, boolean padsBefore) {
        int[] kinds = {LoopCode.kindOf(data), LoopCode.kindOf(padding), LoopCode.kindOf(out)};
        int key = 2 * (kinds[0] * LoopCode.KINDS + kinds[2]) + (padsBefore ? 1 : 0);
        PaddedLoop loop = LOOPS[key];
        if (loop == null) {
            loop = LoopCode.define(PaddedLoop.class, code -> write(code, kinds, padsBefore));
            LOOPS[key] = loop;
        }
        return loop;
    }

    private static void write(CodeBuilder code, int[] kinds, boolean padsBefore) {
        int data = LoopCode.keepSegment(code.aload(code.parameterSlot(0)), kinds[0]);
        int padding = LoopCode.keepSegment(code.aload(code.parameterSlot(3)), kinds[1]);
        int out = LoopCode.keepSegment(code.aload(code.parameterSlot(4)), kinds[2]);
        int to = code.parameterSlot(5);
        LoopCode.repeat(code, code.parameterSlot(8), code::iconst_1, iteration -> {
            int kept = LoopCode.keep(
                    code.aload(code.parameterSlot(2)).iload(iteration).laload(), TypeKind.LONG);
            int rest =
                    LoopCode.keep(code.lload(code.parameterSlot(7)).lload(kept).lsub(), TypeKind.LONG);
            Runnable first = () -> code.lload(to);
            Runnable second =
                    () -> code.lload(to).lload(padsBefore ? rest : kept).ladd();
            Runnable from =
                    () -> code.aload(code.parameterSlot(1)).iload(iteration).laload();
            LoopCode.copy(code, data, from, out, padsBefore ? second : first, () -> code.lload(kept));
            LoopCode.copy(code, padding, code::lconst_0, out, padsBefore ? first : second, () -> code.lload(rest));
            code.lload(to).lload(code.parameterSlot(6)).ladd().lstore(to);
        });
    }
}
