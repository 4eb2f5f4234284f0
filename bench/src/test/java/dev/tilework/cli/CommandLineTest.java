package dev.tilework.cli;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.jr.ob.JSON;
import dev.tilework.DType;
import dev.tilework.Device;
import dev.tilework.Ops;
import dev.tilework.Scalar;
import dev.tilework.Tensor;
import dev.tilework.TensorScope;
import dev.tilework.bench.Inputs;
import dev.tilework.bench.ResultCheck;
import dev.tilework.bench.Workload;
import dev.tilework.io.Npy;
import dev.tilework.io.Npz;
import dev.tilework.io.Safetensors;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CommandLineTest {
    @TempDir
    Path folder;

    private TensorScope scope;
    private String output;

    @BeforeEach
    void writeInputs() throws IOException {
        scope = TensorScope.open();
        Tensor longs = Tensor.of(new long[] {1, 2, 3, 4}, 2, 2);
        Npy.write(folder.resolve("a.npy"), longs);
        Npz.write(folder.resolve("two.npz"), Map.of("x", longs, "out:0", longs.slice(1, 0, 1)));
        Safetensors.write(folder.resolve("one.safetensors"), Map.of("p", Tensor.of(new float[] {0.5f})));
        Npy.writeRaw(folder.resolve("raw.npy"), Tensor.of(new short[] {0x3E80}, DType.BFLOAT16));
        Files.writeString(folder.resolve("text.safetensors"), "not weights at all");
    }

    @AfterEach
    void closeTensors() {
        scope.close();
    }

    /** {@code ~} stands for the test's folder. */
    private int run(String line) {
        StringWriter text = new StringWriter();
        String[] arguments = Stream.of(line.split(" ", -1))
                .map(word -> word.replace("~", folder + "/"))
                .toArray(String[]::new);
        int status = Main.commandLine()
                .setOut(new PrintWriter(text, true))
                .setErr(new PrintWriter(text, true))
                .execute(arguments);
        output = text.toString();
        return status;
    }

    private Tensor result(String line) throws IOException {
        assertEquals(0, run(line + " -o ~out.npy"), output);
        return Npy.read(folder.resolve("out.npy"));
    }

    @Test
    void opsReadFilesAndArchives() throws IOException {
        assertArrayEquals(
                new long[] {1, 2, 1, 3, 4, 3},
                result("concat ~a.npy ~two.npz:out:0 --axis -1").toLongArray());
        assertArrayEquals(
                new long[] {2, 2, 2}, result("stack ~a.npy ~two.npz:x").shape());
        assertArrayEquals(new long[] {4, 1}, result("flatten ~a.npy --axis 2").shape());
        assertArrayEquals(
                new long[] {2, 1, 2},
                result("pad ~a.npy --pads=1,0,0,-1 --mode reflect").toLongArray());
        assertArrayEquals(
                new float[] {0}, result("ndtri ~one.safetensors --device cpu").toFloatArray());
        assertEquals(0, run("ndtri ~raw.npy --dtype bfloat16 -o ~raw.npy"), output);
        assertArrayEquals(
                new float[] {-0.67578125f},
                Npy.read(folder.resolve("raw.npy"), DType.BFLOAT16).toFloatArray());
        assertEquals(0, run("flatten ~a.npy -o ~new.safetensors:flat"), output);
        assertArrayEquals(
                new long[] {1, 2, 3, 4}, result("flatten ~new.safetensors:flat").toLongArray());
    }

    @Test
    void aFilesContentTellsItsFormat() throws IOException {
        Files.copy(folder.resolve("two.npz"), folder.resolve("download"));
        Files.copy(folder.resolve("one.safetensors"), folder.resolve("model.bin"));
        Files.copy(folder.resolve("one.safetensors"), folder.resolve("wrong.npz"));
        Files.writeString(folder.resolve("m.index.json"), "{\"weight_map\": {\"p\": \"model.bin\"}}");
        assertArrayEquals(new long[] {1, 3}, result("flatten ~download:out:0").toLongArray());
        assertArrayEquals(
                new float[] {0.5f, 0.5f, 0.5f},
                result("concat ~model.bin ~wrong.npz:p ~m.index.json:p").toFloatArray());
        assertEquals(0, run("list ~download"), output);
        assertEquals(
                List.of("out:0\tint64\t[2, 1]", "x\tint64\t[2, 2]"),
                output.lines().toList());
        assertEquals(2, run("list ~a.npy"));
        assertEquals(0, run("flatten ~raw.npy --dtype bfloat16 -o ~raw.npz"), output);
    }

    @Test
    void theVersionComesFromTheBuild() {
        assertEquals(0, run("--version"));
        assertTrue(output.strip().matches("tilework \\d+\\.\\d+\\.\\d+.*"), output);
    }

    /** So short a soak says nothing about growth. */
    @Test
    void aSoakChecksItsJobsAndLeavesNothingBehind() {
        int _ = run("soak --seconds 2 --threads 4 --device cpu");
        assertTrue(output.contains("bytes left behind: 0"), output);
    }

    @Test
    void valuesStayExact() throws IOException {
        assertEquals(
                (1L << 60) + 3,
                result("pad ~a.npy --pads=1,0 --value=1152921504606846979").toLongArray()[0]);
        assertEquals(
                Long.MIN_VALUE,
                result("pad ~a.npy --pads=1,0 --value=-9223372036854775808").toLongArray()[0]);
        assertEquals(Scalar.ofUnsigned(-1), Scalars.parse("18446744073709551615", DType.UINT64));
        assertEquals(Scalar.of(1000), Scalars.parse("1E3", DType.INT16));
        assertEquals(Scalar.of(-0.0), Scalars.parse("-0.0", DType.FLOAT32));
        assertEquals(Scalar.of(Double.NEGATIVE_INFINITY), Scalars.parse("-inf", DType.FLOAT16));
        assertEquals(Scalar.ofComplex(1e-3, -2), Scalars.parse("(1e-3-2j)", DType.COMPLEX64));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            concat ~a.npy ~absent.npy                         | absent.npy: no such file
            concat ~a.npy --axis 2                            | axis 2 is out of range
            concat ~two.npz                                   | name one as
            concat ~two.npz:z                                 | no tensor named
            concat ~a.npy --device gpu                        | use auto, cpu
            concat ~a.npy --device cuda:99                    | tilework:
            concat ~a.npy --axis x                            | not an int
            concat ~                                          | not a regular file
            ndtri ~raw.npy                                    | --dtype bfloat16
            ndtri ~text.safetensors                           | not a safetensors file
            pad ~a.npy --pads=1                               | each axis needs two
            pad ~a.npy --pads=1,1 --value=2.75                | not an integer
            pad ~a.npy --pads=1,1 --value=nan                 | not an integer
            pad ~a.npy --pads=1,1 --value=-9223372036854775809 | out of range
            pad ~a.npy --pads=1,1 --value=1,5                 | write a number
            pad ~a.npy --pads=1,999999999999999               | out of memory
            """)
    void badInputExitsWithTwoAndWritesNothing(String line, String message) {
        assertEquals(2, run(line + " -o ~out.npy"), output);
        assertTrue(output.contains(message) && !output.contains("\tat "), output);
        assertFalse(Files.exists(folder.resolve("out.npy")));
    }

    @Test
    void anArchivesOtherTensorsAreNeverDropped() {
        assertEquals(2, run("flatten ~a.npy -o ~two.npz:x"));
        assertTrue(output.contains("would be lost"), output);
    }

    @Test
    void planExplainsAndDraws() throws Exception {
        assertEquals(
                0,
                run("plan concat --dtype float32 --shapes 8223x31*2;8223x33 --axis 1 --profile ascend --json"),
                output);
        Map<String, Object> plan = JSON.std.mapFrom(output);
        assertEquals(12_224, plan.get("key"));
        assertTrue(plan.keySet().containsAll(List.of("template", "blocks", "threads", "sharedBytes", "reason")));
        for (String line : List.of(
                "pad --shapes 640x64x56x56 --pads=1,1,1,1",
                "pad --shapes 64x56x56 --pads=1,1,1,1 --profile cpu",
                "concat --shapes 8223x31*2;8223x33 --axis 1 --profile ascend",
                "concat --shapes 64x4097*2 --axis 1",
                "ndtri --shapes 1000001",
                "stack --shapes 99999*3 --axis -1",
                "concat --shapes 0x4")) {
            assertEquals(0, run("plan " + line + " --svg ~plan.svg"), output);
            var picture = javax.xml.parsers.DocumentBuilderFactory.newInstance()
                    .newDocumentBuilder()
                    .parse(folder.resolve("plan.svg").toFile());
            assertEquals(
                    line.contains("0x4"), picture.getElementsByTagName("rect").getLength() == 1);
        }
        assertEquals(2, run("plan concat --shapes 8xq"));
    }

    @Test
    void planShowsCannsPlanBesideCudasAndSaysWhoseAKeyIs() {
        assertEquals(0, run("plan concat --shapes 8223x31*2;8223x33 --axis 1 --compare"), output);
        assertTrue(
                output.matches(
                        "(?s)\\s+ascend +h100\\R.*keySource +CANN +CANN.*routine +scatter +sheet_copy.*blocks +\\d+ +\\d{3}.*"),
                output);
        assertEquals(0, run("plan pad --shapes 64x56x56 --pads=1,1,1,1 --profile ascend"), output);
        assertTrue(output.contains("ours, not CANN's"), output);
    }

    @Test
    void benchChecksEachResultAndWritesJson() throws IOException {
        assertEquals(
                0,
                run(
                        "bench --quick --device cpu --scale 0.01 --only ragged,pad_crop,ndtri_bf16,pad_reflect,to_nchw --json ~r.json"),
                output);
        assertEquals(
                5,
                ((List<?>) JSON.std.mapFrom(folder.resolve("r.json").toFile()).get("cases")).size());
        assertEquals(2, run("bench --only nothing"));
        assertEquals(0, run("accuracy --every 10007 --device cpu"), output);
        assertEquals(0, run("info"));
        assertTrue(output.contains("cpu: Java"), output);
    }

    @Test
    void compareChecksAndTimesEachContenderInItsOwnProcess() throws IOException {
        assertEquals(0, run("compare --only job_tokens --threads 1 --json ~c.json --chart ~c.svg"), output);
        List<?> cases =
                (List<?>) JSON.std.mapFrom(folder.resolve("c.json").toFile()).get("cases");
        assertEquals(
                Set.of(
                        "Tilework",
                        "Tilework into out",
                        "with the flag",
                        "with the flag into out",
                        "hand loop into out"),
                ((Map<?, ?>) ((Map<?, ?>) cases.getFirst()).get("millis")).keySet());
        assertTrue(Files.readString(folder.resolve("c.svg")).contains("hand loop"));
        assertEquals(2, run("compare --only nothing"));
    }

    @Test
    void theBenchmarksCheckTakesRoundedSubnormals() {
        assertEquals(0, run("bench --device cpu --quick --only cast_f16 --scale 0.1"), output);
    }

    @Test
    void theBenchmarksCheckCatchesAWrongResult() {
        Workload tiny = Workload.all(Workload.Size.CPU, 1).stream()
                .filter(workload -> workload.name().equals("tiny"))
                .findFirst()
                .orElseThrow();
        try (Inputs inputs = new Inputs(tiny, false)) {
            Tensor swapped = Ops.concat(inputs.on(Device.cpu()).reversed(), 1);
            assertThrows(
                    IllegalStateException.class, () -> new ResultCheck(inputs).verify("a test", swapped.segment()));
        }
    }
}
