package dev.tilework.io;

import dev.tilework.DType;
import dev.tilework.Tensor;
import dev.tilework.internal.backend.Settings;
import dev.tilework.internal.file.AtomicFile;
import dev.tilework.internal.file.Closing;
import dev.tilework.internal.layout.Spec;
import dev.tilework.internal.runtime.Allocator;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.FileSystemException;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.zip.CRC32;
import java.util.zip.CheckedInputStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/** An open .npz file. Names are only keys here, never paths. */
final class NpzArchive implements TensorArchive {
    static final String SUFFIX = ".npy";

    /** If it is set, no entry may inflate past this size at more than {@link #USUAL_RATIO}. */
    private static final String LIMIT_PROPERTY = "tilework.npz.maxInflatedBytes";

    /** An entry past both of these may be a bomb, so it is inflated only into memory that is free. */
    private static final long USUAL_BYTES = 256 << 20;

    private static final long USUAL_RATIO = 100;

    /** Deflate's best: 258 bytes from 2 bits. */
    private static final long MAX_RATIO = 1032;

    private interface Reading<T> {
        T from(ZipEntry entry, Inflow flow, CRC32 sum) throws IOException;
    }

    private final String source;
    private final long fileBytes;
    private final ZipFile zip;
    private final Map<String, ZipEntry> entries = new LinkedHashMap<>();
    private volatile boolean closed;

    private NpzArchive(String source, long fileBytes, ZipFile zip) throws IOException {
        this.source = source;
        this.fileBytes = fileBytes;
        this.zip = zip;
        for (ZipEntry entry : Collections.list(zip.entries())) {
            String name = entry.getName();
            if (entry.isDirectory() || isMacMetadata(entry)) {
                continue;
            }
            if (entries.put(name.endsWith(SUFFIX) ? name.substring(0, name.length() - SUFFIX.length()) : name, entry)
                    != null) {
                throw new TensorFileException(source, "it has two entries named " + TensorFileException.quoted(name));
            }
        }
    }

    /** The macOS archiver adds a folder of its own, but a tensor may have such a name too. */
    private boolean isMacMetadata(ZipEntry entry) throws IOException {
        if (!entry.getName().startsWith("__MACOSX/")) {
            return false;
        }
        try (InputStream in = zip.getInputStream(entry)) {
            return !NpyHeader.startsWithMagic(in.readNBytes(8));
        }
    }

    static NpzArchive open(Path file) throws IOException {
        if (AtomicFile.regular(file).getFileSystem().equals(FileSystems.getDefault())) {
            return open(file.toString(), file, ZipFile.OPEN_READ);
        }
        try (Inflow flow = Inflow.open(file)) {
            return copy(flow);
        }
    }

    static NpzArchive copy(Inflow flow) throws IOException {
        byte[] start = flow.in().readNBytes(2);
        if (!Impostors.isZip(start)) {
            throw flow.bad("not a .npz file" + Impostors.describe(start, flow.in()));
        }
        Path spool = Files.createTempFile("tilework-", ".npz");
        return Closing.onFailure(() -> Files.deleteIfExists(spool), () -> {
            try (OutputStream out = Files.newOutputStream(spool)) {
                out.write(start);
                flow.in().transferTo(out);
            }
            return open(flow.source(), spool, ZipFile.OPEN_READ | ZipFile.OPEN_DELETE);
        });
    }

    private static NpzArchive open(String source, Path file, int mode) throws IOException {
        long bytes = Files.size(file);
        try {
            ZipFile zip = new ZipFile(file.toFile(), mode);
            return Closing.onFailure(zip, () -> new NpzArchive(source, bytes, zip));
        } catch (TensorFileException | FileSystemException | FileNotFoundException named) {
            throw named;
        } catch (IOException | IllegalArgumentException e) {
            String other = Files.exists(file) ? impostor(file) : "";
            throw new TensorFileException(
                    source,
                    "not a .npz file" + (other.isEmpty() ? ", or a damaged one (" + e.getMessage() + ")" : other));
        }
    }

