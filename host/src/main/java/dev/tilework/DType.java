package dev.tilework;

import dev.tilework.internal.layout.Arguments;
import dev.tilework.internal.number.ElementType;
import dev.tilework.internal.number.ElementType.NumberKind;
import dev.tilework.internal.number.FloatFormat;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;

/** The type of a tensor's elements. The 4-bit types pack two to a byte, the even element in the low half. */
public enum DType {
    BOOL(8, NumberKind.BOOL, null),
    INT8(8, NumberKind.SIGNED, null),
    INT16(16, NumberKind.SIGNED, null),
    INT32(32, NumberKind.SIGNED, null),
    INT64(64, NumberKind.SIGNED, null),
    UINT8(8, NumberKind.UNSIGNED, null),
    UINT16(16, NumberKind.UNSIGNED, null),
    UINT32(32, NumberKind.UNSIGNED, null),
    UINT64(64, NumberKind.UNSIGNED, null),
    FLOAT16(16, NumberKind.FLOAT, FloatFormat.FLOAT16),
    BFLOAT16(16, NumberKind.FLOAT, FloatFormat.BFLOAT16),
    FLOAT32(32, NumberKind.FLOAT, FloatFormat.FLOAT32),
    FLOAT64(64, NumberKind.FLOAT, FloatFormat.FLOAT64),
    /** Two float16, real first. */
    COMPLEX32(32, NumberKind.COMPLEX, FloatFormat.FLOAT16),
    COMPLEX64(64, NumberKind.COMPLEX, FloatFormat.FLOAT32),
    COMPLEX128(128, NumberKind.COMPLEX, FloatFormat.FLOAT64),
    FLOAT8_E4M3FN(8, NumberKind.FLOAT, FloatFormat.E4M3FN),
    FLOAT8_E5M2(8, NumberKind.FLOAT, FloatFormat.E5M2),
    /** Powers of two only, with a NaN and no zero. */
    FLOAT8_E8M0(8, NumberKind.FLOAT, FloatFormat.E8M0),
    HIFLOAT8(8, NumberKind.FLOAT, FloatFormat.HIFLOAT8),
    FLOAT4_E2M1(4, NumberKind.FLOAT, FloatFormat.E2M1),
    FLOAT4_E1M2(4, NumberKind.FLOAT, FloatFormat.E1M2);

    private static final Map<ElementType, DType> BY_TYPE = new HashMap<>();

    static {
        for (DType dtype : values()) {
            BY_TYPE.put(dtype.type, dtype);
        }
    }

    @SuppressWarnings("ImmutableEnumChecker") // It is a record of constants.
    final ElementType type;

    DType(int bits, NumberKind kind, FloatFormat format) {
        type = new ElementType(name().toLowerCase(Locale.ROOT), bits, kind, format);
    }

    /** The dtype of a name such as {@code float32}, in any case. */
    public static DType named(String name) {
        Arguments.given("named", "the name", name);
        for (DType dtype : values()) {
            if (dtype.name().equalsIgnoreCase(name.strip())) {
                return dtype;
            }
        }
        throw new IllegalArgumentException("unknown dtype '" + name + "'; use one of " + Arrays.toString(values()));
    }

    static DType of(ElementType type) {
        return BY_TYPE.get(type);
    }

    /** Bits in one element. */
    public int bits() {
        return type.bits();
    }

    /** The name in lower case, as NumPy spells it. */
    @Override
    public String toString() {
        return type.name();
    }
}
