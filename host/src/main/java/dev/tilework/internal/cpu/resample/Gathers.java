package dev.tilework.internal.cpu.resample;

import dev.tilework.internal.cpu.jit.LoopCode;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.TypeKind;
import java.lang.foreign.MemorySegment;

/** Loops that load a word at each of some offsets, one for each size of word and kind of memory. */
public final class Gathers {
    /** Public for the generated classes. */
    public interface GatherLoop {
        /** A loop fills either the words or the pairs. */
        void gather(MemorySegment source, long base, long[] offsets, int count, int[] words, long[] pairs);
    }

    /** Threads may race to define a loop. */
    private static final GatherLoop[] LOOPS = new GatherLoop[2 * LoopCode.KINDS];

    private Gathers() {}

    static GatherLoop on(MemorySegment memory, boolean pairs) {
        int kind = LoopCode.kindOf(memory);
        int key = 2 * kind + (pairs ? 1 : 0);
        GatherLoop loop = LOOPS[key];
        if (loop == null) {
            loop = LoopCode.define(GatherLoop.class, code -> write(code, kind, pairs));
            LOOPS[key] = loop;
        }
        return loop;
    }

    private static void write(CodeBuilder code, int kind, boolean pairs) {
        int source = LoopCode.keepSegment(code.aload(code.parameterSlot(0)), kind);
        TypeKind word = pairs ? TypeKind.LONG : TypeKind.INT;
        LoopCode.repeat(code, code.parameterSlot(3), code::iconst_1, index -> {
            Runnable position = () -> code.lload(code.parameterSlot(1))
                    .aload(code.parameterSlot(2))
                    .iload(index)
                    .laload()
                    .ladd();
            code.aload(code.parameterSlot(pairs ? 5 : 4)).iload(index);
            LoopCode.load(code, source, word, position);
            code.arrayStore(word);
        });
    }
}
