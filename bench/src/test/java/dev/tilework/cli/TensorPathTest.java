package dev.tilework.cli;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import dev.tilework.Tensor;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Random;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TensorPathTest {
    @ParameterizedTest
    @ValueSource(strings = {"x.npy", "x.npz", "x.safetensors"})
    void anInputSurvivesAWriteIntoItsFile(String name, @TempDir Path folder) throws IOException {
        int[] values = new Random(1).ints(1 << 20).toArray();
        Path file = folder.resolve(name);
        try (Tensor tensor = Tensor.of(values)) {
            TensorPath.output(file.toString()).write(tensor, false);
        }
        try (Tensor input = TensorPath.input(file.toString()).read(null)) {
            Files.write(file, new byte[(int) Files.size(file)]);
            assertArrayEquals(values, input.toIntArray());
        }
    }
}
