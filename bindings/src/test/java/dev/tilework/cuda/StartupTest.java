package dev.tilework.cuda;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.tilework.Device;
import dev.tilework.DeviceException;
import dev.tilework.Ops;
import dev.tilework.Tensor;
import dev.tilework.conformance.ChildJvm;
import dev.tilework.internal.cuda.driver.NativeLibraries;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.stream.IntStream;
import jcuda.driver.JCudaDriver;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** However CUDA fails to start, the CPU takes over and says why. Each case needs a JVM of its own. */
class StartupTest {
    private static final String LIBRARY = "libJCudaDriver-12.6.0-linux-x86_64.so";

    static void report() {
        for (int i = 0; i < 2; i++) {
            Tensor part = Tensor.of(new int[] {1, 2}).to(Device.best());
            assertArrayEquals(
                    new int[] {1, 2, 1, 2}, Ops.concat(List.of(part, part), 0).toIntArray());
        }
        if (!Device.best().isCuda()) {
            assertEquals(
                    Device.whyBest(),
                    assertThrows(DeviceException.class, () -> Device.cuda(0)).getMessage());
        }
        System.out.println(Device.best() + ": " + Device.whyBest());
    }

    private static String report(Map<String, String> environment, String... flags) {
        String output = ChildJvm.run(StartupTest.class, "report", environment, flags);
        assertEquals(1, output.lines().count(), output);
        return output;
    }

    @ParameterizedTest
    @CsvSource({
        "FAKE_CUDA_DEVICES, 0, cpu: CUDA is unavailable: the NVIDIA driver shows no GPU",
        "FAKE_CUDA_VERSION, 11080, supports CUDA 11.8",
        "FAKE_CUDA_CAPABILITY, 61, compute capability 6.1",
        "FAKE_CUDA_JIT, 0, cpu: the driver cannot compile Tilework's PTX",
        "FAKE_CUDA_CAPABILITY, 75, cuda:0 is the first GPU that works",
        "TILEWORK_DEVICE, cuda:0, TILEWORK_DEVICE is cuda:0"
    })
    void machines(String variable, String value, String expected) {
        String output = report(Map.of(variable, value), Fixture.flag());
        assertTrue(output.contains(expected), output);
    }

    @Test
    void withNoDriverNothingIsPrintedEvenWithoutNativeAccess() {
        Map<String, String> bare = Map.of("LD_LIBRARY_PATH", "");
        assumeTrue(ChildJvm.run(StartupTest.class, "lookForDriver", bare).equals("false"), "this machine has a driver");
        String output = report(bare, ChildJvm.NO_FLAGS);
        assertTrue(output.matches("cpu: CUDA is unavailable: (no NVIDIA driver|JCuda runs on).*"), output);
    }

    static void loadFromFolder() {
        assertEquals(Optional.empty(), NativeLibraries.loadDriver(List.of(System.getenv("FOLDER"))));
        System.out.println(JCudaDriver.cuInit(0));
    }

    @Test
    void aDriverOutsideTheLoadersFoldersIsLoaded() {
        String folder = Path.of(Fixture.flag().split("=", 2)[1]).getParent().toString();
        assertEquals(
                "0",
                ChildJvm.run(StartupTest.class, "loadFromFolder", Map.of("FOLDER", folder, "LD_LIBRARY_PATH", "")));
    }

    static void lookForDriver() {
        System.out.println(NativeLibraries.hasDriver());
    }

    @Test
    @EnabledOnOs(value = OS.LINUX, architectures = "amd64")
    void unsupportedPlatformsAndBrokenDriversFallBack(@TempDir Path folder) throws IOException {
        assertTrue(report(Map.of(), "-Dos.arch=aarch64").contains("on aarch64"));
        assertTrue(report(Map.of(), "-Dtilework.cuda.driver=" + folder.resolve("absent.so"))
                .contains("does not load"));
        Files.createFile(folder.resolve("libcuda.so.1"));
        assertTrue(report(Map.of("LD_LIBRARY_PATH", folder.toString()))
                .startsWith("cpu: CUDA is unavailable: JCudaDriver does not load"));
    }

