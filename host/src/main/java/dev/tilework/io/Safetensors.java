package dev.tilework.io;

import dev.tilework.Tensor;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.Map;

/** The safetensors format, which names bfloat16, FP8 and FP4 too. */
public final class Safetensors {
    private Safetensors() {}

    /**
     * Opens a file and checks its header. A file that is not on a disk, such as one inside a jar, is copied into memory.
     *
     * <p>A path that ends in {@code .index.json} opens a sharded checkpoint as one archive.
     */
    public static TensorArchive open(Path file) throws IOException {
        return ShardedArchive.isIndex(TensorFiles.given("the path", file))
                ? ShardedArchive.open(file)
                : SafetensorsArchive.open(file, new HeapBudget(file.toString())).settled();
    }

    /** Copies a stream into memory, up to its end, and leaves it open. {@link TensorArchive#map} then needs no second copy. */
    public static TensorArchive open(InputStream in) throws IOException {
        Inflow flow = Inflow.borrow(in);
        return SafetensorsArchive.copy(flow, new HeapBudget(flow.source()));
    }

    /** Writes tensors with no metadata. */
    public static void write(Path file, Map<String, Tensor> tensors) throws IOException {
        write(file, tensors, Map.of());
    }

    /**
     * Writes tensors and text. A {@link java.util.SequencedMap} keeps its order, and any other map is sorted by name.
     *
     * @throws IllegalArgumentException for a dtype that the format cannot name
     */
    public static void write(Path file, Map<String, Tensor> tensors, Map<String, String> metadata) throws IOException {
        SafetensorsWriter.write(file, tensors, metadata);
    }

    /** Starts a file with no metadata, to be written tensor by tensor. */
    public static ArchiveWriter create(Path file) throws IOException {
        return create(file, Map.of());
    }

    /** Starts a file that is written tensor by tensor. The header comes first, so the disk holds the data twice during the commit. */
    public static ArchiveWriter create(Path file, Map<String, String> metadata) throws IOException {
        return SafetensorsWriter.create(file, metadata);
    }
}
