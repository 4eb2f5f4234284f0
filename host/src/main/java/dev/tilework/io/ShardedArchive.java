package dev.tilework.io;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import dev.tilework.DType;
import dev.tilework.Tensor;
import dev.tilework.internal.file.Closing;
import java.io.CharConversionException;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.SequencedMap;

/** A checkpoint whose index says which safetensors file holds each tensor. */
final class ShardedArchive implements TensorArchive {
    /** Linux takes no longer path. */
    private static final int MAX_SHARD_NAME_CHARS = 4096;

    private final Path index;
    private final HeapBudget budget;
    private final Map<String, String> shardOfTensor = new LinkedHashMap<>();
    private final Map<String, SafetensorsArchive> shards = new HashMap<>();

    /** Each file is opened once, however many spellings and links lead to it. */
    private final Map<Object, SafetensorsArchive> files = new HashMap<>();

    private final SequencedMap<String, String> metadata = new LinkedHashMap<>();

    private ShardedArchive(Path index) {
        this.index = index;
        budget = new HeapBudget(index.toString());
    }

    /** Tells a JSON index from a safetensors file by content, not by name: the latter's eighth byte is 0. */
    static boolean isIndex(Path file) throws IOException {
        if (!file.toString().toLowerCase(Locale.ROOT).endsWith(".index.json")) {
            return false;
        }
        try (Inflow flow = Inflow.open(file)) {
            byte[] start = flow.in().readNBytes(8);
            return start.length < 8 || start[6] != 0 || start[7] != 0;
        }
    }

    static ShardedArchive open(Path index) throws IOException {
        ShardedArchive archive = new ShardedArchive(index);
        return Closing.onFailure(archive, () -> {
            archive.readIndex();
            archive.openShards();
            return archive;
        });
    }

    private void readIndex() throws IOException {
        try (Inflow flow = Inflow.open(index);
                JsonParser json = HeaderJson.FACTORY.createParser(budget.metered(flow.in()))) {
            if (flow.size() > HeaderJson.MAX_BYTES) {
                throw bad("it has " + flow.size() + " bytes, and the limit is " + HeaderJson.MAX_BYTES);
            }
            if (!parse(json)) {
                throw bad("not a checkpoint's index: it should be a JSON object with a weight_map");
            }
        } catch (CharConversionException e) {
            throw bad("not a checkpoint's index: it is not Unicode text (" + TensorFileException.quoted(e.getMessage())
                    + ")");
        } catch (JsonProcessingException e) {
            try (Inflow flow = Inflow.open(index)) {
                throw bad("not a checkpoint's index (" + TensorFileException.quoted(e.getOriginalMessage()) + ")"
                        + Impostors.describe(new byte[0], flow.in()));
            }
        }
    }

    /** Returns whether it was one object with a weight map. */
    private boolean parse(JsonParser json) throws IOException {
        boolean found = false;
        json.nextToken();
        for (String field = json.nextFieldName(); field != null; field = json.nextFieldName()) {
            boolean weights = field.equals("weight_map");
            if (json.nextToken() != JsonToken.START_OBJECT || !(weights || field.equals("metadata"))) {
                json.skipChildren();
                continue;
            }
            found |= weights;
            for (String key = json.nextFieldName(); key != null; key = json.nextFieldName()) {
                JsonToken value = json.nextToken();
                if (weights && value != JsonToken.VALUE_STRING) {
                    throw bad("its weight_map should have a file name for " + TensorFileException.quoted(key));
                }
                if (value.isScalarValue()
                        && !budget.put(
                                weights ? shardOfTensor : metadata, key, json.getText(), 2L * json.getTextLength())) {
                    throw bad(HeaderJson.twice(key));
                }
                json.skipChildren();
            }
        }
        return found && json.nextToken() == null;
    }

    private void openShards() throws IOException {
        for (Map.Entry<String, String> item : shardOfTensor.entrySet()) {
            String file = item.getValue();
            if (!shards.containsKey(file)) {
                budget.take(HeapBudget.ENTRY_BYTES);
                shards.put(file, findShard(file));
            }
            if (!shards.get(file).has(item.getKey())) {
                throw bad("it puts " + TensorFileException.quoted(item.getKey()) + " in "
                        + TensorFileException.quoted(file) + ", which has no such tensor");
            }
        }
    }

    /** Links are followed, since a model hub's cache makes every shard a link to another folder. */
    private SafetensorsArchive findShard(String file) throws IOException {
        String shard = "its shard " + TensorFileException.quoted(file);
        if (file.isEmpty()
                || file.length() > MAX_SHARD_NAME_CHARS
                || file.contains(":")
                || TensorFiles.leavesFolder(file)) {
            throw bad(shard + " is not a file inside the index's folder");
        }
        try {
            return openOnce(index.resolveSibling(file));
        } catch (NoSuchFileException | InvalidPathException e) {
            throw bad(shard + " is missing from the index's folder");
        } catch (AccessDeniedException noFaultOfTheIndex) {
            throw noFaultOfTheIndex;
        } catch (FileSystemException e) {
            throw bad(shard + " cannot be opened: " + e.getReason());
        }
    }

    private SafetensorsArchive openOnce(Path path) throws IOException {
        Object key = Files.readAttributes(path, BasicFileAttributes.class).fileKey();
        Object identity = key != null ? key : path.toRealPath();
        SafetensorsArchive shard = files.get(identity);
        if (shard == null) {
            shard = SafetensorsArchive.open(path, budget).settled();
            files.put(identity, shard);
            budget.take((long) HeapBudget.ENTRY_BYTES * shard.metadata().size());
            shard.metadata().forEach(metadata::putIfAbsent);
        }
        return shard;
    }

    private TensorFileException bad(String why) {
        return new TensorFileException(index.toString(), why);
    }

    private SafetensorsArchive shard(String name) {
        return shards.get(TensorFiles.lookUp(index.toString(), shardOfTensor, name));
    }

    @Override
    public List<String> names() {
        return List.copyOf(shardOfTensor.keySet());
    }

    @Override
    public long[] shape(String name) {
        return shard(name).shape(name);
    }

    @Override
    public Optional<DType> dtype(String name) {
        return shard(name).dtype(name);
    }

    @Override
    public Tensor read(String name, DType dtype) throws IOException {
        return shard(name).read(name, dtype);
    }

    @Override
    public Tensor map(String name, DType dtype) throws IOException {
        return shard(name).map(name, dtype);
    }

    @Override
    public Map<String, String> metadata() {
        return Collections.unmodifiableSequencedMap(metadata);
    }

    @Override
    public void close() throws IOException {
        for (SafetensorsArchive shard : files.values()) {
            shard.close();
        }
    }
}
