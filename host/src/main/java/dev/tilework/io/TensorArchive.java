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
 * once, and it goes on reading the file that it opened if the path is replaced. If something writes into that file, later reads
 * throw {@link TensorFileException}.
 */
public sealed interface TensorArchive extends Closeable permits NpzArchive, SafetensorsArchive, ShardedArchive {
    /** The names, in the file's order. */
    List<String> names();

    /** A tensor's shape, without reading its data. */
    long[] shape(String name) throws IOException;

    /** A tensor's dtype, without reading its data. It is empty for raw bytes, and for a type that Tilework does not have. */
    Optional<DType> dtype(String name) throws IOException;

    /**
     * Copies one tensor into new, contiguous memory on the CPU.
     *
     * @throws IllegalArgumentException if there is no such name
     */
    default Tensor read(String name) throws IOException {
        return read(name, null);
    }

    /** Copies one tensor, where {@code dtype}, unless null, names the type of raw bytes, and must match any other type. */
    Tensor read(String name, DType dtype) throws IOException;

    /**
     * Maps one tensor, read-only and with no copy. Nothing may shorten the file or write into it while the tensor is open: its
     * values would change, or the JVM would crash. Replacing the file is safe. What cannot be mapped is a read-only copy: a
     * deflated or big-endian entry, and an archive from a stream or a jar.
     *
     * @throws IllegalArgumentException if there is no such name
     */
    default Tensor map(String name) throws IOException {
        return map(name, null);
    }

    /** Maps one tensor, where {@code dtype} is as for {@link #read(String, DType)}. */
    Tensor map(String name, DType dtype) throws IOException;

    /** The text that safetensors keeps beside its tensors; empty for .npz. */
    Map<String, String> metadata();
}
