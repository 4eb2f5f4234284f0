package dev.tilework.io;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tilework.Device;
import dev.tilework.Tensor;
import dev.tilework.internal.file.AtomicFile;
import dev.tilework.internal.file.Closing;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.util.Map;
import java.util.zip.CRC32;
import java.util.zip.CheckedOutputStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/** Writes .npz files. */
final class NpzWriter extends ArchiveWriter {
    private static final int MAX_NAME_BYTES = 1024;

    /** Closing a ZipOutputStream would write the rest of a file that is being discarded. */
    private static final class Zip extends ZipOutputStream {
        Zip(OutputStream out) {
            super(out);
        }

        void abandon() {
            def.end();
        }
    }

    private final Zip zip;
    private final int method;

    private NpzWriter(Path path, AtomicFile file, int method) {
        super(path, file);
        this.method = method;
        zip = new Zip(file.out());
    }

    static NpzWriter create(Path path, int method) throws IOException {
        return new NpzWriter(path, AtomicFile.begin(path), method);
    }

    static void write(Path path, Map<String, Tensor> tensors, int method, boolean raw) throws IOException {
        Map<String, Tensor> named = TensorFiles.ordered("the map", "a name", tensors);
        named.forEach((name, tensor) -> checkedHeader(name, tensor, raw));
        NpzWriter writer = create(path, method);
        Closing.onFailure(writer, () -> {
                    for (Map.Entry<String, Tensor> item : named.entrySet()) {
                        writer.add(item.getKey(), item.getValue(), raw);
                    }
                    return writer;
                })
                .commit();
    }

    /** Zip has no escapes, and an entry's name is a path to whoever unzips it. */
    private static byte[] checkedHeader(String name, Tensor tensor, boolean raw) {
        if (TensorFiles.leavesFolder(name) || name.getBytes(UTF_8).length > MAX_NAME_BYTES) {
            throw new IllegalArgumentException("write: the name " + TensorFileException.quoted(name)
                    + " would be an unsafe path in a zip file, or is over " + MAX_NAME_BYTES
                    + " bytes; rename it, or use .safetensors");
        }
        return NpyHeader.of(tensor, raw);
    }

    @Override
    AtomicFile.Content prepare(String name, Tensor tensor, boolean raw) {
        byte[] header = checkedHeader(name, tensor, raw);
        return _ -> addEntry(name, header, tensor);
    }

    private void addEntry(String name, byte[] header, Tensor tensor) throws IOException {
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
            zip.closeEntry();
        }
    }

    @Override
    void finish(AtomicFile file) throws IOException {
        zip.finish();
    }

    @Override
    void release() {
        zip.abandon();
    }
}
