package dev.tilework.io;

import dev.tilework.Tensor;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.Map;
import java.util.zip.ZipEntry;

/**
 * NumPy's .npz archives, stored or deflated. When writing, a {@link java.util.SequencedMap} keeps its order and any other map is
 * sorted by name. A name must not be one that unzips outside its folder.
 */
public final class Npz {
    private Npz() {}

    /** Opens an archive, which may be inside a jar. Each read or map checks its tensor's checksum. */
    public static TensorArchive open(Path file) throws IOException {
        return NpzArchive.open(file);
    }

    /** Reads a stream to its end, and leaves it open. A zip file has its index last, so the bytes wait in a temporary file. */
    public static TensorArchive open(InputStream in) throws IOException {
        return NpzArchive.copy(Inflow.borrow(in));
    }

    /** Writes tensors uncompressed, as {@code numpy.savez} does. */
    public static void write(Path file, Map<String, Tensor> tensors) throws IOException {
        NpzWriter.write(file, tensors, ZipEntry.STORED, false);
    }

    /** As {@link #write}, but a whole-byte dtype that NumPy cannot name is written as raw bytes, as ml_dtypes does. */
    public static void writeRaw(Path file, Map<String, Tensor> tensors) throws IOException {
        NpzWriter.write(file, tensors, ZipEntry.STORED, true);
    }

    /** Writes tensors deflated, as {@code numpy.savez_compressed} does. */
    public static void writeCompressed(Path file, Map<String, Tensor> tensors) throws IOException {
        NpzWriter.write(file, tensors, ZipEntry.DEFLATED, false);
    }

    /** Starts an uncompressed archive that is written tensor by tensor. */
    public static ArchiveWriter create(Path file) throws IOException {
        return NpzWriter.create(file, ZipEntry.STORED);
    }

    /** Starts a deflated archive that is written tensor by tensor. */
    public static ArchiveWriter createCompressed(Path file) throws IOException {
        return NpzWriter.create(file, ZipEntry.DEFLATED);
    }
}
