package dev.tilework.io;

import dev.tilework.Tensor;
import dev.tilework.internal.file.AtomicFile;
import dev.tilework.internal.file.Closing;
import dev.tilework.internal.layout.Spec;
import dev.tilework.io.SafetensorsHeader.TensorEntry;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Writes safetensors files. Tensors that come one by one wait in a scratch file until the header is known. */
final class SafetensorsWriter extends ArchiveWriter {
    private record Item(String name, String dtype, Spec spec, long scratchOffset) {
        static Item of(String name, Tensor tensor, long scratchOffset) {
            Spec spec = TensorFiles.writable(tensor);
            if (name.equals(SafetensorsHeader.METADATA)) {
                throw new IllegalArgumentException(
                        "write: safetensors keeps the name " + name + " for itself; rename that tensor");
            }
            return new Item(name, SafetensorsTypes.describe(tensor.dtype(), name), spec, scratchOffset);
        }
    }

    private final Map<String, String> metadata;
    private final List<Item> items = new ArrayList<>();
    private final FileChannel scratch;

    private SafetensorsWriter(Path path, AtomicFile file, Map<String, String> metadata) throws IOException {
        super(path, file);
        this.metadata = metadata;
        scratch = file.scratch();
    }

    static SafetensorsWriter create(Path path, Map<String, String> metadata) throws IOException {
        Map<String, String> text = checked(metadata);
        AtomicFile file = AtomicFile.begin(path);
        return Closing.onFailure(file, () -> new SafetensorsWriter(path, file, text));
    }

    static void write(Path path, Map<String, Tensor> tensors, Map<String, String> metadata) throws IOException {
        Map<String, Tensor> named = TensorFiles.ordered("the map", "a name", tensors);
        List<Item> items = new ArrayList<>();
        named.forEach((name, tensor) -> items.add(Item.of(name, tensor, 0)));
        byte[] header = header(items, checked(metadata));
        AtomicFile.replace(path, out -> {
            out.write(header);
            for (Item item : inDataOrder(items)) {
                TensorFiles.writeElements(named.get(item.name()), out);
            }
        });
    }

    private static Map<String, String> checked(Map<String, String> metadata) {
        Map<String, String> ordered = TensorFiles.ordered("the metadata", "a metadata key", metadata);
        ordered.values().forEach(value -> TensorFiles.requireText("a metadata value", value));
        return ordered;
    }

    /** With the widest types first, every tensor is aligned to its element. */
    private static List<Item> inDataOrder(List<Item> items) {
        return items.stream()
                .sorted(Comparator.comparingInt(item -> -item.spec().type().bits()))
                .toList();
    }

    private static byte[] header(List<Item> items, Map<String, String> metadata) throws IOException {
        // The names keep the caller's order, whatever order the data has.
        Map<String, TensorEntry> entries = new LinkedHashMap<>();
        items.forEach(item -> entries.put(item.name(), null));
        long end = 0;
        for (Item item : inDataOrder(items)) {
            long start = end;
            end += item.spec().bytes();
            entries.put(item.name(), new TensorEntry(item.dtype(), item.spec().shape(), start, end));
        }
        return SafetensorsHeader.of(entries, metadata);
    }

    @Override
    AtomicFile.Content prepare(String name, Tensor tensor, boolean raw) throws IOException {
        Item item = Item.of(name, tensor, scratch.position());
        return _ -> {
            OutputStream out = Channels.newOutputStream(scratch);
            TensorFiles.writeElements(tensor, out);
            items.add(item);
        };
    }

    @Override
    void finish(AtomicFile file) throws IOException {
        file.out().write(header(items, metadata));
        for (Item item : inDataOrder(items)) {
            file.append(scratch, item.scratchOffset(), item.spec().bytes());
        }
    }

    @Override
    void release() throws IOException {
        scratch.close();
    }
}
