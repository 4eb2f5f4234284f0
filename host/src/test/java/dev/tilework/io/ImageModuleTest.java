package dev.tilework.io;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import dev.tilework.Tensor;
import dev.tilework.conformance.ChildJvm;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ImageModuleTest {
    static void writeAndRead() throws IOException {
        Path file = Path.of(System.getProperty("file"));
        Npy.write(file, Tensor.of(new float[] {1, 2}));
        assertArrayEquals(new float[] {1, 2}, Npy.read(file).toFloatArray());
    }

    @Test
    void otherFilesNeedNoDesktopModule(@TempDir Path folder) {
        ChildJvm.run(
                ImageModuleTest.class,
                "writeAndRead",
                Map.of(),
                "--limit-modules=java.base",
                "-Dfile=" + folder.resolve("a.npy"),
                ChildJvm.SCOPED);
    }
}
