package dev.tilework.internal.gpu.convert;

import dev.tilework.internal.gpu.common.Kernel.Opcode;
import dev.tilework.internal.move.Step;
import dev.tilework.internal.number.ElementType;
import dev.tilework.internal.number.FloatFormat;
import java.util.ArrayList;
import java.util.List;

/** Turns steps into the convert kernels' instructions. Common casts take one or two cheap ones, and the rest a general one. */
final class Lowering {
    private final List<Instruction> program = new ArrayList<>();
    private Step step;

    private Lowering() {}

    static List<Instruction> of(List<Step> steps) {
        Lowering lowering = new Lowering();
        for (Step step : steps) {
            lowering.step = step;
            switch (step) {
                case Step.Cast cast -> lowering.cast(cast.from(), cast.to());
                case Step.Scale scale -> lowering.onFloats(scale.from(), Opcode.SCALE_FLOAT, Opcode.SCALE_DOUBLE);
                case Step.Clamp clamp
                when clamp.from().format() == null -> lowering.add(Opcode.CLAMP_INTEGER, clamp.from());
                case Step.Clamp clamp -> lowering.onFloats(clamp.from(), Opcode.CLAMP_FLOAT, Opcode.CLAMP_DOUBLE);
                case Step.Round round -> lowering.onFloats(round.from(), Opcode.ROUND_FLOAT, Opcode.ROUND_DOUBLE);
                case Step.Ndtri ndtri -> lowering.ndtri(ndtri.from());
            }
        }
        return lowering.program;
    }

    private void cast(ElementType from, ElementType to) {
        if (from.format() == null && to.format() == null) {
            betweenIntegers(from, to);
        } else if (from.isExactInFloat() || (from.bits() == 32 && to.format() == FloatFormat.FLOAT32)) {
            toFloat(from);
            fromFloat(to);
        } else if (from.format() == FloatFormat.FLOAT64 && to.format() == FloatFormat.FLOAT32) {
            add(Opcode.DOUBLE_TO_FLOAT, from);
        } else if (from.isExactInLong() && to.format() != null && to.bits() >= 32) {
            extend(from);
            add(to.bits() == 32 ? Opcode.LONG_TO_FLOAT : Opcode.LONG_TO_DOUBLE, from);
        } else {
            add(Opcode.ANY_CAST, from);
        }
    }

    private void betweenIntegers(ElementType from, ElementType to) {
        if (to.kind() == ElementType.NumberKind.BOOL) {
            add(Opcode.NONZERO, from);
            return;
        }
        extend(from);
        if (to.bits() < Long.SIZE) {
            add(Opcode.KEEP_LOW_BITS, to);
        }
    }

    private void extend(ElementType integer) {
        if (integer.kind() == ElementType.NumberKind.BOOL) {
            add(Opcode.NONZERO, integer);
        } else if (integer.kind() == ElementType.NumberKind.SIGNED && integer.bits() < Long.SIZE) {
            add(Opcode.SIGN_EXTEND, integer);
        }
    }

    private void toFloat(ElementType from) {
        if (from.format() == null) {
            if (from.bits() < Integer.SIZE) {
                extend(from);
            }
            add(from.kind() == ElementType.NumberKind.SIGNED ? Opcode.SIGNED_TO_FLOAT : Opcode.UNSIGNED_TO_FLOAT, from);
        } else if (from.bits() == 16) {
            add(from.format() == FloatFormat.FLOAT16 ? Opcode.HALF_TO_FLOAT : Opcode.BFLOAT_TO_FLOAT, from);
        } else if (from.bits() < 16) {
            add(Opcode.LOOK_UP_FLOAT, from);
        }
    }

    private void fromFloat(ElementType to) {
        if (to.format() == null) {
            if (to.isExactInInt()) {
                add(Opcode.FLOAT_TO_INTEGER, to);
                return;
            }
        } else if (to.format() != FloatFormat.E8M0 && to.format() != FloatFormat.HIFLOAT8) {
            switch (to.bits()) {
                case 64 -> add(Opcode.FLOAT_TO_DOUBLE, to);
                case 32 -> {}
                case 16 -> add(to.format() == FloatFormat.FLOAT16 ? Opcode.FLOAT_TO_HALF : Opcode.FLOAT_TO_BFLOAT, to);
                default -> add(Opcode.FLOAT_TO_SMALL, to);
            }
            return;
        }
        add(Opcode.ANY_CAST, ElementType.FLOAT32);
    }

    private void onFloats(ElementType type, Opcode narrow, Opcode wide) {
        if (type.bits() == 64) {
            add(wide, type);
            return;
        }
        toFloat(type);
        add(narrow, type);
        fromFloat(type);
    }

    private void ndtri(ElementType type) {
        add(
                type.bits() == 16 ? Opcode.NDTRI_TABLE : type.bits() == 32 ? Opcode.NDTRI_FLOAT : Opcode.NDTRI_DOUBLE,
                type);
    }

    private void add(Opcode opcode, ElementType type) {
        program.add(new Instruction(opcode, type, step));
    }
}
