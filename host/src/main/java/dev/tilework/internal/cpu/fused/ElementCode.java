package dev.tilework.internal.cpu.fused;

import static java.lang.constant.ConstantDescs.CD_Double;
import static java.lang.constant.ConstantDescs.CD_Float;
import static java.lang.constant.ConstantDescs.CD_double;
import static java.lang.constant.ConstantDescs.CD_float;
import static java.lang.constant.ConstantDescs.CD_int;
import static java.lang.constant.ConstantDescs.CD_long;
import static java.lang.constant.ConstantDescs.CD_short;

import dev.tilework.internal.move.Step;
import dev.tilework.internal.number.ElementType;
import dev.tilework.internal.number.FloatFormat;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.TypeKind;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.util.List;
import java.util.function.IntConsumer;

/** The bytecode for those steps that Java has an instruction for. Between steps a value is a long, a float or a double. */
final class ElementCode {
    private static final ClassDesc MATH = ClassDesc.of(Math.class.getName());

    private ElementCode() {}

    static boolean takes(List<Step> steps) {
        for (Step step : steps) {
            boolean takes = isJavas(step.from())
                    && isJavas(step.to())
                    && switch (step) {
                        case Step.Cast(ElementType from, ElementType to) ->
                            to.format() == null ? from.format() == null : to.bits() > 16 || from.isExactInFloat();
                        case Step.Scale _ -> true;
                        case Step.Ndtri _ -> false;
                    };
            if (!takes) {
                return false;
            }
        }
        return true;
    }

    private static boolean isJavas(ElementType type) {
        return switch (type.kind()) {
            case SIGNED, UNSIGNED -> type.bits() >= 8 && type.isExactInLong();
            case FLOAT -> type.bits() >= 32 || type.format() == FloatFormat.FLOAT16;
            case BOOL, COMPLEX -> false;
        };
    }

    /**
     * Takes a long whose low bits are an element, and leaves one whose low bits are the result.
     *
     * @param constant pushes the bits of the steps' constant of a number
     */
    static void convert(CodeBuilder code, List<Step> steps, IntConsumer constant) {
        int constants = 0;
        for (Step step : steps) {
            decode(code, step.from());
            switch (step) {
                case Step.Scale scale -> {
                    scale(code, scale, constant, constants);
                    constants += 3;
                }
                case Step.Cast _ -> {
                    if (kindOf(step.from()) != kindOf(step.to())) {
                        code.conversion(kindOf(step.from()), kindOf(step.to()));
                    }
                }
                case Step.Ndtri _ -> throw new IllegalArgumentException("Java has no instruction for ndtri");
            }
            encode(code, step.to());
        }
    }

    private static TypeKind kindOf(ElementType type) {
        return type.format() == null ? TypeKind.LONG : type.bits() == 64 ? TypeKind.DOUBLE : TypeKind.FLOAT;
    }

    private static void decode(CodeBuilder code, ElementType type) {
        if (type.kind() == ElementType.Kind.UNSIGNED) {
            code.loadConstant(type.mask()).land();
        } else if (type.format() == null) {
            code.loadConstant(Long.SIZE - type.bits())
                    .lshl()
                    .loadConstant(Long.SIZE - type.bits())
                    .lshr();
        } else if (type.bits() == 64) {
            code.invokestatic(CD_Double, "longBitsToDouble", MethodTypeDesc.of(CD_double, CD_long));
        } else if (type.bits() == 32) {
            code.l2i().invokestatic(CD_Float, "intBitsToFloat", MethodTypeDesc.of(CD_float, CD_int));
        } else {
            code.l2i().i2s().invokestatic(CD_Float, "float16ToFloat", MethodTypeDesc.of(CD_float, CD_short));
        }
    }

    private static void encode(CodeBuilder code, ElementType type) {
        if (type.format() == null) {
            return;
        } else if (type.bits() == 64) {
            code.invokestatic(CD_Double, "doubleToRawLongBits", MethodTypeDesc.of(CD_long, CD_double));
        } else if (type.bits() == 32) {
            code.invokestatic(CD_Float, "floatToRawIntBits", MethodTypeDesc.of(CD_int, CD_float))
                    .i2l();
        } else {
            code.invokestatic(CD_Float, "floatToFloat16", MethodTypeDesc.of(CD_short, CD_float))
                    .i2l();
        }
    }

    private static void scale(CodeBuilder code, Step.Scale step, IntConsumer constant, int first) {
        for (int i = 0; i < 3; i++) {
            constant.accept(first + i);
            decode(code, step.isWide() ? step.from() : ElementType.FLOAT32);
            if (i == 0 && step.isWide()) {
                code.dsub();
            } else if (i == 0) {
                code.fsub();
            }
        }
        ClassDesc type = step.isWide() ? CD_double : CD_float;
        code.invokestatic(MATH, "fma", MethodTypeDesc.of(type, type, type, type));
    }
}
