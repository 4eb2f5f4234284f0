package dev.tilework.io;

import dev.tilework.DType;
import dev.tilework.Tensor;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * An open file of named tensors, which are read only when asked for. They stay valid after it is closed. Many threads may read at
 * once, and it goes on reading the file that it opened if the path is replaced.
 */
public sealed interface TensorArchive extends Closeable permits NpzArchive, SafetensorsArchive, ShardedArchive {
    /** The names, in the file's order. */
    List<String> names();

    /** A tensor's shape, without reading its data. */
    long[] shape(String name) throws IOException;

    /** A tensor's dtype, without reading its data. It is empty for raw bytes, and for a type that Tilework does not have. */
    Optional<DType> dtype(String name) throws IOException;

    /**
     * One tensor, on the CPU.
     *
     * @throws IllegalArgumentException if there is no such name
     */
    default Tensor read(String name) throws IOException {
        return read(name, null);
    }

    /** One tensor, where {@code dtype}, unless null, names the type of raw bytes, and must match any other type. */
    Tensor read(String name, DType dtype) throws IOException;

    /** The text that safetensors keeps beside its tensors; empty for .npz. */
    Map<String, String> metadata();
}
