package dev.tilework.io;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import dev.tilework.internal.layout.Shapes;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.CharacterCodingException;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.SequencedMap;

/** The start of a safetensors file: a length, and that much JSON. */
final class SafetensorsHeader {
    static final String METADATA = "__metadata__";

    /** Its range counts from the end of the header. */
    record TensorEntry(String dtype, long[] shape, long start, long end) {}

    final SequencedMap<String, TensorEntry> entries = new LinkedHashMap<>();
    final SequencedMap<String, String> metadata = new LinkedHashMap<>();
    final long dataStart;
    final long dataBytes;
    private final String source;

    /** Reads a header, and checks it against the size of the whole where that is known. */
    SafetensorsHeader(Inflow flow, HeapBudget budget) throws IOException {
        source = flow.source();
        byte[] start = flow.in().readNBytes(8);
        long length = ByteBuffer.wrap(Arrays.copyOf(start, 8))
                .order(ByteOrder.LITTLE_ENDIAN)
                .getLong();
        boolean sized = flow.size() != Inflow.UNKNOWN;
        if (start.length < 8 || length < 2 || length > (sized ? flow.size() - 8 : 1L << 32)) {
            String other = Impostors.describe(start, flow.in());
            throw bad("not a safetensors file"
                    + (other.isEmpty()
                            ? ", or a truncated one: it does not start with the length of a header that fits"
                            : other));
        }
        if (length > HeaderJson.MAX_BYTES) {
            throw bad("its header has " + length + " bytes, and the limit is " + HeaderJson.MAX_BYTES);
        }
        try (JsonParser json = HeaderJson.FACTORY.createParser(
                new InputStreamReader(budget.metered(flow.next(length)), UTF_8.newDecoder()))) {
            parse(json, budget);
        } catch (CharacterCodingException e) {
            throw bad("not a safetensors file, or a damaged one: its header is not UTF-8");
        } catch (StreamConstraintsException e) {
            throw bad("its header is past a limit: " + TensorFileException.quoted(e.getOriginalMessage()));
        } catch (JsonProcessingException e) {
            throw bad("not a safetensors file: its header is not the JSON expected: "
                    + TensorFileException.quoted(e.getOriginalMessage()));
        }
        dataStart = 8 + length;
        dataBytes = checkedEnd();
        long present = flow.size() - dataStart;
        if (sized && dataBytes != present) {
            throw bad((dataBytes > present ? "it is truncated" : "it has extra bytes") + ": its tensors take "
                    + dataBytes + " bytes, and " + present + " follow the header");
        }
    }

    private void parse(JsonParser json, HeapBudget budget) throws IOException {
        expect(json.nextToken() == JsonToken.START_OBJECT, "an object", null);
        for (String name = json.nextFieldName(); name != null; name = json.nextFieldName()) {
            JsonToken token = json.nextToken();
            if (name.equals(METADATA) && token == JsonToken.VALUE_NULL) {
                continue;
            }
            expect(token == JsonToken.START_OBJECT, "an object", name);
            if (name.equals(METADATA)) {
                for (String key = json.nextFieldName(); key != null; key = json.nextFieldName()) {
                    expect(json.nextToken() == JsonToken.VALUE_STRING, "text as the metadata", key);
                    String text = json.getText();
                    if (!budget.put(metadata, key, text, 2L * text.length())) {
                        throw bad(HeaderJson.twice(key));
                    }
                }
            } else {
                TensorEntry entry = entry(json, name);
                long bytes = 8L * entry.shape().length + 2L * entry.dtype().length() + 64;
                if (!budget.put(entries, name, entry, bytes)) {
                    throw bad(HeaderJson.twice(name));
                }
            }
        }
        expect(json.nextToken() == null, "nothing after its object", null);
    }

