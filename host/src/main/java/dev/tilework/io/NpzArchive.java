package dev.tilework.io;

import dev.tilework.DType;
import dev.tilework.OutOfDeviceMemoryException;
import dev.tilework.Tensor;
import dev.tilework.internal.backend.Settings;
import dev.tilework.internal.file.Closing;
import dev.tilework.internal.layout.Spec;
import dev.tilework.io.ZipDirectory.DirectoryEntry;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.zip.CRC32;
import java.util.zip.CheckedInputStream;
import java.util.zip.Inflater;
import java.util.zip.InflaterInputStream;
import java.util.zip.ZipException;

/** An open .npz file. Names are only keys here, never paths. */
final class NpzArchive implements TensorArchive {
    static final String SUFFIX = ".npy";

    /** If this property is set, an entry that inflates past that size and by more than {@link #USUAL_RATIO} is refused. */
    private static final String LIMIT_PROPERTY = "tilework.npz.maxInflatedBytes";

    /** An entry that inflates by a larger factor may be a zip bomb. */
    private static final long USUAL_RATIO = 100;

    private static final int BUFFER_BYTES = 64 << 10;

    private interface Reading<T> {
        T from(EntryData content) throws IOException;
    }

    /** An entry's bytes, and the checksum of those that have been read. */
    private record EntryData(DirectoryEntry entry, Inflow flow, CRC32 sum) {
        /** Reads the rest, and checks the whole. */
        void verify(long done) throws IOException {
            long left = entry.size() - done;
            byte[] buffer = new byte[Math.clamp(left, 0, BUFFER_BYTES)];
            for (int count = 1; left > 0 && count > 0; left -= count) {
                count = flow.in().readNBytes(buffer, 0, (int) Math.min(left, buffer.length));
            }
            if (left != 0 || flow.in().read() >= 0 || (int) sum.getValue() != entry.crc()) {
                throw flow.bad("it is damaged: its size or checksum is wrong");
            }
        }
    }

    private final OpenFile file;
    private final Map<String, DirectoryEntry> entries = new LinkedHashMap<>();
    private final Mappings mappings;

    private NpzArchive(OpenFile file) throws IOException {
        this.file = file;
        for (DirectoryEntry entry : ZipDirectory.of(file)) {
            String name = entry.name();
            if (name.endsWith("/") || isMacMetadata(entry)) {
                continue;
            }
            if (entries.put(name.endsWith(SUFFIX) ? name.substring(0, name.length() - SUFFIX.length()) : name, entry)
                    != null) {
                throw new TensorFileException(
                        file.source, "it has two entries named " + TensorFileException.quoted(name));
            }
        }
        mappings = new Mappings(file, entries.size());
    }

    /** The macOS archiver adds a folder of its own, but a tensor may have such a name too, and may be damaged. */
    private boolean isMacMetadata(DirectoryEntry entry) throws IOException {
        return entry.name().startsWith("__MACOSX/")
                && reading(entry, entry.name(), content -> {
                    byte[] start = content.flow().in().readNBytes(8);
                    if (NpyHeader.startsWithMagic(start)) {
                        return false;
                    }
                    content.verify(start.length);
                    return true;
                });
    }

    static NpzArchive open(Path path) throws IOException {
        if (OpenFile.isOnDisk(path)) {
            return open(OpenFile.open(path));
        }
        try (Inflow flow = Inflow.open(path)) {
            return copy(flow);
        }
    }

    static NpzArchive copy(Inflow flow) throws IOException {
        byte[] start = flow.in().readNBytes(2);
        if (!Impostors.isZip(start)) {
            throw flow.bad("not a .npz file" + Impostors.describe(start, flow.in()));
        }
        return open(OpenFile.spool(start, flow));
    }

    private static NpzArchive open(OpenFile file) throws IOException {
        return Closing.onFailure(file, () -> new NpzArchive(file));
    }

    @Override
    public List<String> names() {
        return List.copyOf(entries.keySet());
    }

    @Override
    public long[] shape(String name) throws IOException {
        return header(name).shape();
    }

