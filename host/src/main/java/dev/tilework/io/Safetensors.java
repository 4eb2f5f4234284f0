package dev.tilework.io;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import dev.tilework.DType;
import dev.tilework.Tensor;
import dev.tilework.internal.file.AtomicFile;
import dev.tilework.internal.layout.Arguments;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The safetensors format, which names bfloat16, FP8 and FP4 too. */
public final class Safetensors {
    static final String METADATA = "__metadata__";
    static final int MAX_HEADER_BYTES = 16 << 20;

    static final Map<DType, String> NAMES = Map.ofEntries(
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

    private Safetensors() {}

    /**
     * Opens a file and checks its header. Each read maps one tensor, read-only and with no copy. Nothing may shorten the file
     * or write into it while such a tensor is open. Replacing it, as {@link #write} does, is safe.
     */
    public static TensorArchive open(Path file) throws IOException {
        return SafetensorsArchive.open(file);
    }

    /** Writes tensors with no metadata. */
    public static void write(Path file, Map<String, Tensor> tensors) throws IOException {
        write(file, tensors, Map.of());
    }

    /**
     * Writes tensors and text.
     *
     * @throws IllegalArgumentException for a dtype that the format cannot name
     */
    public static void write(Path file, Map<String, Tensor> tensors, Map<String, String> metadata) throws IOException {
        Map<String, Tensor> named = TensorFiles.named(tensors);
        named.forEach(Safetensors::requireWritable);
        if (Math.max(
                        named.size(),
                        Arguments.given("write", "the metadata", metadata).size())
                > SafetensorsArchive.MAX_ENTRIES) {
            throw new IllegalArgumentException(
                    "write: the limit is " + SafetensorsArchive.MAX_ENTRIES + " names; use several files");
        }
        // With the widest types first, every tensor is aligned to its element.
        List<String> byWidth = named.keySet().stream()
                .sorted(Comparator.comparingInt(name -> -named.get(name).dtype().bits()))
                .toList();
        byte[] header = header(named, byWidth, metadata);
        AtomicFile.replace(file, out -> {
            out.write(ByteBuffer.allocate(8)
                    .order(ByteOrder.LITTLE_ENDIAN)
                    .putLong(header.length)
                    .array());
            out.write(header);
            for (String name : byWidth) {
                TensorFiles.writeElements(named.get(name), out);
            }
        });
    }

    private static void requireWritable(String name, Tensor tensor) {
        TensorFiles.writable(tensor);
        if (name.equals(METADATA)) {
            throw new IllegalArgumentException(
                    "write: safetensors keeps the name " + METADATA + " for itself; rename that tensor");
        }
        if (!NAMES.containsKey(tensor.dtype())) {
            throw new IllegalArgumentException(
                    "write: safetensors has no name for " + tensor.dtype() + ", the dtype of "
                            + TensorFileException.quoted(name) + "; "
                            + (tensor.dtype().bits() >= 8 ? "use Npy.writeRaw" : "cast to a wider type")
                            + ", or write toByteArray() as uint8");
        }
    }

    private static byte[] header(Map<String, Tensor> tensors, List<String> dataOrder, Map<String, String> metadata)
            throws IOException {
        Map<String, long[]> ranges = new HashMap<>();
        long end = 0;
        for (String name : dataOrder) {
            long start = end;
            end += TensorFiles.writable(tensors.get(name)).bytes();
            ranges.put(name, new long[] {start, end});
        }
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (JsonGenerator json = new JsonFactory().createGenerator(bytes)) {
            json.writeStartObject();
            if (!metadata.isEmpty()) {
                json.writeObjectFieldStart(METADATA);
                for (Map.Entry<String, String> entry : metadata.entrySet()) {
                    TensorFiles.requireText("a metadata key", entry.getKey());
                    TensorFiles.requireText("a metadata value", entry.getValue());
                    json.writeStringField(entry.getKey(), entry.getValue());
                }
                json.writeEndObject();
            }
            for (Map.Entry<String, Tensor> entry : tensors.entrySet()) {
                json.writeObjectFieldStart(entry.getKey());
                json.writeStringField("dtype", NAMES.get(entry.getValue().dtype()));
                json.writeFieldName("shape");
                json.writeArray(entry.getValue().shape(), 0, entry.getValue().rank());
                json.writeFieldName("data_offsets");
                json.writeArray(ranges.get(entry.getKey()), 0, 2);
                json.writeEndObject();
            }
            json.writeEndObject();
        }
        bytes.writeBytes(" ".repeat(Math.floorMod(-bytes.size(), 8)).getBytes(UTF_8));
        if (bytes.size() > MAX_HEADER_BYTES) {
            throw new IllegalArgumentException("write: the header would be " + bytes.size()
                    + " bytes, and the limit is " + MAX_HEADER_BYTES + "; use several files");
        }
        return bytes.toByteArray();
    }
}
