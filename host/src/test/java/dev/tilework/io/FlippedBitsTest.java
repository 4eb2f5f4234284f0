package dev.tilework.io;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.tilework.DType;
import dev.tilework.Tensor;
import dev.tilework.TensorScope;
import dev.tilework.conformance.OnDevice;
import dev.tilework.io.ArchivesTest.Format;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Flips each bit of a small file in turn. The result must be right, or a {@link TensorFileException}. */
class FlippedBitsTest extends OnDevice {
    private interface Check {
        void run() throws IOException;
    }

    @TempDir
    Path folder;

    private static void flipEachBit(Path path, Check check) throws IOException {
        check.run();
        byte[] good = Files.readAllBytes(path);
        int refused = 0;
        try (RandomAccessFile file = new RandomAccessFile(path.toFile(), "rw")) {
            for (int bit = 0; bit < 8 * good.length; bit++) {
                byte[] bytes = good.clone();
                bytes[bit / 8] ^= (byte) (1 << (bit % 8));
                file.seek(0);
                file.write(bytes);
                try (TensorScope _ = TensorScope.open()) {
                    check.run();
                } catch (TensorFileException documented) {
                    refused++;
                } catch (IOException | RuntimeException | AssertionError wrong) {
                    throw new AssertionError("bit " + bit % 8 + " of byte " + bit / 8, wrong);
                }
            }
        }
        assertTrue(refused > 4 * good.length, "refused " + refused);
    }

    /** An entry of the second name's length takes 64 bytes in the directory, so one bit can step over it. */
    @ParameterizedTest
    @EnumSource(names = {"STORED", "DEFLATED"})
    void npz(Format format) throws IOException {
        Map<String, Tensor> tensors =
                new TreeMap<>(Map.of("__MACOSX/a", ints(1, 2), "fourteen_bytes", ints(3), "z", ints()));
        Path file = folder.resolve("x");
        format.write(file, tensors);
        List<String> names = List.copyOf(tensors.keySet());
        for (String call : List.of("shape", "read", "map")) {
            flipEachBit(file, () -> {
                try (TensorArchive archive = Npz.open(file)) {
                    assertEquals(names, archive.names());
                    for (String name : names) {
                        Tensor right = tensors.get(name);
                        if (call.equals("shape")) {
                            assertArrayEquals(right.shape(), archive.shape(name));
                            assertEquals(Optional.of(DType.INT32), archive.dtype(name));
                        } else {
                            Tensor back = call.equals("map") ? archive.map(name) : archive.read(name);
                            assertArrayEquals(right.toIntArray(), back.toIntArray());
                        }
                    }
                }
            });
            format.write(file, tensors);
        }
    }

    @Test
    void index() throws IOException {
        Safetensors.write(folder.resolve("s1"), Map.of("a", ints(1)));
        Safetensors.write(folder.resolve("s2"), Map.of("b", ints(2)));
        Path index =
                Files.writeString(folder.resolve("x.index.json"), "{\"weight_map\": {\"a\": \"s1\", \"b\": \"./s2\"}}");
        flipEachBit(index, () -> {
            try (TensorArchive archive = Safetensors.open(index)) {
                assertEquals(List.of("a", "b"), archive.names());
                assertArrayEquals(new int[] {1}, archive.read("a").toIntArray());
                assertArrayEquals(new int[] {2}, archive.read("b").toIntArray());
            }
        });
    }

    /** These formats have no checksum, so a flip may give another valid file. It must give no other exception. */
    @Test
    void npyAndSafetensors() throws IOException {
        Path file = folder.resolve("x");
        Npy.write(file, ints(1));
        flipEachBit(file, () -> assertTrue(Npy.read(file).toByteArray().length <= 4));
        Safetensors.write(file, Map.of("a", ints(1)));
        flipEachBit(file, () -> {
            try (TensorArchive archive = Safetensors.open(file)) {
                assertEquals(4, archive.read(archive.names().getFirst()).toByteArray().length);
            }
        });
    }
}
