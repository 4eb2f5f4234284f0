package dev.tilework.io;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import dev.tilework.DType;
import dev.tilework.Tensor;
import dev.tilework.internal.layout.Shapes;
import dev.tilework.internal.layout.Spec;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** An open safetensors file. */
final class SafetensorsArchive implements TensorArchive {
    /** With tensors and metadata keys bounded, a header fits a small heap. */
    static final int MAX_ENTRIES = 200_000;

    private static final JsonFactory JSON = JsonFactory.builder()
            .disable(JsonFactory.Feature.CANONICALIZE_FIELD_NAMES)
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxNestingDepth(16)
                    .maxNameLength(Safetensors.MAX_HEADER_BYTES)
                    .build())
            .build();

    private record Entry(String dtype, long[] shape, long start, long end) {}

    private final Path file;
    private final FileChannel channel;
    private final Map<String, Entry> entries = new LinkedHashMap<>();
    private final Map<String, String> metadata = new LinkedHashMap<>();
    private final long dataStart;

    private SafetensorsArchive(Path file, FileChannel channel) throws IOException {
        this.file = file;
        this.channel = channel;
        InputStream in = Channels.newInputStream(channel);
        long length = ByteBuffer.wrap(Arrays.copyOf(in.readNBytes(8), 8))
                .order(ByteOrder.LITTLE_ENDIAN)
                .getLong();
        if (length < 2 || length > channel.size() - 8) {
            throw bad("not a safetensors file, or a truncated one: it has " + channel.size()
                    + " bytes, and does not start with the length of a header that fits");
        }
        if (length > Safetensors.MAX_HEADER_BYTES) {
            throw bad("its header has " + length + " bytes, and the limit is " + Safetensors.MAX_HEADER_BYTES);
        }
        dataStart = 8 + length;
        try (JsonParser json = JSON.createParser(new String(in.readNBytes((int) length), UTF_8))) {
            parse(json);
        } catch (JsonProcessingException e) {
            throw bad("not a safetensors file: its header is not the JSON expected: "
                    + TensorFileException.quoted(e.getOriginalMessage()));
        }
        checkRanges();
    }

    static SafetensorsArchive open(Path file) throws IOException {
        FileChannel channel = TensorFiles.open(file);
        try {
            return new SafetensorsArchive(file, channel);
        } catch (IOException | RuntimeException e) {
            channel.close();
            throw e;
        }
    }

    private void parse(JsonParser json) throws IOException {
        expect(json.nextToken() == JsonToken.START_OBJECT, "an object");
        for (String name = json.nextFieldName(); name != null; name = json.nextFieldName()) {
            JsonToken token = json.nextToken();
            if (name.equals(Safetensors.METADATA) && token == JsonToken.VALUE_NULL) {
                continue;
            }
            expect(token == JsonToken.START_OBJECT, "an object for " + TensorFileException.quoted(name));
            if (name.equals(Safetensors.METADATA)) {
                for (String key = json.nextFieldName(); key != null; key = json.nextFieldName()) {
                    expect(
                            json.nextToken() == JsonToken.VALUE_STRING,
                            "text for the metadata key " + TensorFileException.quoted(key));
                    put(metadata, key, json.getText());
                }
            } else {
                put(entries, name, entry(json, name));
            }
        }
        expect(json.nextToken() == null, "nothing after its object");
    }

    private <V> void put(Map<String, V> map, String key, V value) throws TensorFileException {
        if (map.put(key, value) != null) {
            throw bad("its header has the name " + TensorFileException.quoted(key) + " twice");
        }
        if (map.size() > MAX_ENTRIES) {
            throw bad("its header has more than " + MAX_ENTRIES + " names, which is the limit");
        }
    }

    private Entry entry(JsonParser json, String name) throws IOException {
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
                "a dtype, a shape and two data_offsets for " + TensorFileException.quoted(name));
        return new Entry(dtype, shape, range[0], range[1]);
    }

    private long[] sizes(JsonParser json, String name) throws IOException {
        long[] values = new long[Shapes.MAX_RANK];
        int count = 0;
        boolean list = json.currentToken() == JsonToken.START_ARRAY;
        while (list && json.nextToken() == JsonToken.VALUE_NUMBER_INT && count < values.length) {
            values[count++] = json.getLongValue();
        }
        expect(
                json.currentToken() == JsonToken.END_ARRAY,
                "lists of at most " + Shapes.MAX_RANK + " integers for " + TensorFileException.quoted(name));
        return Arrays.copyOf(values, count);
    }

    /** The format has the tensors cover the data exactly, so that no file hides other content. */
    private void checkRanges() throws IOException {
        long end = 0;
        Comparator<Entry> inFileOrder = Comparator.comparingLong(Entry::start).thenComparingLong(Entry::end);
        for (Map.Entry<String, Entry> item : entries.entrySet().stream()
                .sorted(Map.Entry.comparingByValue(inFileOrder))
                .toList()) {
            Entry entry = item.getValue();
            if (entry.start() != end || entry.end() < end) {
                throw bad("the data of " + TensorFileException.quoted(item.getKey())
                        + " overlaps another tensor's or leaves a gap: it is at " + entry.start() + " to " + entry.end()
                        + ", and should start at " + end);
            }
            end = entry.end();
        }
        long present = channel.size() - dataStart;
        if (end != present) {
            throw bad((end > present ? "it is truncated" : "it has extra bytes") + ": its tensors take " + end
                    + " bytes, and " + present + " follow the header");
        }
    }

    private void expect(boolean holds, String what) throws TensorFileException {
        if (!holds) {
            throw bad("not a safetensors file: its header should have " + what);
        }
    }

    private TensorFileException bad(String why) {
        return new TensorFileException(file.toString(), why);
    }

    @Override
    public List<String> names() {
        return List.copyOf(entries.keySet());
    }

    @Override
    public Tensor read(String name, DType given) throws IOException {
        if (!channel.isOpen()) {
            throw new IllegalStateException("read: " + file + " is closed");
        }
        Entry entry = entries.get(name);
        if (entry == null) {
            throw TensorFiles.unknownName(file, name, names());
        }
        String source = file + ":" + TensorFileException.quoted(name);
        DType dtype = Safetensors.NAMES.entrySet().stream()
                .filter(known -> known.getValue().equals(entry.dtype()))
                .map(Map.Entry::getKey)
                .findFirst()
                .orElseThrow(() -> new TensorFileException(
                        source,
                        "dtype " + TensorFileException.quoted(entry.dtype()) + " is not a type that Tilework has"));
        if (given != null && given != dtype) {
            throw new TensorFileException(source, "it holds " + dtype + ", not " + given);
        }
        Spec spec = TensorFiles.spec(source, dtype, entry.shape());
        if (spec.bytes() != entry.end() - entry.start()) {
            throw new TensorFileException(
                    source,
                    spec + " takes " + spec.bytes() + " bytes, but its data_offsets span "
                            + (entry.end() - entry.start()));
        }
        return TensorFiles.map(channel, dataStart + entry.start(), spec);
    }

    @Override
    public Map<String, String> metadata() {
        return Collections.unmodifiableMap(metadata);
    }

    @Override
    public void close() throws IOException {
        channel.close();
    }
}
