package dev.tilework.io;

import static java.lang.Integer.toUnsignedLong;
import static java.lang.Short.toUnsignedInt;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.CharacterCodingException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.zip.ZipEntry;

/**
 * Lists a zip file's entries. No checksum covers its directory, so this checks it against the entry count and each entry's own
 * header. {@link java.util.zip.ZipFile} does neither, and loads a directory of any size onto the heap.
 */
final class ZipDirectory {
    /** Its local header is at {@code header}, and its {@code packed} bytes follow at {@code start}. */
    record DirectoryEntry(String name, boolean deflated, long header, long start, long packed, long size, int crc) {}

    private record End(long count, long start, long bytes) {}

    private static final int LOCAL = 0x04034B50;
    private static final int CENTRAL = 0x02014B50;
    private static final int END = 0x06054B50;
    private static final int END_64 = 0x06064B50;
    private static final int LOCATOR_64 = 0x07064B50;
    private static final int LOCAL_BYTES = 30;
    private static final int CENTRAL_BYTES = 46;
    private static final int END_BYTES = 22;
    private static final int END_64_BYTES = 56;
    private static final int LOCATOR_64_BYTES = 20;
    private static final int MAX_COMMENT_BYTES = 0xFFFF;

    /** In place of a 32-bit number, this says that the zip64 field has it. */
    private static final long IN_ZIP_64 = 0xFFFF_FFFFL;

    /** The highest ratio that deflate can reach: 258 bytes from 2 bits. */
    private static final long MAX_RATIO = 1032;

    /** An entry on the heap, and its place in a map, apart from its name. */
    private static final int ENTRY_BYTES = HeapBudget.ENTRY_BYTES + 80;

    private final OpenFile file;

    private ZipDirectory(OpenFile file) {
        this.file = file;
    }

    static List<DirectoryEntry> of(OpenFile file) throws IOException {
        return new ZipDirectory(file).entries(new HeapBudget(file.source));
    }

    private List<DirectoryEntry> entries(HeapBudget budget) throws IOException {
        End end = end();
        require(end.count() >= 0 && end.count() <= end.bytes() / CENTRAL_BYTES, "its entry count is too large");
        budget.requireRoom(end.count() * ENTRY_BYTES);
        List<DirectoryEntry> entries = new ArrayList<>();
        InputStream directory = new BufferedInputStream(file.range(end.start(), end.start() + end.bytes()));
        while (entries.size() < end.count()) {
            entries.add(entry(directory, end.start()));
            budget.take(ENTRY_BYTES + 4L * entries.getLast().name().length());
        }
        require(directory.read() < 0, "its directory has more than the " + end.count() + " entries that it counts");
        // Entries that share their bytes could inflate without bound.
        long covered = 0;
        for (DirectoryEntry entry : entries.stream()
                .sorted(Comparator.comparingLong(DirectoryEntry::header))
                .toList()) {
            require(entry.header() >= covered, entry.name(), "overlaps another entry");
            covered = entry.start() + entry.packed();
        }
        return entries;
    }

    /** The end record is the one that the directory leads up to. A comment or a tensor may hold others. */
    private End end() throws IOException {
        long from = Math.max(file.size - END_BYTES - MAX_COMMENT_BYTES - LOCATOR_64_BYTES, 0);
        ByteBuffer tail = at(from, (int) (file.size - from));
        for (int i = tail.limit() - END_BYTES; i >= 0; i--) {
            if (tail.getInt(i) != END) {
                continue;
            }
            End end = new End(
                    toUnsignedInt(tail.getShort(i + 10)),
                    toUnsignedLong(tail.getInt(i + 16)),
                    toUnsignedLong(tail.getInt(i + 12)));
            long position = from + i;
            if (i >= LOCATOR_64_BYTES && tail.getInt(i - LOCATOR_64_BYTES) == LOCATOR_64) {
                long wide = tail.getLong(i - LOCATOR_64_BYTES + 8);
                if (wide >= 0 && wide <= position - END_64_BYTES && at(wide, 4).getInt() == END_64) {
                    ByteBuffer fields = at(wide, END_64_BYTES);
                    end = new End(fields.getLong(32), fields.getLong(48), fields.getLong(40));
                    position = wide;
                }
            }
            if (end.start() >= 0 && end.bytes() >= 0 && end.start() + end.bytes() == position) {
                return end;
            }
        }
        InputStream in = file.range(0, file.size);
        byte[] start = in.readNBytes(2);
        String other = Impostors.isZip(start) ? "" : Impostors.describe(start, in);
        throw new TensorFileException(
                file.source,
                "not a .npz file"
                        + (other.isEmpty()
                                ? ", or a truncated or damaged one: it does not end with a zip directory"
                                : other));
    }