    static void requireCuda() {
        assertTrue(
                assertThrows(DeviceException.class, Device::best).getMessage().contains("cuda:3 does not exist"));
    }

    @Test
    void aRequestByNameNeverFallsBack() {
        assertEquals(
                "",
                ChildJvm.run(StartupTest.class, "requireCuda", Map.of("TILEWORK_DEVICE", "cuda:3"), Fixture.flag()));
    }

    @Test
    void aTruncatedOrForeignLibraryInTheTempFolderIsNeverLoaded(@TempDir Path temp) throws IOException {

        try (InputStream real = NativeLibraries.class.getResourceAsStream("/lib/" + LIBRARY)) {
            for (byte[] content : List.of(real.readNBytes(100_000), "not a library".getBytes(UTF_8))) {
                Files.write(temp.resolve(LIBRARY), content);
                assertTrue(report(Map.of(), Fixture.flag(), "-Djava.io.tmpdir=" + temp)
                        .startsWith("cuda:0"));
            }
        }
    }

    /** Permissions do not stop root, but nobody can write under /proc. */
    @Test
    void aReadOnlyTempFolderFallsBack() {
        assertTrue(report(Map.of(), Fixture.flag(), "-Djava.io.tmpdir=/proc")
                .contains("set java.io.tmpdir to a writable folder"));
    }

    @Test
    void eightJvmsStartAtOnceAndLeaveOnlyTheLibrary(@TempDir Path temp) {
        String flag = Fixture.flag();
        List<Process> children = IntStream.range(0, 8)
                .mapToObj(_ -> ChildJvm.start(
                        ChildJvm.command(StartupTest.class, "report", Map.of(), flag, "-Djava.io.tmpdir=" + temp)))
                .toList();
        children.stream()
                .map(ChildJvm::finish)
                .forEach(outcome -> assertTrue(outcome.output().startsWith("cuda:0"), outcome.output()));
        assertArrayEquals(new String[] {LIBRARY}, temp.toFile().list());
    }

    static void watchTheTempFolder() {
        List<Object> values = new ArrayList<>();
        Properties watched = new Properties() {
            @Override
            public synchronized Object setProperty(String key, String value) {
                if (key.equals("java.io.tmpdir")) {
                    values.add(value);
                }
                return super.setProperty(key, value);
            }
        };
        watched.putAll(System.getProperties());
        System.setProperties(watched);
        System.out.println(Device.cuda(0) + (values.isEmpty() ? " kept" : " swapped"));
    }

    @Test
    void theTempFolderIsSwappedOnlyWhereOthersCouldReplaceTheLibrary(@TempDir Path temp) throws IOException {
        String[] flags = {Fixture.flag(), "-Djava.io.tmpdir=" + temp};
        assertEquals("cuda:0 kept", ChildJvm.run(StartupTest.class, "watchTheTempFolder", Map.of(), flags));
        Files.setPosixFilePermissions(temp, PosixFilePermissions.fromString("rwxrwxrwx"));
        assertEquals("cuda:0 swapped", ChildJvm.run(StartupTest.class, "watchTheTempFolder", Map.of(), flags));
    }

    static void startInTwoClassLoaders() throws Exception {
        List<URL> path = new ArrayList<>();
        for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
            path.add(Path.of(entry).toUri().toURL());
        }
        try (URLClassLoader other =
                new URLClassLoader(path.toArray(URL[]::new), ClassLoader.getPlatformClassLoader())) {
            System.out.println(Device.best() + " "
                    + other.loadClass(Device.class.getName()).getMethod("best").invoke(null));
        }
    }

    @Test
    void twoApplicationsInOneJvmBothGetTheGpu(@TempDir Path temp) {
        assertEquals(
                "cuda:0 cuda:0",
                ChildJvm.run(
                        StartupTest.class,
                        "startInTwoClassLoaders",
                        Map.of(),
                        Fixture.flag(),
                        "-Djava.io.tmpdir=" + temp));
    }
}
