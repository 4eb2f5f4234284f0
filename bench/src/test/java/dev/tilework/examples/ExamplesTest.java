package dev.tilework.examples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.tilework.DType;
import dev.tilework.Device;
import dev.tilework.Tensor;
import dev.tilework.TensorScope;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ExamplesTest {
    @Test
    void imagesAreCentredAndTurnedToPlanes() {
        try (TensorScope _ = TensorScope.open()) {
            Tensor small = Tensor.of(new byte[] {1, 2, (byte) 200}, DType.UINT8, 1, 1, 3)
                    .to(Device.best());
            Tensor wide = Tensor.of(new byte[] {9, 9, 9, 1, 2, 3, 4, 5, 6, 7, 8, 9, 9, 9, 9}, DType.UINT8, 1, 5, 3)
                    .to(Device.best());
            Tensor batch = Letterbox.batch(List.of(small, wide), 1, 3);
            assertArrayEquals(new long[] {2, 3, 1, 3}, batch.shape());
            assertArrayEquals(
                    new float[] {114, 1, 114, 114, 2, 114, 114, 200, 114, 1, 4, 7, 2, 5, 8, 3, 6, 9},
                    batch.toFloatArray());
        }
    }

    @Test
    void theSimulatedPriceMatchesTheClosedForm() {
        // One asset is the textbook call, worth 10.4506.
        assertEquals(10.4506, new BasketOption(new double[][] {{0.04}}, 0.05, 100).closedForm(), 1e-4);
        BasketOption option = new BasketOption(
                new double[][] {{0.04, 0.018, 0.01}, {0.018, 0.09, 0.03}, {0.01, 0.03, 0.0625}}, 0.03, 100);
        Device device = Boolean.getBoolean("tilework.test.hasCublas") ? Device.cuda(0) : Device.cpu();
        assertEquals(option.closedForm(), option.simulate(device, (1 << 16) - 1), 0.005);
    }

    /** Each page's first Java block is a whole program, and the text block after it is what that prints. */
    @ParameterizedTest
    @ValueSource(strings = {"../README.md", "../docs/graphs.md"})
    void theManualsProgramsCompileAndPrintWhatItSays(String page, @TempDir Path folder) throws Exception {
        Matcher blocks =
                Pattern.compile("(?s)```java\n(.*?)```.*?```text\n(.*?)```").matcher(Files.readString(Path.of(page)));
        assertTrue(blocks.find());
        Path source = Files.writeString(folder.resolve("Example.java"), blocks.group(1));
        String classPath = System.getProperty("java.class.path") + File.pathSeparator + folder;
        assertEquals(
                0,
                ToolProvider.getSystemJavaCompiler()
                        .run(null, null, null, "-proc:none", "-cp", classPath, source.toString()));
        ProcessBuilder java = new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(), "-cp", classPath, "Example");
        java.environment().put("TILEWORK_DEVICE", "cpu");
        Process example = java.redirectErrorStream(true).start();
        assertEquals(
                blocks.group(2).lines().toList(),
                new String(example.getInputStream().readAllBytes(), UTF_8)
                        .lines()
                        .toList());
        assertEquals(0, example.waitFor());
    }
}
