package dev.tilework.io;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.tilework.Tensor;
import dev.tilework.conformance.ChildJvm;
import dev.tilework.conformance.Logged;
import dev.tilework.conformance.OnDevice;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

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

    private static Path inFolder(String name) {
        return Path.of(System.getProperty("folder"), name);
    }

    /** A program with two writes under way, of which its shutdown hook finishes one. The hook starts a third. */
    static void writeUntilStopped() throws Exception {
        Tensor seven = Tensor.of(new int[] {7});
        ArchiveWriter abandoned = Safetensors.create(inFolder("old"));
        ArchiveWriter finished = Npz.create(inFolder("finished"));
        abandoned.add("a", seven);
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            try (finished) {
                Thread.sleep(200);
                finished.add("a", seven);
                finished.commit();
                Npy.write(inFolder("late"), seven);
                Npz.create(inFolder("never")).add("a", seven);
            } catch (IOException | InterruptedException e) {
                throw new IllegalStateException(e);
            }
        }));
        System.out.println("ready");
        Thread.sleep(60_000);
        abandoned.commit();
    }

    @Test
    void sigtermLeavesNoPartialFileAndLetsAHookFinish() throws Exception {
        Files.writeString(folder.resolve("old"), "old");
        Process child = ChildJvm.start(
                ChildJvm.command(WritingTest.class, "writeUntilStopped", Map.of(), "-Dfolder=" + folder));
        assertEquals("ready", child.inputReader().readLine());
        child.toHandle().destroy();
        assertEquals(new ChildJvm.Outcome(143, ""), ChildJvm.finish(child));
        assertEquals(Set.of("old", "finished", "late"), Set.of(folder.toFile().list()));
        assertEquals("old", Files.readString(folder.resolve("old")));
        assertArrayEquals(new int[] {7}, Npy.read(folder.resolve("late")).toIntArray());
        try (TensorArchive archive = Npz.open(folder.resolve("finished"))) {
            assertArrayEquals(new int[] {7}, archive.read("a").toIntArray());
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"aForgottenWriter", "aDroppedLoader"})
    void nothingIsLeftBy(String scenario) {
        assertEquals("", ChildJvm.run(WritingTest.class, scenario, Map.of(), "-Dfolder=" + folder));
    }

    private static void collectUntil(Callable<Boolean> holds) throws Exception {
        for (int round = 0; round < 400 && !holds.call(); round++) {
            System.gc();
            Thread.sleep(25);
        }
        assertTrue(holds.call());
    }

    static void aForgottenWriter() throws Exception {
        Logged logged = Logged.fromNowOn();
        Npz.create(inFolder("x"));
        collectUntil(() -> !logged.lines.isEmpty());
        assertTrue(logged.messages().getFirst().contains("never committed"));
        assertArrayEquals(new String[0], inFolder("").toFile().list());
    }

    /** A web application, which keeps an unfinished writer in a static field. */
    public static final class Application implements Runnable {
        private static final List<ArchiveWriter> WRITERS = new ArrayList<>();

        @Override
        public void run() {
            try (Tensor seven = Tensor.of(new int[] {7})) {
                WRITERS.add(Npz.create(Path.of(System.getProperty("folder"), "x")));
                WRITERS.getFirst().add("a", seven);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    private static Reference<ClassLoader> deployAndDrop() throws Exception {
        List<URL> path = new ArrayList<>();
        for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
            path.add(Path.of(entry).toUri().toURL());
        }
        try (URLClassLoader loader =
                new URLClassLoader(path.toArray(URL[]::new), ClassLoader.getPlatformClassLoader())) {
            Thread.currentThread().setContextClassLoader(loader);
            ((Runnable) loader.loadClass(Application.class.getName())
                            .getConstructor()
                            .newInstance())
                    .run();
            Thread.currentThread().setContextClassLoader(null);
            assertEquals(1, inFolder("").toFile().list().length);
            return new WeakReference<>(loader);
        }
    }

    static void aDroppedLoader() throws Exception {
        Reference<ClassLoader> loader = deployAndDrop();
        collectUntil(() -> loader.refersTo(null) && inFolder("").toFile().list().length == 0);
    }
}
