package dev.tilework.cuda;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.tilework.conformance.ChildJvm;
import dev.tilework.conformance.Devices;
import dev.tilework.internal.cuda.driver.NativeLibraries;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.platform.launcher.LauncherSession;
import org.junit.platform.launcher.LauncherSessionListener;

/** Builds the stand-in driver of src/test/cuda around the real kernels. Where there is no driver, the tests run on it. */
public final class Fixture implements LauncherSessionListener {
    private static final Path KERNELS = Path.of("../device-kernels/src/main/cuda");
    private static final Path DRIVER = Path.of("src/test/cuda");

    @Override
    public void launcherSessionOpened(LauncherSession session) {
        if (!NativeLibraries.hasDriver()) {
            unavailable()
                    .ifPresentOrElse(
                            reason -> System.setProperty("tilework.test.skipReason", reason),
                            () -> System.setProperty(
                                    NativeLibraries.DRIVER_PROPERTY, library().toString()));
        }
    }

    private static Optional<String> unavailable() {
        if (!System.getProperty("os.name").equals("Linux")
                || !System.getProperty("os.arch").equals("amd64")) {
            return Optional.of("the stand-in driver needs Linux on x86-64");
        }
        boolean compiler = Stream.of(System.getenv("PATH").split(":", -1))
                .anyMatch(folder -> Files.isExecutable(Path.of(folder, "g++")));
        return compiler ? Optional.empty() : Optional.of("the stand-in driver needs g++, which is not on the PATH");
    }

    public static void requireCompiler() {
        Devices.require(unavailable().isEmpty(), unavailable().orElse(""));
    }

    /** The JVM flag that loads the stand-in. */
    static String flag() {
        requireCompiler();
        return "-D" + NativeLibraries.DRIVER_PROPERTY + "=" + library();
    }

    /** The same, for scatter and the kernel that a device starts with, with a mistake planted in one of its files. */
    static String flagWithMistake(String file, String right, String wrong) {
        requireCompiler();
        Map<String, String> sources = sources();
        sources.keySet().removeIf(name -> name.endsWith(".cu") && !name.matches("concat/scatter.cu|copy/simt_runs.cu"));
        assertTrue(sources.get(file).contains(right), file + " no longer has the line to change");
        sources.put(file, sources.get(file).replace(right, wrong));
        return "-D" + NativeLibraries.DRIVER_PROPERTY + "=" + build(sources, "-O0");
    }

    private static Path library() {
        return build(sources(), "-O1");
    }

    private static Map<String, String> sources() {
        Map<String, String> sources = new TreeMap<>();
        try (Stream<Path> kernels = Files.walk(KERNELS).filter(Files::isRegularFile);
                Stream<Path> driver = Files.list(DRIVER)) {
            for (Path file : Stream.concat(kernels, driver).toList()) {
                sources.put(
                        (file.startsWith(KERNELS) ? KERNELS : DRIVER)
                                .relativize(file)
                                .toString(),
                        Files.readString(file));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return sources;
    }

    private static Path build(Map<String, String> sources, String optimisation) {
        try {
            byte[] digest = MessageDigest.getInstance("SHA-256")
                    .digest(sources.toString().getBytes(UTF_8));
            Path folder = Path.of("target/fake-cuda", HexFormat.of().formatHex(digest, 0, 8))
                    .toAbsolutePath();
            Path library = folder.resolve("libcuda.so.1");
            if (Files.exists(library)) {
                return library;
            }

            for (Map.Entry<String, String> source : sources.entrySet()) {
                Files.createDirectories(folder.resolve(source.getKey()).getParent());
                Files.writeString(folder.resolve(source.getKey()), source.getValue());
            }
            List<String> link =
                    new ArrayList<>(List.of("g++", "-shared", "-Wl,-soname,libcuda.so.1,-Bsymbolic", "-o", "linked"));
            link.addAll(sources.keySet().parallelStream()
                    .filter(name -> name.matches(".*\\.(cu|cpp)"))
                    .map(name -> {
                        run(
                                folder,
                                List.of(
                                        "g++",
                                        "-std=c++20",
                                        optimisation,
                                        "-I.",
                                        "-fPIC",
                                        "-fwrapv",
                                        "-fno-strict-aliasing",
                                        "-ffp-contract=off",
                                        "-c",
                                        "-x",
                                        "c++",
                                        name,
                                        "-o",
                                        name + ".o"));
                        return name + ".o";
                    })
                    .toList());
            run(folder, link);
            return Files.move(folder.resolve("linked"), library);
        } catch (IOException | NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }

    private static void run(Path folder, List<String> command) {
        ChildJvm.Outcome outcome =
                ChildJvm.finish(ChildJvm.start(new ProcessBuilder(command).directory(folder.toFile())));
        assertEquals(0, outcome.status(), outcome.output());
    }
}
