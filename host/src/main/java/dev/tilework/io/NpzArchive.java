package dev.tilework.io;

import dev.tilework.DType;
import dev.tilework.Tensor;
import dev.tilework.internal.backend.Settings;
import dev.tilework.internal.file.AtomicFile;
import java.io.EOFException;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.zip.CRC32;
import java.util.zip.CheckedInputStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipException;
import java.util.zip.ZipFile;

/** An open .npz file. Names are only keys here, never paths. */
final class NpzArchive implements TensorArchive {
    static final String SUFFIX = ".npy";

    /** An entry may inflate to this size whatever its ratio, and further only at up to {@link #MAX_RATIO}. */
    private static final String LIMIT_PROPERTY = "tilework.npz.maxInflatedBytes";

    private static final long DEFAULT_LIMIT = 256 << 20;
    private static final long MAX_RATIO = 100;

    private final Path file;
    private final ZipFile zip;
    private final Map<String, ZipEntry> entries = new LinkedHashMap<>();

    private NpzArchive(Path file, ZipFile zip) throws IOException {
        this.file = file;
        this.zip = zip;
        for (ZipEntry entry : Collections.list(zip.entries())) {
            String name = entry.getName();
            // The macOS archiver adds a folder of its own.
            if (entry.isDirectory() || name.startsWith("__MACOSX/")) {
                continue;
            }
            if (entries.put(name.endsWith(SUFFIX) ? name.substring(0, name.length() - SUFFIX.length()) : name, entry)
                    != null) {
                throw new TensorFileException(
                        file.toString(), "it has two entries named " + TensorFileException.quoted(name));
            }
        }
    }

    static NpzArchive open(Path file) throws IOException {
        ZipFile zip = null;
        NpzArchive archive = null;
        File path = AtomicFile.regular(file).toFile();
        try {
            zip = new ZipFile(path);
            archive = new NpzArchive(file, zip);
            return archive;
        } catch (ZipException | EOFException | IllegalArgumentException e) {
            throw new TensorFileException(
                    file.toString(), "not a .npz file, or a damaged one (" + e.getMessage() + ")");
        } finally {
            if (archive == null && zip != null) {
                zip.close();
            }
        }
    }

    @Override
    public List<String> names() {
        return List.copyOf(entries.keySet());
    }

    @Override
    public Tensor read(String name, DType dtype) throws IOException {
        ZipEntry entry = entries.get(name);
        if (entry == null) {
            throw TensorFiles.unknownName(file, name, names());
        }
        String source = file + ":" + TensorFileException.quoted(name);
        checkSize(source, entry);
        try (CheckedInputStream in = new CheckedInputStream(zip.getInputStream(entry), new CRC32())) {
            NpyHeader header = NpyHeader.read(source, in, entry.getSize(), dtype);
            try (Tensor tensor = Npy.readData(source, header, in)) {
                in.skipNBytes(
                        entry.getSize() - header.length() - header.stored().bytes());
                if (in.read() >= 0 || in.getChecksum().getValue() != entry.getCrc()) {
                    throw new TensorFileException(source, "it is damaged: its size or checksum is wrong");
                }
                return tensor.contiguous();
            }
        } catch (ZipException | EOFException e) {
            throw new TensorFileException(source, "it is damaged (" + e.getMessage() + ")");
        }
    }

    private void checkSize(String source, ZipEntry entry) throws IOException {
        long packed = entry.getCompressedSize();
        if (packed < 0
                || packed > Files.size(file)
                || entry.getSize() < 0
                || (entry.getMethod() == ZipEntry.STORED && entry.getSize() != packed)) {
            throw new TensorFileException(source, "it is damaged: its sizes do not fit the file");
        }
        long limit = Settings.number(LIMIT_PROPERTY, DEFAULT_LIMIT, 0);
        if (entry.getSize() > Math.max(limit, MAX_RATIO * packed)) {
            throw new TensorFileException(
                    source,
                    packed + " bytes would inflate to " + entry.getSize() + ", like a decompression bomb;"
                            + " if you trust the file, raise -D" + LIMIT_PROPERTY + "=" + limit);
        }
    }

    @Override
    public Map<String, String> metadata() {
        return Map.of();
    }

    @Override
    public void close() throws IOException {
        zip.close();
    }
}
