package dev.tilework.io;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.tilework.DType;
import dev.tilework.conformance.OnDevice;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ShardsTest extends OnDevice {
    @TempDir
    Path folder;

    private Path index;

    @BeforeEach
    void writeShards() throws IOException {
        index = Files.createDirectory(folder.resolve("model")).resolve("model.safetensors.index.json");
        Safetensors.write(index.resolveSibling("one"), Map.of("a", ints(1), "c", ints(3)), Map.of("format", "pt"));
        Safetensors.write(folder.resolve("blob"), Map.of("b", ints(2, 2)));
        Files.createSymbolicLink(index.resolveSibling("two"), Path.of("../blob"));
    }

    @Test
    void anIndexOpensAsOneArchive() throws IOException {
        Files.writeString(index, """
                \uFEFF{"metadata": {"total_size": 16, "more": [1]}, "other": {"a": 1},\r
                 "weight_map": {"c": "one", "b": "two", "a": "./one"}}
                """);
        try (TensorArchive archive = Safetensors.open(index)) {
            assertEquals(List.of("c", "b", "a"), archive.names());
            assertEquals(Map.of("total_size", "16", "format", "pt"), archive.metadata());
            assertArrayEquals(new long[] {2}, archive.shape("b"));
            assertEquals(Optional.of(DType.INT32), archive.dtype("a"));
            assertArrayEquals(new int[] {2, 2}, archive.read("b").toIntArray());
            assertArrayEquals(new int[] {3}, archive.read("c").toIntArray());
            assertArrayEquals(new int[] {1}, archive.map("a").toIntArray());
            refused("no tensor named 'd'", () -> archive.read("d"));
        }
    }

    @Test
    void aPlainFileMayHaveAnIndexsName() throws IOException {
        Safetensors.write(index, Map.of("a", ints(1)));
        try (TensorArchive archive = Safetensors.open(index)) {
            assertEquals(List.of("a"), archive.names());
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            {"weight_map": {"b": "../blob"}}            | not a file inside
            {"weight_map": {"b": "x/../../blob"}}       | not a file inside
            {"weight_map": {"b": "..\\\\blob"}}         | not a file inside
            {"weight_map": {"b": "FOLDER/blob"}}        | not a file inside
            {"weight_map": {"b": "C:blob"}}             | not a file inside
            {"weight_map": {"a": "one", "b": "three"}}  | 'three' is missing
            {"weight_map": {"a": "."}}                  | not a regular file
            {"weight_map": {"a": "one/x"}}              | its shard 'one/x'
            {"weight_map": {"a": "loop"}}               | 'loop' cannot be opened
            {"weight_map": {"a": "LONG"}}               | cannot be opened
            {"weight_map": {"a": "one"}} {}             | with a weight_map
            {"weight_map": {"b": "one"}}                | no such tensor
            {"weight_map": {"a": "one", "a": "one"}}    | twice
            {"weight_map": {"a": 1}}                    | a file name for 'a'
            {"weights": {}}                             | with a weight_map
            [1]                                         | with a weight_map
            <html>                                      | starts '<html>'
            """)
    void aBadIndexIsRefused(String json, String reason) throws IOException {
        Files.createSymbolicLink(index.resolveSibling("loop"), Path.of("loop"));
        Files.writeString(index, json.replace("FOLDER", folder.toString()).replace("LONG", "x".repeat(300)));
        String message = assertThrows(TensorFileException.class, () -> Safetensors.open(index))
                .getMessage();
        assertTrue(message.contains(reason), message);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "0000007bffffffffffffffff",
                "0000007b01010101",
                "00007b0001010101",
                "fffe0000ffffffff",
                "fffe7b",
                "ff"
            })
    void anIndexThatIsNotTextIsRefused(String hex) throws IOException {
        Files.write(index, HexFormat.of().parseHex(hex));
        String message = assertThrows(TensorFileException.class, () -> Safetensors.open(index))
                .getMessage();
        assertTrue(message.contains("not a checkpoint's index"), message);
    }
}
