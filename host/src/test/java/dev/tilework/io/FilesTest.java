package dev.tilework.io;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.tilework.DType;
import dev.tilework.Ops;
import dev.tilework.Tensor;
import dev.tilework.conformance.ChildJvm;
import dev.tilework.conformance.OnDevice;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class FilesTest extends OnDevice {
    @TempDir
    Path folder;

    static byte[] npy(int version, String header, int... data) {
        ByteBuffer bytes =
                ByteBuffer.allocate(12 + header.length() + data.length).order(ByteOrder.LITTLE_ENDIAN);
        bytes.put((byte) 0x93)
                .put("NUMPY".getBytes(UTF_8))
                .putShort((short) version)
                .putShort((short) header.length());
        bytes.position(version == 1 ? 10 : 12).put(header.getBytes(UTF_8));
        IntStream.of(data).forEach(value -> bytes.put((byte) value));
        return Arrays.copyOf(bytes.array(), bytes.position());
    }

    static byte[] safetensors(String header, int... data) {
        ByteBuffer bytes =
                ByteBuffer.allocate(8 + header.length() + data.length).order(ByteOrder.LITTLE_ENDIAN);
        bytes.putLong(header.length()).put(header.getBytes(UTF_8));
        IntStream.of(data).forEach(value -> bytes.put((byte) value));
        return bytes.array();
    }

    static String dict(String descr, String order, String shape) {
        return "{'descr': " + descr + ", 'fortran_order': " + order + ", 'shape': " + shape + ", }\n";
    }

    private Path file(byte[] content) throws IOException {
        return Files.write(Files.createTempFile(folder, "", ""), content);
    }

    private static void badFile(String part, org.junit.jupiter.api.function.Executable read) {
        String message = assertThrows(TensorFileException.class, read).getMessage();
        assertTrue(message.contains(part), message);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3})
    void readsWhatNumPyReads(int version) throws IOException {
        Path fortran = file(npy(version, dict("'|u1'", "True", "(2, 3)"), 1, 4, 2, 5, 3, 6));
        assertArrayEquals(new byte[] {1, 2, 3, 4, 5, 6}, Npy.map(fortran).toByteArray());
        assertTrue(Npy.read(fortran).isContiguous());
        assertArrayEquals(
                new short[] {0x0102, 0x0304},
                Npy.map(file(npy(version, dict("'>i2'", "False", "(2L,)"), 1, 2, 3, 4)))
                        .toShortArray());
        Tensor complex = Npy.read(file(npy(
                version, "{\"shape\":(),\"fortran_order\":False,\"descr\":\">c8\"}", 0x3F, 0x80, 0, 0, 0xC0, 0, 0, 0)));
        assertArrayEquals(new long[0], complex.shape());
        assertArrayEquals(new float[] {1, -2}, complex.toFloatArray());
        assertArrayEquals(
                new long[] {0, 3},
                Npy.map(file(npy(version, dict("'<f8'", "False", "(0, 3)")))).shape());
    }

    @Test
    void writesWhatNumPyWrites() throws IOException {
        Npy.write(folder.resolve("x"), Tensor.of(new short[] {1, 2}).slice(0, -1, -3, -1));
        String header = dict("'<i2'", "False", "(2,)").strip();
        assertArrayEquals(
                npy(1, header + " ".repeat(117 - header.length()) + "\n", 2, 0, 1, 0),
                Files.readAllBytes(folder.resolve("x")));
    }

    @Test
    void rawBytesNeedTheirDtype() throws IOException {
        Path raw = file(npy(1, dict("'<V2'", "False", "(1,)"), 0x80, 0x3E));
        badFile("--dtype bfloat16", () -> Npy.read(raw));
        badFile("2 bytes", () -> Npy.read(raw, DType.FLOAT32));
        Tensor value = Npy.read(raw, DType.BFLOAT16);
        refused("Npy.writeRaw", () -> Npy.write(raw, value));
        Npy.writeRaw(raw, value);
        assertArrayEquals(new float[] {0.25f}, Npy.map(raw, DType.BFLOAT16).toFloatArray());
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', quoteCharacter = '"', textBlock = """
            '|O';               (1,);                      object array
            '<U2';              (1,);                      text
            '<M8[ns]';          (1,);                      dates
            [('a', '<i4')];     (1,);                      structured
            '<f16';             (1,);                      '<f16'
            '<f4';              (5,);                      truncated
            '<f4';              (-1,);                     negative
            '<f4';              (4294967296, 4294967296);  too large
            '<f4';              (99999999999999999999,);   64-bit
            '<f4';              ((((1,),),),);             not a dict
            """)
    void refusesByName(String descr, String shape, String reason) throws IOException {
        Path path = file(npy(1, dict(descr, "False", shape), new int[16]));
        badFile(reason, () -> Npy.read(path));
    }

    @ParameterizedTest
    @EnumSource
    void everyDtypeRoundTripsOrIsRefusedWithTheWayOut(DType dtype) throws IOException {
        byte[] bytes = new byte[12 * dtype.bits() / 8];
        new Random(1).nextBytes(bytes);
        Map<String, Tensor> tensors = new LinkedHashMap<>();
        tensors.put("a \"b\"/é\n", Tensor.of(bytes, dtype, 3, 4));
        tensors.put("empty", zeros(DType.INT64, 0, 2));
        Path path = folder.resolve("x");
        for (int format = 0; format < 3; format++) {
            try {
                switch (format) {
                    case 0 -> Npz.write(path, tensors);
                    case 1 -> Npz.writeCompressed(path, tensors);
                    default -> Safetensors.write(path, tensors, Map.of("k\\", "v\""));
                }
            } catch (IllegalArgumentException unnamed) {
                assertTrue(dtype.name()
                        .matches(
                                format < 2
                                        ? "BFLOAT16|COMPLEX32|.*FLOAT[48].*"
                                        : "COMPLEX(32|128)|HIFLOAT8|FLOAT4_E1M2"));
                assertTrue(
                        unnamed.getMessage().matches("(?s).*no name for " + dtype + ".*(use|cast).*"),
                        unnamed.getMessage());
                continue;
            }
            Tensor back;
            try (TensorArchive archive = format < 2 ? Npz.open(path) : Safetensors.open(path)) {
                assertEquals(List.copyOf(tensors.keySet()), archive.names());
                assertEquals(format < 2 ? Map.of() : Map.of("k\\", "v\""), archive.metadata());
                assertArrayEquals(new long[] {0, 2}, archive.read("empty").shape());
                refused("no tensor named 'absent'", () -> archive.read("absent"));
                back = archive.read(archive.names().getFirst());
            }
            assertEquals(dtype, back.dtype());
            assertArrayEquals(new long[] {3, 4}, back.shape());
            assertArrayEquals(bytes, back.toByteArray());
        }
    }

    @Test
    void unalignedSafetensorsDataIsExact() throws IOException {
        String header =
                "{\"a\":{\"dtype\":\"U8\",\"shape\":[1],\"data_offsets\":[0,1]},\"b\":{\"dtype\":\"F32\",\"shape\":[1],\"data_offsets\":[1,5]}}";
        try (TensorArchive archive = Safetensors.open(file(safetensors(header, 9, 0, 0, 0, 0x3F)))) {
            assertArrayEquals(new float[] {0}, Ops.ndtri(archive.read("b")).toFloatArray());
            assertArrayEquals(new float[] {0}, Ops.ndtri(archive.map("b")).toFloatArray());
            refused("read-only", () -> archive.map("a").copyFrom(new byte[1]));
        }
        badFile("overlaps", () -> Safetensors.open(file(safetensors(header.replace("[1,5]", "[0,4]"), 9, 0, 0, 0))));
        badFile("truncated", () -> Safetensors.open(file(safetensors(header, 9, 0))));
        badFile("twice", () -> Safetensors.open(file(safetensors(header.replace("\"b\"", "\"a\""), new int[5]))));
        badFile("not a safetensors file", () -> Safetensors.open(file("version https://git-lfs".getBytes(UTF_8))));
    }

    @Test
    void namesNeverBecomePaths() {
        for (String name : List.of("../x", "/etc/x", "a/../../x", "C:x", "a\\b")) {
            refused("unsafe path", () -> Npz.write(folder.resolve("x.npz"), Map.of(name, ints(1))));
        }
        assertArrayEquals(new String[0], folder.toFile().list());
    }

    @Test
    void writingOverAMappedInputIsSafe() throws IOException {
        Path path = folder.resolve("x.npy");
        Npy.write(path, ints(IntStream.range(0, 10_000).toArray()));
        Tensor mapped = Npy.map(path);
        Npy.write(path, mapped.slice(0, 5, 6));
        assertEquals(9999, mapped.toIntArray()[9999]);
        assertArrayEquals(new int[] {5}, Npy.read(path).toIntArray());
    }

    static void writeMuch() throws IOException {
        Tensor noise = Tensor.of(new Random(1).longs(1 << 16).toArray()).broadcastTo(400, 1 << 16);
        Npz.writeCompressed(Path.of(System.getProperty("file")), Map.of("x", noise));
    }

    /** A limit on file size fails a write as a full disk does. */
    @Test
    @org.junit.jupiter.api.condition.EnabledOnOs(org.junit.jupiter.api.condition.OS.LINUX)
    void aFullDiskOrAKillLeavesTheOldFileWhole() throws Exception {
        Path path = Files.writeString(folder.resolve("x.npz"), "old");
        ProcessBuilder limited = ChildJvm.command(FilesTest.class, "writeMuch", Map.of(), "-Dfile=" + path);
        limited.command().addAll(0, List.of("sh", "-c", "ulimit -f 200; exec \"$@\"", "sh"));
        assertTrue(ChildJvm.finish(ChildJvm.start(limited)).output().contains("File too large"));
        assertArrayEquals(new String[] {"x.npz"}, folder.toFile().list());

        Process writer = ChildJvm.start(ChildJvm.command(FilesTest.class, "writeMuch", Map.of(), "-Dfile=" + path));
        while (writer.isAlive() && Stream.of(folder.toFile().listFiles()).noneMatch(file -> file.length() > 100_000)) {
            Thread.sleep(5);
        }
        assertNotEquals(0, writer.destroyForcibly().waitFor());
        assertEquals("old", Files.readString(path));
    }
}
