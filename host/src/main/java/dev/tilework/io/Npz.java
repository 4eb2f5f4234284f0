package dev.tilework.io;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tilework.Device;
import dev.tilework.Tensor;
import dev.tilework.internal.file.AtomicFile;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.zip.CRC32;
import java.util.zip.CheckedOutputStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/** NumPy's .npz archives, stored or deflated. */
public final class Npz {
    private static final int MAX_NAME_BYTES = 1024;

    private Npz() {}

    /** Opens an archive. Each read copies one tensor into memory and checks its checksum. */
    public static TensorArchive open(Path file) throws IOException {
        return NpzArchive.open(file);
    }

    /** Writes tensors uncompressed, as {@code numpy.savez} does. A name must not be one that unzips outside its folder. */
    public static void write(Path file, Map<String, Tensor> tensors) throws IOException {
        write(file, tensors, ZipEntry.STORED);
    }

    /** Writes tensors deflated, as {@code numpy.savez_compressed} does. */
    public static void writeCompressed(Path file, Map<String, Tensor> tensors) throws IOException {
        write(file, tensors, ZipEntry.DEFLATED);
    }

    private static void write(Path file, Map<String, Tensor> tensors, int method) throws IOException {
        Map<String, Tensor> named = TensorFiles.named(tensors);
        Map<String, byte[]> headers = new HashMap<>();
        named.forEach((name, tensor) -> headers.put(requireSafe(name), NpyHeader.of(tensor, false)));
        AtomicFile.replace(file, out -> {
            try (ZipOutputStream zip = new ZipOutputStream(out)) {
                for (Map.Entry<String, Tensor> item : named.entrySet()) {
                    addEntry(zip, item.getKey(), headers.get(item.getKey()), item.getValue(), method);
                }
            }
        });
    }

    private static void addEntry(ZipOutputStream zip, String name, byte[] header, Tensor tensor, int method)
            throws IOException {
        ZipEntry entry = new ZipEntry(name + NpzArchive.SUFFIX);
        entry.setMethod(method);
        // A fixed time, as NumPy writes, makes equal tensors give equal files.
        entry.setTimeLocal(LocalDateTime.of(1980, 2, 1, 0, 0));
        // A stored entry is read twice, so a copy that it needs is made first. A conversion is cheaper done twice.
        try (Tensor host = tensor.to(Device.cpu());
                Tensor dense = TensorFiles.isConverted(host) ? host.to(Device.cpu()) : host.contiguous()) {
            if (method == ZipEntry.STORED) {
                CheckedOutputStream sum = new CheckedOutputStream(OutputStream.nullOutputStream(), new CRC32());
                sum.write(header);
                TensorFiles.writeElements(dense, sum);
                entry.setCrc(sum.getChecksum().getValue());
                entry.setSize(header.length + TensorFiles.writable(dense).bytes());
            }
            zip.putNextEntry(entry);
            zip.write(header);
            TensorFiles.writeElements(dense, zip);
        }
    }

    /** Zip has no escapes, and an entry's name is a path to whoever unzips it. */
    private static String requireSafe(String name) {
        boolean escapes = name.matches("(?s)/.*|[a-zA-Z]:.*|.*[\\\\\\x00].*")
                || List.of(name.split("/", -1)).contains("..");
        if (escapes || name.getBytes(UTF_8).length > MAX_NAME_BYTES) {
            throw new IllegalArgumentException("write: the name " + TensorFileException.quoted(name)
                    + " would be an unsafe path in a zip file, or is over " + MAX_NAME_BYTES
                    + " bytes; rename it, or use .safetensors");
        }
        return name;
    }
}