    private TensorEntry entry(JsonParser json, String name) throws IOException {
        String dtype = null;
        long[] shape = null;
        long[] range = null;
        for (String field = json.nextFieldName(); field != null; field = json.nextFieldName()) {
            json.nextToken();
            switch (field) {
                case "dtype" -> dtype = json.currentToken() == JsonToken.VALUE_STRING ? json.getText() : null;
                case "shape" -> shape = sizes(json, name);
                case "data_offsets" -> range = sizes(json, name);
                default -> {}
            }
            json.skipChildren();
        }
        expect(
                dtype != null && shape != null && range != null && range.length == 2,
                "a dtype, a shape and two data_offsets",
                name);
        return new TensorEntry(dtype, shape, range[0], range[1]);
    }

    private long[] sizes(JsonParser json, String name) throws IOException {
        long[] values = new long[Shapes.MAX_RANK];
        int count = 0;
        boolean list = json.currentToken() == JsonToken.START_ARRAY;
        while (list && json.nextToken() == JsonToken.VALUE_NUMBER_INT && count < values.length) {
            values[count++] = json.getLongValue();
        }
        expect(json.currentToken() == JsonToken.END_ARRAY, "lists of at most " + Shapes.MAX_RANK + " integers", name);
        return Arrays.copyOf(values, count);
    }

    /** The format has the tensors cover the data exactly, so that no file hides other content. */
    private long checkedEnd() throws IOException {
        long end = 0;
        Comparator<TensorEntry> inFileOrder =
                Comparator.comparingLong(TensorEntry::start).thenComparingLong(TensorEntry::end);
        for (Map.Entry<String, TensorEntry> item : entries.entrySet().stream()
                .sorted(Map.Entry.comparingByValue(inFileOrder))
                .toList()) {
            TensorEntry entry = item.getValue();
            if (entry.start() != end || entry.end() < end) {
                throw bad("the data of " + TensorFileException.quoted(item.getKey())
                        + " overlaps another tensor's or leaves a gap: it is at " + entry.start() + " to " + entry.end()
                        + ", and should start at " + end);
            }
            end = entry.end();
        }
        return end;
    }

    private void expect(boolean holds, String what, String name) throws TensorFileException {
        if (!holds) {
            throw bad("not a safetensors file: its header should have " + what
                    + (name == null ? "" : " for " + TensorFileException.quoted(name)));
        }
    }

    private TensorFileException bad(String why) {
        return new TensorFileException(source, why);
    }

    /** A header whose length keeps the data aligned to 8 bytes. */
    static byte[] of(Map<String, TensorEntry> entries, Map<String, String> metadata) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        bytes.writeBytes(new byte[8]);
        try (JsonGenerator json = HeaderJson.FACTORY.createGenerator(bytes)) {
            json.writeStartObject();
            if (!metadata.isEmpty()) {
                json.writeObjectFieldStart(METADATA);
                for (Map.Entry<String, String> item : metadata.entrySet()) {
                    json.writeStringField(item.getKey(), item.getValue());
                }
                json.writeEndObject();
            }
            for (Map.Entry<String, TensorEntry> item : entries.entrySet()) {
                TensorEntry entry = item.getValue();
                json.writeObjectFieldStart(item.getKey());
                json.writeStringField("dtype", entry.dtype());
                json.writeFieldName("shape");
                json.writeArray(entry.shape(), 0, entry.shape().length);
                json.writeFieldName("data_offsets");
                json.writeArray(new long[] {entry.start(), entry.end()}, 0, 2);
                json.writeEndObject();
            }
            json.writeEndObject();
        }
        bytes.writeBytes(" ".repeat(Math.floorMod(-bytes.size(), 8)).getBytes(UTF_8));
        int length = bytes.size() - 8;
        if (length > HeaderJson.MAX_BYTES) {
            throw new IllegalArgumentException("write: the header would be " + length + " bytes, and the limit is "
                    + HeaderJson.MAX_BYTES + "; use several files");
        }
        return ByteBuffer.wrap(bytes.toByteArray())
                .order(ByteOrder.LITTLE_ENDIAN)
                .putLong(length)
                .array();
    }
}