    @Override
    public Optional<DType> dtype(String name) throws IOException {
        return NpyTypes.named(header(name).descr());
    }

    /** The checksum needs all of the data, so a large entry's header is checked only if it does not account for the entry's size. */
    private NpyHeader header(String name) throws IOException {
        return reading(name, content -> {
            NpyHeader header = NpyHeader.read(content.flow());
            long dataBytes = content.entry().size() - header.length();
            if (dataBytes <= BUFFER_BYTES
                    || (NpyTypes.named(header.descr()).isPresent()
                            && header.stored(content.flow(), null).bytes() != dataBytes)) {
                content.verify(header.length());
            }
            file.requireUnchanged();
            return header;
        });
    }

    @Override
    public Tensor read(String name, DType dtype) throws IOException {
        return file.unchanged(() -> reading(name, content -> {
            NpyHeader header = NpyHeader.read(content.flow());
            Spec stored = header.stored(content.flow(), dtype);
            Tensor tensor = readData(content, header, stored);
            return Closing.onFailure(tensor::close, () -> {
                content.verify(header.length() + stored.bytes());
                return tensor;
            });
        }));
    }

    private static Tensor readData(EntryData content, NpyHeader header, Spec stored) throws IOException {
        DirectoryEntry entry = content.entry();
        if (entry.size() <= USUAL_RATIO * entry.packed()) {
            return Npy.readData(content.flow(), header, stored);
        }
        String growth = entry.packed() + " bytes would inflate to " + entry.size();
        if (entry.size() > Settings.number(LIMIT_PROPERTY, Long.MAX_VALUE, 0)
                && TensorFiles.cpu().allocator().canEverHold(stored.bytes())) {
            throw content.flow()
                    .bad(growth + ", like a decompression bomb; if you trust the file, raise the limit to -D"
                            + LIMIT_PROPERTY + "=" + entry.size());
        }
        try {
            return Npy.readData(content.flow(), header, stored);
        } catch (OutOfDeviceMemoryException noRoom) {
            TensorFileException refusal = content.flow()
                    .bad(growth + ", which is more than memory can hold; it may be a decompression bomb ("
                            + noRoom.getMessage() + ")");
            refusal.initCause(noRoom);
            throw refusal;
        }
    }

    @Override
    public Tensor map(String name, DType dtype) throws IOException {
        if (entry(name).deflated() || !mappings.canMap() || header(name).bigEndian()) {
            return TensorFiles.readOnly(read(name, dtype));
        }
        return file.unchanged(() -> reading(name, content -> {
            NpyHeader header = NpyHeader.read(content.flow());
            Spec stored = header.stored(content.flow(), dtype);
            content.verify(header.length());
            return Npy.inOrder(mappings.map(content.entry().start() + header.length(), stored), header);
        }));
    }

    private DirectoryEntry entry(String name) {
        return TensorFiles.lookUp(file.source, entries, name);
    }

    private <T> T reading(String name, Reading<T> reading) throws IOException {
        return reading(entry(name), name, reading);
    }

    private <T> T reading(DirectoryEntry entry, String name, Reading<T> reading) throws IOException {
        String where = file.source + ":" + TensorFileException.quoted(name);
        // An inflater with no zlib header may ask for one byte past its data.
        long bytes = entry.packed() + (entry.deflated() ? 1 : 0);
        InputStream packed = file.range(entry.start(), entry.start() + bytes);
        CRC32 sum = new CRC32();
        try (Inflater inflater = entry.deflated() ? new Inflater(true) : null;
                InputStream in = new CheckedInputStream(
                        inflater == null
                                ? packed
                                : new InflaterInputStream(packed, inflater, (int) Math.min(bytes, BUFFER_BYTES)),
                        sum)) {
            return reading.from(new EntryData(entry, new Inflow(where, in, entry.size()), sum));
        } catch (ZipException | EOFException e) {
            throw new TensorFileException(where, "it is damaged (" + e.getMessage() + ")");
        }
    }

    @Override
    public Map<String, String> metadata() {
        return Map.of();
    }

    @Override
    public void close() throws IOException {
        try (mappings) {
            file.close();
        }
    }
}
