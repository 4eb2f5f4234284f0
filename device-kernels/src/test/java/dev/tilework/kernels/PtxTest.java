package dev.tilework.kernels;

import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class PtxTest {
    @Test
    void everyKernelWasCompiledFromTodaysSources() throws Exception {
        List<Path> sources;
        try (Stream<Path> files = Files.walk(Path.of("src/main/cuda"))) {
            sources = files.filter(Files::isRegularFile)
                    .sorted(Comparator.comparing(Path::toString))
                    .toList();
        }
        MessageDigest digest = MessageDigest.getInstance("SHA-256");
        for (Path source : sources) {
            digest.update(Files.readAllBytes(source));
        }
        String expected = HexFormat.of().formatHex(digest.digest());
        List<String> modules = sources.stream()
                .map(source -> source.getFileName().toString())
                .filter(name -> name.endsWith(".cu"))
                .map(name -> name.replace(".cu", ""))
                .toList();
        assertFalse(modules.isEmpty());
        for (String module : modules) {
            String ptx = Ptx.of(module);
            assertTrue(ptx.contains(expected), module + ".ptx is stale; run device-kernels/tools/ptx");
            assertTrue(
                    ptx.contains(".version 8.1") && ptx.contains(".target sm_70"),
                    module + " needs a newer driver or GPU");
        }
    }
}
