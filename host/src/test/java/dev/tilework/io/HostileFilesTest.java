package dev.tilework.io;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.tilework.DType;
import dev.tilework.Device;
import dev.tilework.Tensor;
import dev.tilework.TensorScope;
import dev.tilework.conformance.ChildJvm;
import java.io.BufferedOutputStream;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.io.Writer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Damaged and malicious files, under a 256 MB heap. Only the documented exception may come out. */
class HostileFilesTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "mutations",
                "giants",
                "longNames",
                "spellings",
                "manyEntries",
                "falseSizes",
                "zeros",
                "fortranOrder",
                "bomb"
            })
    void scenario(String name, @TempDir Path folder) {
        assertEquals(
                "", ChildJvm.run(HostileFilesTest.class, name, Map.of(), "-Xmx256m", "-Dfile=" + folder.resolve("x")));
    }

    private static void readAll(Path file, int format) throws IOException {
        try (TensorScope _ = TensorScope.open()) {
            if (format == 0) {
                assertArrayEquals(Npy.map(file).toByteArray(), Npy.read(file).toByteArray());
                return;
            }
            try (TensorArchive archive = format == 3 ? Safetensors.open(file) : Npz.open(file)) {
                for (String name : archive.names()) {
                    archive.read(name).toByteArray();
                }
            }
        }
    }

    static void mutations() throws IOException {
        Path file = Path.of(System.getProperty("file"));
        Tensor tensor = Tensor.of(new float[6], 2, 3);
        Map<String, Tensor> tensors = new TreeMap<>(Map.of("a", tensor, "b", tensor));
        byte[] likely = "0123456789-,:()[]{}'\"<>|VfiuL e\\\0\377".getBytes(StandardCharsets.ISO_8859_1);
        Random random = new Random(1);
        for (int format = 0; format < 4; format++) {
            switch (format) {
                case 0 -> Npy.write(file, tensor);
                case 1 -> Npz.write(file, tensors);
                case 2 -> Npz.writeCompressed(file, tensors);
                default -> Safetensors.write(file, tensors, Map.of("k", "v"));
            }
            byte[] good = Files.readAllBytes(file);
            int refused = 0;
            for (int round = 0; round < 3000; round++) {
                byte[] bytes = Arrays.copyOf(good, round % 10 == 0 ? random.nextInt(1, good.length + 9) : good.length);
                for (int changes = 1 + random.nextInt(3); changes > 0; changes--) {
                    bytes[random.nextInt(bytes.length)] =
                            random.nextBoolean() ? likely[random.nextInt(likely.length)] : (byte) random.nextInt();
                }
                Files.delete(file);
                Files.write(file, bytes);
                try {
                    readAll(file, format);
                } catch (TensorFileException documented) {
                    refused++;
                }
            }
            assertTrue(refused > 1000 && refused < 3000, "refused " + refused);
        }
        assertEquals(24, Device.cpu().memory().liveBytes());
        tensor.close();
    }

    private static void assertRefused(String reason, int format, byte[] content) throws IOException {
        assertRefused(reason, format, Files.write(Path.of(System.getProperty("file")), content));
    }

    private static String assertRefused(String reason, int format, Path file) {
        String message = assertThrows(TensorFileException.class, () -> readAll(file, format))
                .getMessage();
        assertTrue(message.contains(reason) && message.length() < 500, message);
        return message;
    }

    static void giants() throws IOException {
        byte[] lying = FilesTest.npy(2, "{}");
        lying[11] = 0x7F;
        assertRefused("limit is 65536", 0, lying);
        assertRefused(
                "not a dict",
                0,
                FilesTest.npy(1, FilesTest.dict("'<f4'", "False", "(".repeat(30_000) + ")".repeat(30_000))));
        assertRefused(
                "rank 20000", 0, FilesTest.npy(1, FilesTest.dict("'<f4'", "False", "(" + "1,".repeat(20_000) + ")")));
        assertRefused("truncated", 0, FilesTest.npy(1, FilesTest.dict("'<f8'", "False", "(1000000000000,)")));
        assertRefused("nesting", 3, FilesTest.safetensors("{\"a\":{\"x\":" + "[".repeat(1_000_000)));
        assertRefused("at most 32", 3, FilesTest.safetensors("{\"a\":{\"shape\":[" + "1,".repeat(5_000_000) + "1]}}"));
        assertRefused("raise -Xmx", 3, FilesTest.safetensors("{\"" + "x".repeat(30 << 20) + "\":{}}"));
        Path file = Path.of(System.getProperty("file"));
        writeHeader(file, 100_000_001, 0);
        assertRefused("the limit is 100000000", 3, file);
        writeHeader(file, 100_000_000, 6_000_000);
        assertRefused("raise -Xmx", 3, file);
        assertEquals(0, Device.cpu().memory().peakBytes());

        for (long claimed : new long[] {1L << 28, 1L << 50, 1L << 62}) {
            byte[] npy = FilesTest.npy(1, FilesTest.dict("'|u1'", "False", "(" + claimed + ",)"));
            assertThrows(TensorFileException.class, () -> Npy.read(new ByteArrayInputStream(npy)));
            byte[] header = FilesTest.safetensors(
                    "{\"a\":{\"dtype\":\"U8\",\"shape\":[1],\"data_offsets\":[0," + claimed + "]}}");
            assertThrows(TensorFileException.class, () -> Safetensors.open(new ByteArrayInputStream(header)));
        }
        assertTrue(Device.cpu().memory().peakBytes() <= 16 << 20);
    }

    private static void writeHeader(Path file, long length, int keys) throws IOException {
        try (OutputStream out = new BufferedOutputStream(Files.newOutputStream(file))) {
            out.write(ByteBuffer.allocate(8).putLong(Long.reverseBytes(length)).array());
            out.write("{\"__metadata__\":{".getBytes(StandardCharsets.UTF_8));
            for (int i = 0; i < keys; i++) {
                out.write(("\"" + i + "\":\"\",").getBytes(StandardCharsets.UTF_8));
            }
        }
        try (RandomAccessFile sparse = new RandomAccessFile(file.toFile(), "rw")) {
            sparse.setLength(8 + length);
        }
    }

    /** One character outside Latin-1 doubles a string's size. */
    private static void writeNames(Path file, int count, int megabytes) throws IOException {
        String entry = "€\":{\"dtype\":\"U8\",\"shape\":[0],\"data_offsets\":[0,0]}";
        try (Writer out = Files.newBufferedWriter(file)) {
            out.write("\0".repeat(8));
            for (int name = 0; name < count; name++) {
                out.write((name == 0 ? "{\"" : ",\"") + name);
                for (int i = 0; i < megabytes; i++) {
                    out.write("x".repeat(1_000_000));
                }
                out.write(entry);
            }
            out.write("}");
        }
        try (RandomAccessFile out = new RandomAccessFile(file.toFile(), "rw")) {
            out.writeLong(Long.reverseBytes(out.length() - 8));
        }
    }

    static void longNames() throws IOException {
        Path file = Path.of(System.getProperty("file"));
        for (int[] names : new int[][] {{3, 25}, {3, 21}, {6, 12}, {75, 1}}) {
            writeNames(file, names[0], names[1]);
            assertRefused("raise -Xmx", 3, file);
        }
        for (int[] names : new int[][] {{1, 21}, {3, 12}}) {
            writeNames(file, names[0], names[1]);
            try (TensorArchive archive = Safetensors.open(file)) {
                assertEquals(names[0], archive.names().size());
                assertEquals(names[1] * 1_000_000 + 2, archive.names().getLast().length());
            }
        }
        Path index = file.resolveSibling("x.index.json");
        Files.writeString(index, "{\"weight_map\":{\"a\":\"" + "x/".repeat(8_000_000) + "\"}}");
        assertRefused("not a file inside", 3, index);
    }

    /** One shard's header takes a twentieth of the heap. */
    static void spellings() throws IOException {
        Path shard = Path.of(System.getProperty("file"));
        Path index = shard.resolveSibling("x.index.json");
        try (Tensor seven = Tensor.of(new int[] {7})) {
            Map<String, Tensor> tensors = new TreeMap<>();
            IntStream.range(0, 60_000).forEach(i -> tensors.put("t" + i, seven));
            Safetensors.write(shard, tensors);
        }
        for (String way : List.of("dots", "symbolic", "hard", "copy")) {
            StringJoiner json = new StringJoiner(",", "{\"weight_map\":{", "}}");
            for (int i = 0; i < 30; i++) {
                Path other = shard.resolveSibling(way + i);
                switch (way) {
                    case "symbolic" -> Files.createSymbolicLink(other, shard);
                    case "hard" -> Files.createLink(other, shard);
                    case "copy" -> Files.copy(shard, other);
                    default -> {}
                }
                json.add("\"t" + i + "\":\"" + (way.equals("dots") ? "./".repeat(i) + "x" : way + i) + "\"");
            }
            Files.writeString(index, json.toString());
            if (way.equals("copy")) {
                assertRefused("raise -Xmx", 3, index);
                continue;
            }
            try (TensorArchive archive = Safetensors.open(index);
                    Tensor last = archive.read("t29")) {
                assertArrayEquals(new int[] {7}, last.toIntArray());
            }
        }
    }

    /** Empty entries, which {@link ZipOutputStream} would hold on the heap. */
    private static void writeEntries(Path file, int count) throws IOException {
        ByteBuffer zip = ByteBuffer.allocate(count * (38 + 54) + 98).order(ByteOrder.LITTLE_ENDIAN);
        int directory = count * 38;
        for (int i = 0; i < count; i++) {
            byte[] name = Integer.toString(10_000_000 + i).getBytes(StandardCharsets.UTF_8);
            zip.putInt(38 * i, 0x04034B50).putShort(38 * i + 26, (short) 8).put(38 * i + 30, name);
            int at = directory + 54 * i;
            zip.putInt(at, 0x02014B50)
                    .putShort(at + 28, (short) 8)
                    .putInt(at + 42, 38 * i)
                    .put(at + 46, name);
        }
        int end = directory + 54 * count;
        zip.putInt(end, 0x06064B50)
                .putLong(end + 32, count)
                .putLong(end + 40, 54L * count)
                .putLong(end + 48, directory);
        zip.putInt(end + 56, 0x07064B50).putLong(end + 64, end).putInt(end + 76, 0x06054B50);
        Files.write(file, zip.array());
    }

    static void manyEntries() throws IOException {
        Path file = Path.of(System.getProperty("file"));
        writeEntries(file, 1_000_000);
        assertRefused("raise -Xmx", 1, file);
        writeEntries(file, 500_000);
        try (TensorArchive archive = Npz.open(file)) {
            assertEquals(500_000, archive.names().size());
        }
    }

    static void falseSizes() throws IOException {
        Path file = Path.of(System.getProperty("file"));
        try (ZipOutputStream zip = new ZipOutputStream(Files.newOutputStream(file))) {
            for (String name : List.of("a.npy", "b.npy")) {
                zip.putNextEntry(new ZipEntry(name));
                zip.write(FilesTest.npy(1, FilesTest.dict("'|u1'", "False", "(1000000000,)")));
            }
        }
        byte[] good = Files.readAllBytes(file);
        int directory = ByteBuffer.wrap(good).order(ByteOrder.LITTLE_ENDIAN).getInt(good.length - 6);
        ByteBuffer zip = ByteBuffer.wrap(good.clone()).order(ByteOrder.LITTLE_ENDIAN);
        assertRefused(
                "sizes that do not fit",
                1,
                zip.putInt(directory + 24, 1_000_000_200).array());
        zip.put(0, good).putInt(directory + 20, zip.getInt(directory + 20) + 50);
        assertRefused("overlaps", 1, zip.array());
        assertEquals(0, Device.cpu().memory().peakBytes());
    }

    /** The tensor is a little larger than the heap, and deflates a thousandfold. */
    private static Path mostlyZeros() throws IOException {
        Path file = Path.of(System.getProperty("file"));
        try (ZipOutputStream zip = new ZipOutputStream(Files.newOutputStream(file))) {
            zip.putNextEntry(new ZipEntry("x.npy"));
            zip.write(FilesTest.npy(1, FilesTest.dict("'<i4'", "False", "(300, 512, 512)")));
            byte[] plane = new byte[1 << 20];
            for (int i = 0; i < 300; i++) {
                plane[plane.length - 4] = (byte) (i % 100);
                zip.write(plane);
            }
        }
        return file;
    }

    static void zeros() throws IOException {
        Path file = mostlyZeros();
        System.setProperty("tilework.npz.maxInflatedBytes", "1000");
        String message = assertRefused("decompression bomb", 1, file);
        System.setProperty("tilework.npz.maxInflatedBytes", message.substring(message.lastIndexOf('=') + 1));
        for (int withoutLimit = 0; withoutLimit < 2; withoutLimit++) {
            try (TensorScope _ = TensorScope.open();
                    TensorArchive archive = Npz.open(file)) {
                assertArrayEquals(
                        IntStream.range(0, 300).map(i -> i % 100).toArray(),
                        archive.read("x").select(2, 511).select(1, 511).toIntArray());
            }
            System.clearProperty("tilework.npz.maxInflatedBytes");
        }
        assertTrue(Device.cpu().memory().peakBytes() < 301 << 20);
    }

    /** There is room for the tensor once, but not twice. */
    static void fortranOrder() throws IOException {
        System.setProperty("tilework.cpu.maxBytes", "32000000");
        Path file = Path.of(System.getProperty("file"));
        int count = 6_000_000;
        for (int columns : new int[] {2, 3000}) {
            int rows = count / columns;
            ByteBuffer data = ByteBuffer.allocate(4 * count);
            IntStream.range(0, count).forEach(i -> data.putInt(i % rows * columns + i / rows));
            try (ZipOutputStream zip = new ZipOutputStream(Files.newOutputStream(file))) {
                zip.setLevel(1);
                zip.putNextEntry(new ZipEntry("x.npy"));
                zip.write(FilesTest.npy(1, FilesTest.dict("'>i4'", "True", "(" + rows + ", " + columns + ")")));
                zip.write(data.array());
            }
            try (TensorArchive archive = Npz.open(file);
                    Tensor tensor = archive.read("x")) {
                assertTrue(tensor.isContiguous());
                assertArrayEquals(new long[] {rows, columns}, tensor.shape());
                assertArrayEquals(IntStream.range(0, count).toArray(), tensor.toIntArray());
            }
        }
    }

    static void bomb() throws IOException {
        System.setProperty("tilework.cpu.maxBytes", "350000000");
        try (Tensor _ = Tensor.empty(Device.cpu(), DType.UINT8, 50_000_000)) {
            assertRefused("more than memory can hold", 1, mostlyZeros());
        }
        assertEquals(50_000_000, Device.cpu().memory().peakBytes());
    }
}
