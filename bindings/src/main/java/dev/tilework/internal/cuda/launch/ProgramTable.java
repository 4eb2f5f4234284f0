package dev.tilework.internal.cuda.launch;

import dev.tilework.internal.cuda.launch.Struct.Field;
import dev.tilework.internal.gpu.Instruction;
import dev.tilework.internal.move.Step;
import dev.tilework.internal.number.ElementType;
import dev.tilework.internal.number.FloatFormat;
import java.lang.foreign.MemorySegment;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.function.ToLongFunction;

/** The programs of a launch, as program.cuh reads them. Each stands once, after the constants that it refers to. */
final class ProgramTable {
    private static final Struct INSTRUCTION = new Struct("program.cuh", "Instruction");
    private static final Field OPCODE = INSTRUCTION.field("opcode", 1);
    private static final Field LAST = INSTRUCTION.field("last", 1);
    private static final Field BITS = INSTRUCTION.field("bits", 1);
    private static final Field FLAG = INSTRUCTION.field("flag", 1);
    private static final Field CONSTANTS = INSTRUCTION.field("constants", 4);

    private static final Struct TYPE = new Struct("formats.cuh", "Type");
    private static final Field TYPE_KIND = TYPE.field("kind", 1);
    private static final Field TYPE_FORMAT = TYPE.field("format", 1);
    private static final Field TYPE_BITS = TYPE.field("bits", 1);
    private static final Field TYPE_MANTISSA_BITS = TYPE.field("mantissaBits", 1);
    private static final Field TYPE_MIN_EXPONENT = TYPE.field("minExponent", 4);
    private static final Field TYPE_MAX_CODE = TYPE.field("maxCode", 2);
    private static final Field TYPE_INFINITY_CODE = TYPE.field("infinityCode", 2);
    private static final Field TYPE_NAN_CODE = TYPE.field("nanCode", 2);

    private final Words words = new Words();
    private final IdentityHashMap<List<Instruction>, Integer> places = new IdentityHashMap<>();
    private final int firstWord;
    private final ToLongFunction<FloatFormat> ndtriTables;

    /** The programs will start at {@code firstWord} of the launch's table. */
    ProgramTable(int firstWord, ToLongFunction<FloatFormat> ndtriTables) {
        this.firstWord = firstWord;
        this.ndtriTables = ndtriTables;
    }

    /** The word of the launch's table at which a program starts, or -1 for an empty one. Strips with equal steps share one list. */
    int placeOf(List<Instruction> program) {
        return program.isEmpty() ? -1 : places.computeIfAbsent(program, this::add);
    }

    private int add(List<Instruction> program) {
        int[] constants = new int[program.size()];
        for (int i = 0; i < constants.length; i++) {
            constants[i] = firstWord + words.size();
            addConstants(program.get(i));
        }
        int place = firstWord + words.size();
        for (int i = 0; i < constants.length; i++) {
            Instruction instruction = program.get(i);
            boolean flag = instruction.opcode() == Instruction.Opcode.FLOAT_TO_INTEGER
                    ? instruction.type().kind() == ElementType.Kind.SIGNED
                    : instruction.step() instanceof Step.Scale scale && scale.entries() > 1;
            words.start(INSTRUCTION)
                    .set(OPCODE, instruction.opcode().ordinal())
                    .set(LAST, i == constants.length - 1 ? 1 : 0)
                    .set(BITS, instruction.type().bits())
                    .set(FLAG, flag ? 1 : 0)
                    .set(CONSTANTS, constants[i]);
        }

        return place;
    }

    private void addConstants(Instruction instruction) {
        ElementType type = instruction.type();
        switch (instruction.opcode()) {
            case LOOK_UP_FLOAT -> words.append(MemorySegment.ofArray(type.floatValues()));
            case SCALE_FLOAT, SCALE_DOUBLE -> words.append((Step.Scale) instruction.step());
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
                .set(TYPE_KIND, type.kind().ordinal())
                .set(TYPE_FORMAT, format == null ? FloatFormat.values().length : format.ordinal())
                .set(TYPE_BITS, type.bits());
        if (format != null) {
            words.set(TYPE_MANTISSA_BITS, format.mantissaBits())
                    .set(TYPE_MIN_EXPONENT, format.minExponent())
                    .set(TYPE_MAX_CODE, format.maxCode())
                    .set(TYPE_INFINITY_CODE, format.infinityCode())
                    .set(TYPE_NAN_CODE, format.nanCode());
        }
    }

    void appendTo(Words table) {
        table.append(words);
    }
}
