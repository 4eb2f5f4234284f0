package dev.tilework.io;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.tilework.DType;
import dev.tilework.Tensor;
import dev.tilework.conformance.OnDevice;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Files that release 0.1.0 (commit b249bca) wrote. They must never be written again. */
class ReleasedFilesTest extends OnDevice {
    @TempDir
    Path folder;

    private Path released(String name) throws IOException {
        try (InputStream in = getClass().getResourceAsStream("/release-0.1.0/" + name)) {
            Files.copy(in, folder.resolve(name));
        }
        return folder.resolve(name);
    }

    private static void assertSample(DType dtype, Tensor tensor) {
        byte[] bytes = new byte[6 * dtype.bits() / 8];
        for (int i = 0; i < bytes.length; i++) {
            bytes[i] = (byte) (dtype == DType.BOOL ? i % 2 : 37 * i + 1);
        }
        assertEquals(dtype, tensor.dtype());
        assertArrayEquals(new long[] {3, 2}, tensor.shape());
        assertArrayEquals(bytes, tensor.toByteArray());
    }

    @Test
    void npyFilesOpen() throws IOException {
        assertSample(DType.FLOAT32, Npy.map(released("float32.npy")));
        assertSample(DType.BFLOAT16, Npy.read(released("bfloat16.npy"), DType.BFLOAT16));
    }

    @ParameterizedTest
    @CsvSource({"stored.npz, 14", "deflated.npz, 14", "all.safetensors, 18"})
    void archivesOpenWhole(String name, int dtypes) throws IOException {
        boolean npz = name.endsWith(".npz");
        try (TensorArchive archive = npz ? Npz.open(released(name)) : Safetensors.open(released(name))) {
            List<String> names = archive.names();
            for (String dtype : names.subList(0, dtypes)) {
                assertSample(DType.valueOf(dtype), archive.read(dtype));
            }
            assertEquals(List.of("größe/a b", "empty"), names.subList(dtypes, names.size()));
            assertArrayEquals(new int[] {7}, archive.read("größe/a b").toIntArray());
            assertArrayEquals(new long[] {0, 2}, archive.read("empty").shape());
            assertEquals(npz ? Map.of() : Map.of("note", "a \"b\"\n"), archive.metadata());
        }
    }
}
