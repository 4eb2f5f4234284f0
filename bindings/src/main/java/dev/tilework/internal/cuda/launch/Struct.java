package dev.tilework.internal.cuda.launch;

import static java.lang.Math.ceilDiv;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** The layout of one C++ struct of the kernels. A test compiles each one's offsets and sizes against its source. */
final class Struct {
    /** Every struct with a {@code Table} ends within the 4 KiB of parameters that any driver takes. */
    static final int INTERNAL_TABLE_WORDS = 499;

    static final Struct DIVISOR = new Struct("geometry.cuh", "Divisor");
    static final Field DIVISOR_VALUE = DIVISOR.field("value", 4);
    static final Field DIVISOR_MAGIC = DIVISOR.field("magic", 4);

    static final Struct TABLE = new Struct("geometry.cuh", "Table");
    static final Field TABLE_EXTERNAL = TABLE.field("external", 8);
    static final Field TABLE_INTERNAL = TABLE.field("internal", 8 * INTERNAL_TABLE_WORDS);

    record Field(String name, int offset, int bytes) {
        /** One number of this array. */
        Field element(int index, int size) {
            return new Field(name, offset + index * size, size);
        }

        /** A field of one struct of this array. */
        Field element(int index, Struct type, Field member) {
            return new Field(member.name, offset + index * Long.BYTES * type.words() + member.offset, member.bytes);
        }
    }

    final String file;
    final String name;
    final List<Field> fields = new ArrayList<>();
    private int end;

    Struct(String file, String name) {
        this.file = file;
        this.name = name;
    }

    /** Declares the next field, which is aligned to its size, up to 8. */
    Field field(String fieldName, int bytes) {
        int alignment = Math.min(bytes, Long.BYTES);
        Field field = new Field(fieldName, ceilDiv(end, alignment) * alignment, bytes);
        fields.add(field);
        end = field.offset() + bytes;
        return field;
    }

    Field field(String fieldName, Struct type) {
        return field(fieldName, Long.BYTES * type.words());
    }

    /** Declares the next fields, of 32 bits each. */
    List<Field> numbers(String... names) {
        return Stream.of(names).map(each -> field(each, Integer.BYTES)).toList();
    }

    /** The size in 64-bit words. */
    int words() {
        return ceilDiv(end, Long.BYTES);
    }
}