    private static String impostor(Path file) throws IOException {
        try (InputStream in = Files.newInputStream(file)) {
            byte[] start = in.readNBytes(2);
            return Impostors.isZip(start) ? "" : Impostors.describe(start, in);
        }
    }

    @Override
    public List<String> names() {
        return List.copyOf(entries.keySet());
    }

    @Override
    public long[] shape(String name) throws IOException {
        return reading(name, (_, flow, _) -> NpyHeader.read(flow).shape());
    }

    @Override
    public Optional<DType> dtype(String name) throws IOException {
        return reading(name, (_, flow, _) -> NpyTypes.named(NpyHeader.read(flow).descr()));
    }

    @Override
    public Tensor read(String name, DType dtype) throws IOException {
        return reading(name, (entry, flow, sum) -> {
            NpyHeader header = NpyHeader.read(flow);
            Spec stored = header.stored(flow, dtype);
            boolean unusual = checkInflation(flow, entry);
            Inflow data = unusual ? new Inflow(flow.source(), flow.in(), Inflow.UNKNOWN) : flow;
            try (Tensor tensor = Npy.readData(data, header, stored)) {
                flow.in().skipNBytes(entry.getSize() - header.length() - stored.bytes());
                if (flow.in().read() >= 0 || sum.getValue() != entry.getCrc()) {
                    throw flow.bad("it is damaged: its size or checksum is wrong");
                }
                return tensor.contiguous();
            }
        });
    }

    @Override
    public Tensor map(String name, DType dtype) throws IOException {
        return TensorFiles.readOnly(read(name, dtype));
    }

    private <T> T reading(String name, Reading<T> reading) throws IOException {
        ZipEntry entry = TensorFiles.lookUp(source, entries, name);
        String where = source + ":" + TensorFileException.quoted(name);
        long packed = entry.getCompressedSize();
        if (packed < 0
                || packed > fileBytes
                || entry.getSize() < 0
                || entry.getSize() / MAX_RATIO > packed
                || (entry.getMethod() == ZipEntry.STORED && entry.getSize() != packed)) {
            throw new TensorFileException(where, "it is damaged: its sizes do not fit the file");
        }
        CRC32 sum = new CRC32();
        try (InputStream in = new CheckedInputStream(zip.getInputStream(entry), sum)) {
            return reading.from(entry, new Inflow(where, in, entry.getSize()), sum);
        } catch (TensorFileException e) {
            throw e;
        } catch (IOException | IllegalStateException e) {
            if (closed) {
                throw TensorFiles.closed(source);
            }
            throw new TensorFileException(where, "it is damaged (" + e.getMessage() + ")");
        }
    }

    /** Whether an entry inflates so far that its size should not be taken on trust. */
    private static boolean checkInflation(Inflow flow, ZipEntry entry) throws IOException {
        long size = entry.getSize();
        long limit = Settings.number(LIMIT_PROPERTY, -1, 0);
        if (size <= Math.max(limit < 0 ? USUAL_BYTES : limit, USUAL_RATIO * entry.getCompressedSize())) {
            return false;
        }
        String growth = entry.getCompressedSize() + " bytes would inflate to " + size;
        Allocator allocator = TensorFiles.cpu().allocator();
        if (!allocator.canEverHold(size)) {
            throw flow.bad(growth + ", which is more than memory can hold; it may be a decompression bomb");
        }
        if (limit >= 0) {
            throw flow.bad(growth + ", like a decompression bomb; if you trust the file, raise the limit to -D"
                    + LIMIT_PROPERTY + "=" + size);
        }
        return true;
    }

    @Override
    public Map<String, String> metadata() {
        return Map.of();
    }

    @Override
    public void close() throws IOException {
        closed = true;
        zip.close();
    }
}
