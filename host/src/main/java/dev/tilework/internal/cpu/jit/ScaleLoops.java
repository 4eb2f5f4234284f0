package dev.tilework.internal.cpu.jit;

import dev.tilework.internal.move.Step;
import dev.tilework.internal.number.ElementType;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.TypeKind;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Loops over arrays for a scale whose constants change from element to element, with any cast that comes just before it. */
public final class ScaleLoops {
    /** Public for the generated classes. */
    public interface ScaleLoop {
        /**
         * {@code parts} has the means, the factors and the shifts, as arrays of the scale's type. If one does not vary,
         * only its first element is read. {@code first} is the index at which a cast starts to read.
         */
        void run(Object from, int first, Object to, Object[] parts, int count);
    }

    /** A flag beside the bits of {@code varying}: every mean is +0, so the loop need not subtract it. */
    public static final int NO_MEAN = 1 << 3;

    private static final Map<List<Object>, ScaleLoop> LOOPS = new ConcurrentHashMap<>();

    private ScaleLoops() {}

    /**
     * {@code varying} has a bit for each of the mean, the factor and the shift. Only those that vary are loaded in the
     * loop, since loads take most of its time.
     */
    public static ScaleLoop of(ElementType from, ElementType to, int varying) {
        return LOOPS.computeIfAbsent(
                List.of(from, to, varying),
                _ -> LoopCode.define(ScaleLoop.class, code -> write(code, from, to, varying)));
    }

    private static void write(CodeBuilder code, ElementType from, ElementType to, int varying) {
        TypeKind real = ElementCode.stored(to);
        int source = CastLoops.array(code.aload(code.parameterSlot(0)), from);
        int target = CastLoops.array(code.aload(code.parameterSlot(2)), to);
        int[] arrays = new int[3];
        List<Integer> constants = new ArrayList<>();
        for (int part = 0; part < arrays.length; part++) {
            arrays[part] = CastLoops.array(
                    code.aload(code.parameterSlot(3)).loadConstant(part).aaload(), to);
            constants.add(LoopCode.keep(code.aload(arrays[part]).iconst_0().arrayLoad(real), real));
        }
        LoopCode.repeat(code, code.parameterSlot(4), code::iconst_1, index -> {
            for (int part = 0; part < arrays.length; part++) {
                if (((varying >> part) & 1) != 0) {
                    code.aload(arrays[part]).iload(index).arrayLoad(real).storeLocal(real, constants.get(part));
                }
            }
            code.aload(target).iload(index).aload(source).iload(index);
            (from.equals(to) ? code : code.iload(code.parameterSlot(1)).iadd()).arrayLoad(ElementCode.stored(from));
            ElementCode.apply(code, new Step.Cast(from, to), null);
            if ((varying & NO_MEAN) == 0) {
                ElementCode.apply(code, new Step.Scale(to, 1, null), constants.iterator());
            } else {
                ElementCode.multiplyAdd(code, real, constants.get(1), constants.get(2));
            }
            code.arrayStore(real);
        });
    }
}