    private DirectoryEntry entry(InputStream directory, long dataEnd) throws IOException {
        ByteBuffer central = next(directory, CENTRAL_BYTES);
        require(central.getInt(0) == CENTRAL, "its directory has something that is not an entry");
        ByteBuffer nameBytes = next(directory, toUnsignedInt(central.getShort(28)));
        ByteBuffer wide = zip64Field(next(directory, toUnsignedInt(central.getShort(30))));
        next(directory, toUnsignedInt(central.getShort(32)));
        String name = text(nameBytes.duplicate());
        long size = widened(central.getInt(24), wide);
        long packed = widened(central.getInt(20), wide);
        long header = widened(central.getInt(42), wide);
        int method = toUnsignedInt(central.getShort(10));

        int localBytes = LOCAL_BYTES + nameBytes.limit();
        require(header >= 0 && header <= dataEnd - localBytes, name, "is not inside the file");
        ByteBuffer local = at(header, localBytes);
        require(
                local.getInt(0) == LOCAL
                        && toUnsignedInt(local.getShort(8)) == method
                        && local.getShort(26) == central.getShort(28)
                        && local.slice(LOCAL_BYTES, nameBytes.limit()).equals(nameBytes),
                name,
                "does not match its own header");
        boolean deflated = method == ZipEntry.DEFLATED;
        if ((central.getShort(8) & 1) != 0 || !(deflated || method == ZipEntry.STORED)) {
            throw new TensorFileException(
                    file.source,
                    "its entry " + TensorFileException.quoted(name)
                            + " is encrypted, or is neither stored nor deflated");
        }
        long start = header + localBytes + toUnsignedInt(local.getShort(28));
        require(
                packed >= 0
                        && packed <= dataEnd - start
                        && (deflated ? size >= 0 && size / MAX_RATIO <= packed : size == packed),
                name,
                "has sizes that do not fit the file");
        return new DirectoryEntry(name, deflated, header, start, packed, size, central.getInt(16));
    }

    /** Empty if there is none. */
    private static ByteBuffer zip64Field(ByteBuffer extras) {
        while (extras.remaining() >= 4) {
            int id = extras.getShort();
            int length = Math.min(toUnsignedInt(extras.getShort()), extras.remaining());
            if (id == 1) {
                return extras.limit(extras.position() + length);
            }
            extras.position(extras.position() + length);
        }
        return extras.limit(0);
    }

    private static long widened(int narrow, ByteBuffer wide) {
        long value = toUnsignedLong(narrow);
        return value == IN_ZIP_64 && wide.remaining() >= Long.BYTES ? wide.getLong() : value;
    }

    private String text(ByteBuffer name) throws TensorFileException {
        try {
            return UTF_8.newDecoder().decode(name).toString();
        } catch (CharacterCodingException e) {
            throw damaged("an entry's name is not UTF-8");
        }
    }

    private ByteBuffer at(long position, int bytes) throws IOException {
        return next(file.range(position, file.size), bytes);
    }

    private ByteBuffer next(InputStream in, int bytes) throws IOException {
        byte[] read = new byte[bytes];
        require(in.readNBytes(read, 0, bytes) == bytes, "its directory is cut short");
        return ByteBuffer.wrap(read).order(ByteOrder.LITTLE_ENDIAN);
    }

    private void require(boolean holds, String otherwise) throws TensorFileException {
        if (!holds) {
            throw damaged(otherwise);
        }
    }

    private void require(boolean holds, String name, String otherwise) throws TensorFileException {
        if (!holds) {
            throw damaged("its entry " + TensorFileException.quoted(name) + " " + otherwise);
        }
    }

    private TensorFileException damaged(String why) {
        return new TensorFileException(file.source, "it is damaged: " + why);
    }
}
