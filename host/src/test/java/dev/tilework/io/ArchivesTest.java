package dev.tilework.io;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.tilework.DType;
import dev.tilework.Ops;
import dev.tilework.Tensor;
import dev.tilework.conformance.OnDevice;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Archives as servers meet them: large, shared between threads, replaced, and not always on a disk. */
class ArchivesTest extends OnDevice {
    enum Format {
        STORED,
        DEFLATED,
        SAFETENSORS;

        void write(Path file, Map<String, Tensor> tensors) throws IOException {
            switch (this) {
                case STORED -> Npz.write(file, tensors);
                case DEFLATED -> Npz.writeCompressed(file, tensors);
                case SAFETENSORS -> Safetensors.write(file, tensors);
            }
        }

        ArchiveWriter create(Path file) throws IOException {
            return switch (this) {
                case STORED -> Npz.create(file);
                case DEFLATED -> Npz.createCompressed(file);
                case SAFETENSORS -> Safetensors.create(file);
            };
        }

        TensorArchive open(Path file) throws IOException {
            return this == SAFETENSORS ? Safetensors.open(file) : Npz.open(file);
        }

        TensorArchive open(InputStream in) throws IOException {
            return this == SAFETENSORS ? Safetensors.open(in) : Npz.open(in);
        }
    }

    @TempDir
    Path folder;

    private Path written(Format format, Map<String, Tensor> tensors) throws IOException {
        format.write(folder.resolve("x"), tensors);
        return folder.resolve("x");
    }

