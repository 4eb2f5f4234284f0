package dev.tilework.io;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.tilework.conformance.OnDevice;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** What a write leaves in its folder. */
@DisabledOnOs(OS.WINDOWS)
class WritingTest extends OnDevice {
    @TempDir
    Path folder;

    private Path link(String name, String target) throws IOException {
        return Files.createSymbolicLink(folder.resolve(name), Path.of(target));
    }

    @Test
    void aWriteThroughLinksWritesTheirTarget() throws IOException {
        Files.createDirectory(folder.resolve("runs"));
        Path inner = link("runs/last", "7.npy");
        Path outer = link("latest", "runs/last");
        for (int value : new int[] {1, 2}) {
            Npy.write(outer, ints(value));
            assertTrue(Files.isSymbolicLink(outer) && Files.isSymbolicLink(inner));
            assertArrayEquals(
                    new int[] {value}, Npy.read(folder.resolve("runs/7.npy")).toIntArray());
        }
    }

    @Test
    void aLinkThatLeadsNowhereIsKept() throws IOException {
        Path loop = link("loop", "loop");
        Path lost = link("lost", "absent/x.npy");
        assertThrows(FileSystemException.class, () -> Npy.write(loop, ints(1)));
        assertThrows(NoSuchFileException.class, () -> Npy.write(lost, ints(1)));
        assertTrue(Files.isSymbolicLink(loop) && Files.isSymbolicLink(lost));
        assertEquals(2, folder.toFile().list().length);
    }
}
