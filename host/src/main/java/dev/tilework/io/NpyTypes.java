package dev.tilework.io;

import dev.tilework.DType;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** NumPy's descr strings. */
final class NpyTypes {
    private static final Pattern DESCR = Pattern.compile("[<>|=]?([a-zA-Z?])(\\d{0,9})(\\[.*])?");
    private static final Map<String, DType> NAMED = Map.ofEntries(
            Map.entry("b1", DType.BOOL),
            Map.entry("i1", DType.INT8),
            Map.entry("i2", DType.INT16),
            Map.entry("i4", DType.INT32),
            Map.entry("i8", DType.INT64),
            Map.entry("u1", DType.UINT8),
            Map.entry("u2", DType.UINT16),
            Map.entry("u4", DType.UINT32),
            Map.entry("u8", DType.UINT64),
            Map.entry("f2", DType.FLOAT16),
            Map.entry("f4", DType.FLOAT32),
            Map.entry("f8", DType.FLOAT64),
            Map.entry("c8", DType.COMPLEX64),
            Map.entry("c16", DType.COMPLEX128));

    private NpyTypes() {}

    static Optional<DType> named(String descr) {
        return Optional.ofNullable(NAMED.get(code(DESCR.matcher(descr))));
    }

    private static String code(Matcher parts) {
        return !parts.matches() ? "" : parts.group(1).equals("?") ? "b1" : parts.group(1) + parts.group(2);
    }

    /** The dtype of a descr, where {@code given}, unless null, is the dtype that the caller says it is. */
    static DType resolve(String source, String descr, DType given) throws TensorFileException {
        Matcher parts = DESCR.matcher(descr);
        String code = code(parts);
        String shown = "dtype " + TensorFileException.quoted(descr);
        DType named = NAMED.get(code);
        if (named != null && given != null && given != named) {
            throw new TensorFileException(
                    source, "it holds " + named + ", not " + given + "; a dtype can be given only for raw bytes");
        }
        if (named != null) {
            return named;
        }
        // ml_dtypes saves float8_e5m2 as f1, and its other types as raw bytes.
        if (!code.matches("V\\d+|f1")) {
            String kind =
                    switch (code.isEmpty() ? ' ' : code.charAt(0)) {
                        case 'O' -> "an object array";
                        case 'U', 'S', 'a' -> "text";
                        case 'M', 'm' -> "dates or durations";
                        default -> "not a type that Tilework has";
                    };
            throw new TensorFileException(source, shown + " is " + kind + ", which cannot be read as a tensor");
        }
        if (given == null) {
            throw new TensorFileException(
                    source,
                    shown + " is raw bytes and does not say which type they are; give the dtype,"
                            + " as in --dtype bfloat16 or Npy.read(path, DType.BFLOAT16)");
        }
        if (given.bits() < 8) {
            throw new TensorFileException(
                    source, "raw bytes may hold one " + given + " each or two; use .safetensors for 4-bit types");
        }
        if (given.bits() != 8L * Integer.parseInt(parts.group(2))) {
            throw new TensorFileException(
                    source,
                    shown + " has elements of " + parts.group(2) + " bytes, but " + given + " has " + given.bits() / 8);
        }
        return given;
    }

    /** With {@code raw}, a type that NumPy cannot name is described as raw bytes. */
    static String describe(DType dtype, boolean raw) {
        for (Map.Entry<String, DType> entry : NAMED.entrySet()) {
            if (entry.getValue() == dtype) {
                return (dtype.bits() == 8 ? "|" : "<") + entry.getKey();
            }
        }
        if (raw && dtype.bits() >= 8) {
            return "<V" + dtype.bits() / 8;
        }
        throw new IllegalArgumentException(
                "write: NumPy's formats have no name for " + dtype + "; use .safetensors, cast to a wider type, or "
                        + (dtype.bits() >= 8
                                ? "write raw bytes with Npy.writeRaw or Npz.writeRaw"
                                : "write toByteArray() as uint8"));
    }
}
