package dev.tilework.io;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.tilework.Device;
import dev.tilework.Tensor;
import dev.tilework.TensorScope;
import dev.tilework.conformance.ChildJvm;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Damaged and malicious files, under a 256 MB heap. Only the documented exception may come out. */
class HostileFilesTest {
    @ParameterizedTest
    @ValueSource(strings = {"mutations", "giants"})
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
        Path file = Files.write(Path.of(System.getProperty("file")), content);
        String message = assertThrows(TensorFileException.class, () -> readAll(file, format))
                .getMessage();
        assertTrue(message.contains(reason) && message.length() < 500, message);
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
        assertRefused("the limit is", 3, FilesTest.safetensors("{" + " ".repeat(17 << 20) + "}"));
        assertRefused(
                "more than 200000",
                3,
                FilesTest.safetensors(IntStream.range(0, 900_000)
                        .mapToObj(i -> "\"" + i + "\":\"\"")
                        .collect(Collectors.joining(",", "{\"__metadata__\":{", "}}"))));

        ByteArrayOutputStream bomb = new ByteArrayOutputStream();
        try (ZipOutputStream zip = new ZipOutputStream(bomb)) {
            zip.setLevel(1);
            zip.putNextEntry(new ZipEntry("x.npy"));
            zip.write(FilesTest.npy(1, FilesTest.dict("'|u1'", "False", "(" + (257 << 20) + ",)")));
            for (int i = 0; i < 257; i++) {
                zip.write(new byte[1 << 20]);
            }
        }
        assertRefused("decompression bomb", 1, bomb.toByteArray());
        assertEquals(0, Device.cpu().memory().peakBytes());
    }
}
