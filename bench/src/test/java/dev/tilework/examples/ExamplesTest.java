package dev.tilework.examples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.tilework.Batch;
import dev.tilework.Device;
import dev.tilework.Tensor;
import java.awt.image.BufferedImage;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import javax.imageio.ImageIO;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ExamplesTest {
    @Test
    void framesAreResizedCentredTurnedToRgbPlanesAndNormalised() {
        Letterbox.BgrFrame dot = new Letterbox.BgrFrame(new byte[] {1, 2, (byte) 200, 1, 2, (byte) 200}, 1, 2);
        try (Tensor batch = Letterbox.batch(List.of(dot), 3, Device.best())) {
            assertArrayEquals(new long[] {1, 3, 3, 3}, batch.shape());
            float[] expected = new float[27];
            Arrays.fill(expected, 0, 6, 1.30705f);
            Arrays.fill(expected, 9, 15, -2.0007f);
            Arrays.fill(expected, 18, 24, -1.78701f);
            assertArrayEquals(expected, batch.toFloatArray(), 1e-4f);
        }
    }

    @Test
    void tokensKeepTheirLastAndLoseTheirPadding() {
        try (Batch batch = Tokens.batch(new int[][] {IntStream.range(0, 200).toArray(), {7, 1, 1}}, Device.best())) {
            assertArrayEquals(new long[] {128, 1}, batch.lengths());
            assertArrayEquals(
                    new long[] {199, 7, 1}, Arrays.copyOfRange(batch.values().toLongArray(), 127, 130));
        }
    }

    @Test
    void columnsOfThreeTypesMakeOneMatrix() {
        Features row = new Features(new float[16], new int[] {790, 40, 4, 1200}, new double[] {250}, new int[] {33});
        try (Tensor matrix = row.matrix(Device.best())) {
            assertArrayEquals(
                    new float[] {0, 1, 0, -1, 0, 2.5f, 33}, Arrays.copyOfRange(matrix.toFloatArray(), 15, 22), 1e-6f);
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

    /** Each page's first Java block is a whole program, and the text block after it is what that prints for a folder of six photos. */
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
        for (int i = 0; i < 6; i++) {
            String format = i % 2 == 0 ? "jpg" : "png";
            assertTrue(ImageIO.write(
                    new BufferedImage(1 + 400 * i, 1080, BufferedImage.TYPE_3BYTE_BGR),
                    format,
                    folder.resolve(i + "." + format).toFile()));
        }
        ProcessBuilder java = new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-cp",
                classPath,
                "Example",
                folder.toString());
        java.environment().put("TILEWORK_DEVICE", "cpu");
        Process example = java.redirectErrorStream(true).start();
        assertEquals(
                blocks.group(2).lines().toList(),
                new String(example.getInputStream().readAllBytes(), UTF_8)
                        .lines()
                        .toList());
        assertEquals(0, example.waitFor());
    }

    @Test
    void prefetchedBatchesArriveInOrder() {
        List<int[][]> batches = IntStream.range(0, 5)
                .mapToObj(i -> new int[][] {{i}, {i, 2, 3}})
                .toList();
        List<Tensor> seen = new ArrayList<>();
        Prefetch.feed(batches.iterator(), 2, Device.best(), ids -> seen.add(ids.copy()));
        assertEquals(5, seen.size());
        for (int i = 0; i < 5; i++) {
            try (Tensor ids = seen.get(i)) {
                assertArrayEquals(new long[] {i, 0, i, 2}, ids.toLongArray());
            }
        }
    }
}
