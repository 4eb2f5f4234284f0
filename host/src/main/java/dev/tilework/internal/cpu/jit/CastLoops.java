package dev.tilework.internal.cpu.jit;

import dev.tilework.internal.move.Step;
import dev.tilework.internal.number.ElementType;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.TypeKind;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** A loop over two arrays for each cast that {@link ElementCode} takes. The JIT vectorises most of them. */
public final class CastLoops {
    /** Public for the generated classes. */
    public interface CastLoop {
        /** The arrays are those of {@link ElementCode#stored}. */
        void run(Object from, Object to, int count);
    }

    private static final Map<List<Object>, CastLoop> LOOPS = new ConcurrentHashMap<>();

    private CastLoops() {}

    /** The results go to an array of type {@code kept}, which is the cast's result type or a wider integer. */
    public static CastLoop of(Step.Cast cast, ElementType kept) {
        return LOOPS.computeIfAbsent(
                List.of(cast, kept),
                _ -> LoopCode.define(CastLoop.class, code -> {
                    int from = array(code.aload(code.parameterSlot(0)), cast.from());
                    int to = array(code.aload(code.parameterSlot(1)), kept);
                    LoopCode.repeat(code, code.parameterSlot(2), code::iconst_1, index -> {
                        code.aload(to).iload(index).aload(from).iload(index).arrayLoad(ElementCode.stored(cast.from()));
                        ElementCode.apply(code, cast, null);
                        code.arrayStore(ElementCode.stored(kept));
                    });
                }));
    }

    /** Pops an array of a type into a new local. */
    static int array(CodeBuilder code, ElementType type) {
        code.checkcast(ElementCode.stored(type).upperBound().arrayType());
        return LoopCode.keep(code, TypeKind.REFERENCE);
    }
}
