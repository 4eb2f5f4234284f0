package dev.tilework.internal.cpu.jit;

import static java.lang.classfile.TypeKind.DOUBLE;
import static java.lang.classfile.TypeKind.FLOAT;
import static java.lang.classfile.TypeKind.INT;
import static java.lang.classfile.TypeKind.LONG;
import static java.lang.classfile.TypeKind.SHORT;

import dev.tilework.internal.move.Step;
import dev.tilework.internal.number.ElementType;
import dev.tilework.internal.number.FloatFormat;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.TypeKind;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Stream;

/** The bytecode for those steps that Java has instructions for. Rows and passes both use it, and so have the same bits. */
public final class ElementCode {
    private ElementCode() {}

    public static boolean takes(Step step) {
        ElementType from = step.from();
        ElementType to = step.to();
        return isJavas(from)
                && isJavas(to)
                && switch (step) {
                    // Through a float, a wider number would be rounded twice.
                    case Step.Cast _ -> to.format() == null || to.bits() > 16 || from.isExactInFloat();
                    case Step.Scale _, Step.Clamp _, Step.Round _ -> from.format() != null;
                    case Step.Ndtri _ -> false;
                };
    }

    private static boolean isJavas(ElementType type) {
        return switch (type.kind()) {
            case SIGNED, UNSIGNED -> type.bits() >= 8 && type.isExactInLong();
            case FLOAT -> type.bits() >= 16;
            case BOOL, COMPLEX -> false;
        };
    }

    /** How an element lies in memory, and on the stack between steps. The narrow floats are their bits. */
    public static TypeKind stored(ElementType type) {
        return type.format() == null || type.bits() < 32 ? LoopCode.word(type.wholeBytes()) : computed(type);
    }

    static TypeKind computed(ElementType type) {
        return type.format() == null ? type.isExactInInt() ? INT : LONG : type.bits() == 64 ? DOUBLE : FLOAT;
    }

    /** The factor and the shift are locals. */
    static void multiplyAdd(CodeBuilder code, TypeKind kind, int factor, int shift) {
        call(code.loadLocal(kind, factor).loadLocal(kind, shift), Math.class, "fma", kind, kind, kind, kind);
    }

    /** Replaces an element by the step's result. A step that has constants takes the next three locals. */
    public static void apply(CodeBuilder code, Step step, Iterator<Integer> constants) {
        TypeKind kind = computed(step.to());
        decode(code, step.from());
        switch (step) {
            case Step.Scale _ -> {
                code.loadLocal(kind, constants.next());
                multiplyAdd(kind == DOUBLE ? code.dsub() : code.fsub(), kind, constants.next(), constants.next());
            }
            case Step.Clamp _ -> {
                code.loadLocal(kind, constants.next()).loadLocal(kind, constants.next());
                call(code.loadLocal(kind, constants.next()), ElementCode.class, "clamp", kind, kind, kind, kind, kind);
            }
            case Step.Round _ ->
                call(code.conversion(kind, DOUBLE), Math.class, "rint", DOUBLE, DOUBLE)
                        .conversion(DOUBLE, kind);
            case Step.Cast(ElementType from, ElementType to) -> {
                code.conversion(computed(from), kind);
                if (from.format() != null && to.format() == null && to.bits() < 32 * kind.slotSize()) {
                    long most = to.kind() == ElementType.NumberKind.SIGNED ? to.mask() >> 1 : to.mask();
                    call(integer(code, kind, most), Math.class, "min", kind, kind, kind);
                    call(integer(code, kind, most == to.mask() ? 0 : ~most), Math.class, "max", kind, kind, kind);
                }
            }
            case Step.Ndtri _ -> throw new IllegalArgumentException("Java has no instruction for ndtri");
        }
        encode(code, step.to(), step.from().format() == null || step.to().bits() == 32);
    }

    /** Generated code calls both overloads. Most values are inside the range, so that case is tested first. */
    static float clamp(float x, float least, float greatest, float ifNan) {
        return x > least && x < greatest ? x : Float.isNaN(x) ? ifNan : Math.min(Math.max(x, least), greatest);
    }

    static double clamp(double x, double least, double greatest, double ifNan) {
        return x > least && x < greatest ? x : Double.isNaN(x) ? ifNan : Math.min(Math.max(x, least), greatest);
    }

    private static void decode(CodeBuilder code, ElementType type) {
        if (type.kind() == ElementType.NumberKind.UNSIGNED && type.bits() == 32) {
            code.i2l().loadConstant(type.mask()).land();
        } else if (type.kind() == ElementType.NumberKind.UNSIGNED) {
            code.loadConstant((int) type.mask()).iand();
        } else if (type.format() == FloatFormat.FLOAT16) {
            call(code, Float.class, "float16ToFloat", FLOAT, SHORT);
        } else if (type.format() == FloatFormat.BFLOAT16) {
            call(code.loadConstant(16).ishl(), Float.class, "intBitsToFloat", FLOAT, INT);
        }
    }

    /**
     * {@code narrows} is false for an integer that is already clamped to its range, where narrowing would only stop
     * vectorisation.
     */
    private static void encode(CodeBuilder code, ElementType type, boolean narrows) {
        if (type.format() == FloatFormat.FLOAT16) {
            call(code, Float.class, "floatToFloat16", SHORT, FLOAT);
        } else if (type.format() == FloatFormat.BFLOAT16) {
            // This form gives every NaN the same bits, which round to the right code.
            call(code, Float.class, "floatToIntBits", INT, FLOAT);
            code.dup().loadConstant(16).ishr().iconst_1().iand().iadd();
            code.loadConstant(0x7FFF).iadd().loadConstant(16).ishr();
        } else if (narrows) {
            code.conversion(computed(type), stored(type));
        }
    }

    private static CodeBuilder integer(CodeBuilder code, TypeKind kind, long value) {
        return kind == LONG ? code.loadConstant(value) : code.loadConstant((int) value);
    }

    static CodeBuilder call(CodeBuilder code, Class<?> owner, String name, TypeKind result, TypeKind... arguments) {
        List<ClassDesc> types = Stream.of(arguments).map(TypeKind::upperBound).toList();
        return code.invokestatic(ClassDesc.of(owner.getName()), name, MethodTypeDesc.of(result.upperBound(), types));
    }
}
