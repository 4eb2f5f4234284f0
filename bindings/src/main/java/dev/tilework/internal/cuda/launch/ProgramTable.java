package dev.tilework.internal.cuda.launch;

import static dev.tilework.internal.cuda.launch.Structs.INSTRUCTION;
import static dev.tilework.internal.cuda.launch.Structs.TYPE;

import dev.tilework.internal.gpu.common.Kernel;
import dev.tilework.internal.gpu.convert.Instruction;
import dev.tilework.internal.move.Step;
import dev.tilework.internal.number.ElementType;
import dev.tilework.internal.number.FloatFormat;
import java.lang.foreign.MemorySegment;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.function.ToLongFunction;

/** The programs of a launch, as program.cuh reads them. Each is written once, after the constants that it refers to. */
final class ProgramTable {

    private final StructWriter words;
    private final IdentityHashMap<List<Instruction>, Integer> places = new IdentityHashMap<>();

    private final ToLongFunction<FloatFormat> ndtriTables;

    /** Each program is appended to these words when its place is first asked for. */
    ProgramTable(StructWriter words, ToLongFunction<FloatFormat> ndtriTables) {
        this.words = words;
        this.ndtriTables = ndtriTables;
    }

    /** The word of the launch's table at which a program starts, if it is not empty. ConvertTiling with equal steps share one list. */
    int placeOf(List<Instruction> program) {
        return program.isEmpty() ? Kernel.NO_PROGRAM : places.computeIfAbsent(program, this::add);
    }

    private int add(List<Instruction> program) {
        int[] constants = new int[program.size()];
        for (int i = 0; i < constants.length; i++) {
            constants[i] = words.size();
            addConstants(program.get(i));
        }
        int place = words.size();
        for (int i = 0; i < constants.length; i++) {
            Instruction instruction = program.get(i);
            boolean flag = instruction.opcode() == Kernel.Opcode.FLOAT_TO_INTEGER
                    ? instruction.type().kind() == ElementType.NumberKind.SIGNED
                    : instruction.step() instanceof Step.Scale scale && scale.entries() > 1;
            words.start(INSTRUCTION)
                    .set(INSTRUCTION.opcode, instruction.opcode().ordinal())
                    .set(INSTRUCTION.last, i == constants.length - 1 ? 1 : 0)
                    .set(INSTRUCTION.bits, instruction.type().bits())
                    .set(INSTRUCTION.flag, flag ? 1 : 0)
                    .set(INSTRUCTION.constants, constants[i]);
        }

        return place;
    }

    private void addConstants(Instruction instruction) {
        ElementType type = instruction.type();
        switch (instruction.opcode()) {
            case LOOK_UP_FLOAT -> words.append(MemorySegment.ofArray(type.floatValues()));
            case SCALE_FLOAT, SCALE_DOUBLE -> words.append((Step.Scale) instruction.step());
            case CLAMP_INTEGER, CLAMP_FLOAT, CLAMP_DOUBLE -> words.append((Step.Clamp) instruction.step());
            case NDTRI_TABLE -> words.start(1).set(0, Long.BYTES, ndtriTables.applyAsLong(type.format()));
            case FLOAT_TO_SMALL -> addType(type);
            case ANY_CAST -> {
                addType(type);
                addType(instruction.step().to());
            }
            default -> {}
        }
    }

    /** The two widest formats do not use their codes, which are cut to 16 bits. */
    private void addType(ElementType type) {
        FloatFormat format = type.format();
        words.start(TYPE)
                .set(TYPE.kind, Kernel.KindCode.valueOf(type.kind().name()).ordinal())
                .set(
                        TYPE.format,
                        (format == null ? Kernel.Format.NO_FORMAT : Kernel.Format.valueOf(format.name())).ordinal())
                .set(TYPE.bits, type.bits());
        if (format != null) {
            words.set(TYPE.mantissaBits, format.mantissaBits())
                    .set(TYPE.minExponent, format.minExponent())
                    .set(TYPE.maxCode, format.maxCode())
                    .set(TYPE.infinityCode, format.infinityCode())
                    .set(TYPE.nanCode, format.nanCode());
        }
    }
}