    private static long mappingsOf(Path file) throws IOException {
        return Files.readAllLines(Path.of("/proc/self/maps")).stream()
                .filter(line -> line.contains(file.toString()))
                .count();
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void seventyThousandTensorsShareOneMapping() throws IOException {
        float[] values = new float[210_000];
        IntStream.range(0, values.length).forEach(i -> values[i] = (float) i);
        Tensor all = Tensor.viewOf(values, 70_000, 3);
        Map<String, Tensor> rows = new LinkedHashMap<>();
        IntStream.range(0, 70_000).forEach(i -> rows.put("row" + i, all.select(0, i)));
        Path file = written(Format.SAFETENSORS, rows);
        List<Tensor> held = new ArrayList<>();
        try (TensorArchive archive = Safetensors.open(file)) {
            for (String name : archive.names()) {
                held.add(archive.read(name));
            }
            assertEquals(0, mappingsOf(file));
            assertArrayEquals(values, Ops.stack(held, 0).toFloatArray());
            held.clear();
            for (String name : archive.names()) {
                held.add(archive.map(name));
            }
        }
        assertEquals(1, mappingsOf(file));
        assertArrayEquals(values, Ops.stack(held, 0).toFloatArray());
        held.forEach(Tensor::close);
        assertEquals(0, mappingsOf(file));
    }

    @ParameterizedTest
    @EnumSource
    @EnabledOnOs(OS.LINUX)
    void onlyMapMaps(Format format) throws IOException {
        Path file = written(format, Map.of("a", ints(1, 2)));
        Tensor mapped;
        try (TensorArchive archive = format.open(file)) {
            archive.read("a").copyFrom(new int[2]);
            assertEquals(0, mappingsOf(file));
            mapped = archive.map("a");
        }
        assertEquals(format == Format.DEFLATED ? 0 : 1, mappingsOf(file));
        assertArrayEquals(new int[] {1, 2}, mapped.toIntArray());
        refused("read-only", () -> mapped.copyFrom(new int[2]));
        mapped.close();
        assertEquals(0, mappingsOf(file));
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void pastALimitOfMappingsFilesAreCopied() throws IOException {
        Path file = folder.resolve("x.npy");
        Npy.write(file, ints(7));
        Tensor last = null;
        for (int i = 0; i < 17_000; i++) {
            last = Npy.map(file);
        }
        assertTrue(mappingsOf(file) <= 16_384);
        Tensor copy = last;
        assertArrayEquals(new int[] {7}, copy.toIntArray());
        refused("read-only", () -> copy.copyFrom(new int[1]));
    }

    @ParameterizedTest
    @EnumSource
    void oneThreadsInterruptStopsNoOther(Format format) throws Exception {
        try (TensorArchive archive = format.open(written(format, Map.of("a", ints(1, 2))));
                ExecutorService pool = Executors.newVirtualThreadPerTaskExecutor()) {
            Thread[] victim = new Thread[1];
            pool.submit(() -> {
                        victim[0] = Thread.currentThread();
                        victim[0].interrupt();
                        archive.read("a").close();
                        return null;
                    })
                    .get();
            Future<?> racing = pool.submit(() -> {
                Thread reader = Thread.currentThread();
                for (int i = 0; i < 300; i++) {
                    pool.execute(reader::interrupt);
                    archive.read("a").close();
                    archive.map("a").close();
                    boolean _ = Thread.interrupted();
                }
                return null;
            });
            racing.get();
            assertArrayEquals(new int[] {1, 2}, archive.read("a").toIntArray());
        }
    }

    @ParameterizedTest
    @EnumSource
    void anArchiveReadsWhatItOpened(Format format) throws IOException {
        int[] values = new Random(1).ints(5000).toArray();
        Path file = written(format, Map.of("a", ints(values)));
        TensorArchive archive = format.open(file);
        format.write(file, Map.of("a", ints(1)));
        assertArrayEquals(values, archive.read("a").toIntArray());
        Files.delete(file);
        assertArrayEquals(values, archive.read("a").toIntArray());
        archive.close();
        assertTrue(assertThrows(IllegalStateException.class, () -> archive.read("a"))
                .getMessage()
                .contains("is closed"));
    }

    @ParameterizedTest
    @EnumSource
    void aFileShortenedInPlaceIsAnError(Format format) throws IOException {
        Path file = written(format, Map.of("a", ints(new Random(1).ints(5000).toArray())));
        try (TensorArchive archive = format.open(file)) {
            Tensor before = archive.read("a");
            Files.writeString(file, "short");
            assertThrows(TensorFileException.class, () -> archive.read("a"));
            assertThrows(TensorFileException.class, () -> archive.map("a"));
            assertArrayEquals(
                    new Random(1).ints(5000).toArray(),
                    before.flip(0).contiguous().flip(0).toIntArray());
        }
    }

    /** The new content has the same size and header, so nothing in it is wrong by itself. */
    @ParameterizedTest
    @ValueSource(strings = {"at once", "keeping its time", "after a move", "before a delete"})
    @EnabledOnOs(OS.LINUX)
    void aFileOverwrittenInPlaceIsAnError(String how) throws IOException {
        for (Format format : Format.values()) {
            byte[] other = Files.readAllBytes(written(format, Map.of("a", ints(3, 4))));
            Path file = written(format, Map.of("a", ints(1, 2)));
            FileTime time = Files.getLastModifiedTime(file);
            try (TensorArchive archive = format.open(file)) {
                Tensor before = archive.read("a");
                Files.write(how.equals("after a move") ? Files.move(file, folder.resolve(format.name())) : file, other);
                if (how.equals("keeping its time")) {
                    Files.setLastModifiedTime(file, time);
                } else if (how.equals("before a delete")) {
                    Files.delete(file);
                }
                assertThrows(TensorFileException.class, () -> archive.read("a"));
                assertThrows(TensorFileException.class, () -> archive.map("a"));
                assertArrayEquals(new int[] {1, 2}, before.toIntArray());
            }
        }
    }

    @ParameterizedTest
    @EnumSource
    @EnabledOnOs(OS.LINUX)
    void newPermissionsLinksAndNamesAreNoChange(Format format) throws IOException {
        Path file = written(format, Map.of("a", ints(1, 2)));
        try (TensorArchive archive = format.open(file)) {
            assertTrue(file.toFile().setReadOnly());
            assertArrayEquals(new int[] {1, 2}, archive.read("a").toIntArray());
            Files.createLink(folder.resolve("link"), file);
            assertArrayEquals(new int[] {1, 2}, archive.read("a").toIntArray());
            Files.move(file, folder.resolve("moved"));
            assertArrayEquals(new int[] {1, 2}, archive.map("a").toIntArray());
        }
    }

    @ParameterizedTest
    @EnumSource
    void archivesOpenFromJarsAndStreams(Format format) throws IOException {
        Path file = written(format, Map.of("a", ints(1, 2), "b", zeros(DType.UINT8, 3)));
        byte[] bytes = Files.readAllBytes(file);
        try (FileSystem jar = FileSystems.newFileSystem(folder.resolve("a.jar"), Map.of("create", true));
                InputStream in = Files.newInputStream(file)) {
            for (TensorArchive archive : List.of(format.open(Files.write(jar.getPath("x"), bytes)), format.open(in))) {
                archive.read("a").copyFrom(new int[2]);
                Tensor a = archive.read("a");
                Tensor mapped = archive.map("a");
                archive.close();
                assertArrayEquals(new int[] {1, 2}, mapped.toIntArray());
                refused("read-only", () -> mapped.copyFrom(new int[2]));
                assertArrayEquals(new int[] {1, 2}, a.toIntArray());
            }
            assertEquals(-1, in.read());
        }
        for (int length = 0; length < bytes.length; length++) {
            InputStream cut = new ByteArrayInputStream(bytes, 0, length);
            assertThrows(TensorFileException.class, () -> format.open(cut));
        }
    }

    @Test
    void npyOpensFromJarsAndStreams() throws IOException {
        int[] large = new Random(1).ints(5_000_001).toArray();
        Path file = folder.resolve("x");
        Npy.write(file, ints(large));
        InputStream both = new SequenceInputStream(
                Files.newInputStream(file),
                new ByteArrayInputStream(FilesTest.npy(1, FilesTest.dict("'>i2'", "False", "(1,)"), 1, 2)));
        try (both) {
            assertArrayEquals(large, Npy.read(both).toIntArray());
            assertArrayEquals(new short[] {0x0102}, Npy.read(both).toShortArray());
        }
        try (FileSystem jar = FileSystems.newFileSystem(folder.resolve("a.jar"), Map.of("create", true))) {
            Path inside = Files.write(
                    jar.getPath("x"), FilesTest.npy(1, FilesTest.dict("'|u1'", "True", "(2, 2)"), 1, 3, 2, 4));
            assertArrayEquals(new byte[] {1, 2, 3, 4}, Npy.map(inside).toByteArray());
            assertArrayEquals(new byte[] {1, 2, 3, 4}, Npy.read(inside).toByteArray());
        }
    }

    @ParameterizedTest
    @EnumSource
    void shapesAndDtypesAreListedWithoutTheData(Format format) throws IOException {
        Path file = written(format, Map.of("a", zeros(DType.FLOAT16, 300, 200)));
        try (TensorArchive archive = format.open(file)) {
            long live = device.memory().liveBytes();
            assertArrayEquals(new long[] {300, 200}, archive.shape("a"));
            assertEquals(Optional.of(DType.FLOAT16), archive.dtype("a"));
            assertEquals(live, device.memory().liveBytes());
            refused("no tensor named 'b'", () -> archive.shape("b"));
        }
    }

    @ParameterizedTest
    @EnumSource
    void tensorByTensorGivesTheSameFile(Format format) throws IOException {
        Map<String, Tensor> tensors = new TreeMap<>(Map.of(
                "a",
                Tensor.of(new byte[] {1, 2, 3}, DType.UINT8),
                "b",
                ints(4, 5).flip(0),
                "c",
                ints(6).as(DType.FLOAT64)));
        Path file = folder.resolve("piecemeal");
        try (ArchiveWriter writer = format.create(file)) {
            for (Map.Entry<String, Tensor> item : tensors.entrySet()) {
                writer.add(item.getKey(), item.getValue());
                refused("already has", () -> writer.add(item.getKey(), item.getValue()));
                refused("no name for", () -> writer.add("d", zeros(DType.HIFLOAT8, 1)));
            }
            assertTrue(Files.notExists(file));
            writer.commit();
            assertThrows(IllegalStateException.class, () -> writer.add("e", ints(1)));
        }
        assertEquals(-1, Files.mismatch(file, written(format, tensors)));
    }

    @ParameterizedTest
    @EnumSource
    void aWriterClosedWithoutACommitSaysSoAndChangesNothing(Format format) throws IOException {
        Path file = Files.writeString(folder.resolve("x"), "old");
        ArchiveWriter writer = format.create(file);
        writer.add("a", ints(1));
        assertTrue(assertThrows(IllegalStateException.class, writer::close)
                .getMessage()
                .contains("commit()"));
        writer.close();
        assertEquals("old", Files.readString(file));
        assertArrayEquals(new String[] {"x"}, folder.toFile().list());
    }

    @ParameterizedTest
    @EnumSource
    void aMapWithNoOrderIsSorted(Format format) throws IOException {
        Map<String, Tensor> ordered = new LinkedHashMap<>();
        List.of("q", "b", "a", "B").forEach(name -> ordered.put(name, ints(1)));
        for (Map<String, Tensor> map : List.of(ordered, Map.copyOf(ordered), new HashMap<>(ordered))) {
            try (TensorArchive archive = format.open(written(format, map))) {
                assertEquals(
                        map instanceof LinkedHashMap ? List.of("q", "b", "a", "B") : List.of("B", "a", "b", "q"),
                        archive.names());
            }
        }
    }

    @Test
    void metadataIsSortedAndMayBeLong() throws IOException {
        String long20MB = "x".repeat(20_000_001);
        Safetensors.write(folder.resolve("x"), Map.of("a", ints(1)), Map.of("q", "", "b", long20MB, "a", ""));
        try (TensorArchive archive = Safetensors.open(folder.resolve("x"))) {
            assertEquals(List.of("a", "b", "q"), List.copyOf(archive.metadata().keySet()));
            assertEquals(long20MB.length(), archive.metadata().get("b").length());
            assertArrayEquals(new int[] {1}, archive.read("a").toIntArray());
        }
    }

    @Test
    void oddKeysAndRawBytesReadBack() throws IOException {
        Path file = folder.resolve("x");
        Npz.writeRaw(file, Map.of("x:0", ints(1), "__MACOSX/a", Tensor.of(new short[] {0x3E80}, DType.BFLOAT16)));
        try (TensorArchive archive = Npz.open(file)) {
            assertEquals(List.of("__MACOSX/a", "x:0"), archive.names());
            assertEquals(Optional.empty(), archive.dtype("__MACOSX/a"));
            assertArrayEquals(
                    new float[] {0.25f},
                    archive.read("__MACOSX/a", DType.BFLOAT16).toFloatArray());
        }
        try (ZipOutputStream zip = new ZipOutputStream(Files.newOutputStream(file))) {
            zip.putNextEntry(new ZipEntry("../up.npy"));
            zip.write(FilesTest.npy(1, FilesTest.dict("'|u1'", "False", "()"), 9));
            zip.putNextEntry(new ZipEntry("__MACOSX/._up.npy"));
            zip.write(new byte[] {0, 5, 22, 7});
        }
        try (TensorArchive archive = Npz.open(file)) {
            assertEquals(List.of("../up"), archive.names());
            assertArrayEquals(new byte[] {9}, archive.read("../up").toByteArray());
        }
    }

    @Test
    void aDamagedZip64OffsetIsAFileError() throws IOException {
        byte[] npy = FilesTest.npy(1, FilesTest.dict("'|u1'", "False", "()"), 9);
        byte[] good = Files.readAllBytes(written(Format.STORED, Map.of("a", Tensor.of(npy, DType.UINT8))));
        int directory = ByteBuffer.wrap(good).order(ByteOrder.LITTLE_ENDIAN).getInt(good.length - 6);
        int nameEnd = directory + 46 + "a.npy".length();
        for (long offset : new long[] {0, -1, -77, 1L << 40, Long.MAX_VALUE, Long.MIN_VALUE}) {
            ByteBuffer zip = ByteBuffer.allocate(good.length + 12).order(ByteOrder.LITTLE_ENDIAN);
            zip.put(good, 0, nameEnd).putShort((short) 1).putShort((short) 8).putLong(offset);
            zip.put(good, nameEnd, good.length - nameEnd);
            zip.putShort(directory + 30, (short) 12).putInt(directory + 42, -1);
            zip.putInt(zip.capacity() - 10, zip.getInt(zip.capacity() - 10) + 12);
            Path file = Files.write(folder.resolve("at" + offset), zip.array());
            if (offset == 0) {
                assertArrayEquals(npy, readOnly(file));
            } else {
                assertThrows(TensorFileException.class, () -> readOnly(file));
            }
        }
    }

    private static byte[] readOnly(Path file) throws IOException {
        try (TensorArchive archive = Npz.open(file)) {
            return archive.read("a").toByteArray();
        }
    }

    @Test
    void aFailedDownloadIsQuoted() throws IOException {
        for (String text : List.of("\uFEFF\r\n<!DOCTYPE html>\r\n<html>", "version 1\noid sha256:0", "404")) {
            byte[] bytes = text.getBytes(UTF_8);
            Path file = Files.write(folder.resolve("w"), bytes);
            String line = text.replace("\uFEFF\r\n", "").lines().findFirst().orElseThrow();
            for (Executable read : Arrays.<Executable>asList(
                    () -> Safetensors.open(file),
                    () -> Npz.open(file),
                    () -> Npy.map(file),
                    () -> Safetensors.open(new ByteArrayInputStream(bytes)),
                    () -> Npz.open(new ByteArrayInputStream(bytes)),
                    () -> Npy.read(new ByteArrayInputStream(bytes)))) {
                String message = assertThrows(TensorFileException.class, read).getMessage();
                assertTrue(message.contains("it is text") && message.endsWith("'" + line + "'"), message);
            }
        }
    }
}
