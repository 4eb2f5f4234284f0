package dev.tilework.io;

import dev.tilework.DType;
import java.util.Map;
import java.util.Optional;

/** The format's names for dtypes. */
final class SafetensorsTypes {
    private static final Map<DType, String> NAMES = Map.ofEntries(
            Map.entry(DType.BOOL, "BOOL"),
            Map.entry(DType.INT8, "I8"),
            Map.entry(DType.INT16, "I16"),
            Map.entry(DType.INT32, "I32"),
            Map.entry(DType.INT64, "I64"),
            Map.entry(DType.UINT8, "U8"),
            Map.entry(DType.UINT16, "U16"),
            Map.entry(DType.UINT32, "U32"),
            Map.entry(DType.UINT64, "U64"),
            Map.entry(DType.FLOAT16, "F16"),
            Map.entry(DType.BFLOAT16, "BF16"),
            Map.entry(DType.FLOAT32, "F32"),
            Map.entry(DType.FLOAT64, "F64"),
            Map.entry(DType.COMPLEX64, "C64"),
            Map.entry(DType.FLOAT8_E4M3FN, "F8_E4M3"),
            Map.entry(DType.FLOAT8_E5M2, "F8_E5M2"),
            Map.entry(DType.FLOAT8_E8M0, "F8_E8M0"),
            Map.entry(DType.FLOAT4_E2M1, "F4"));

    private SafetensorsTypes() {}

    static Optional<DType> named(String name) {
        return NAMES.entrySet().stream()
                .filter(known -> known.getValue().equals(name))
                .map(Map.Entry::getKey)
                .findFirst();
    }

    static String describe(DType dtype, String tensorName) {
        if (!NAMES.containsKey(dtype)) {
            throw new IllegalArgumentException("write: safetensors has no name for " + dtype + ", the dtype of "
                    + TensorFileException.quoted(tensorName) + "; "
                    + (dtype.bits() >= 8 ? "use Npy.writeRaw or Npz.writeRaw" : "cast to a wider type")
                    + ", or write toByteArray() as uint8");
        }
        return NAMES.get(dtype);
    }
}
