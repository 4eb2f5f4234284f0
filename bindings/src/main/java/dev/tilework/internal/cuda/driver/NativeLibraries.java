package dev.tilework.internal.cuda.driver;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.lang.foreign.Arena;
import java.lang.foreign.SymbolLookup;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** Finds the NVIDIA driver without loading anything, and loads JCuda's libraries without trusting the temp folder. */
public final class NativeLibraries {
    /** The path of the driver's library, where the system's loader would not find it. */
    public static final String DRIVER_PROPERTY = "tilework.cuda.driver";

    private static final String COMPILER = "libnvidia-ptxjitcompiler.so.1";
    private static final String JCUDA_VERSION = "12.6.0";
    static final String TEMP_PROPERTY = "java.io.tmpdir";
    public static final boolean WINDOWS = System.getProperty("os.name").startsWith("Windows");
    private static final List<String> FOLDERS = WINDOWS
            ? List.of(System.getenv("SystemRoot") + "\\System32")
            : List.of(
                    "/usr/lib/x86_64-linux-gnu",
                    "/usr/lib64",
                    "/usr/lib",
                    "/usr/lib/wsl/lib",
                    "/usr/local/nvidia/lib64",
                    "/run/opengl-driver/lib");

    private NativeLibraries() {}

    /** Returns why that failed, if it did. */
    public static Optional<String> loadDriver() {
        return loadDriver(FOLDERS);
    }

    /** The same, with the folders in which a driver may be installed. */
    @SuppressWarnings("restricted")
    public static Optional<String> loadDriver(List<String> folders) {
        String system = System.getProperty("os.name");
        String processor = System.getProperty("os.arch");
        if (!(WINDOWS || system.equals("Linux")) || !(processor.equals("amd64") || processor.equals("x86_64"))) {
            return Optional.of("JCuda runs on Linux and Windows on x86-64, and this is " + system + " on " + processor);
        }
        String given = System.getProperty(DRIVER_PROPERTY);
        if (given == null && !hasDriver(folders)) {
            return Optional.of("no NVIDIA driver is installed (" + driverName() + " was not found)");
        }
        Optional<File> driver =
                given != null ? Optional.of(new File(given)) : find(folders).filter(_ -> !loaderFinds(driverName()));
        if (driver.isPresent()) {
            // The driver asks for its compiler by name, so that must be loaded from the same folder.
            File compiler = new File(driver.get().getAbsoluteFile().getParentFile(), COMPILER);
            for (File library : compiler.exists() ? List.of(compiler, driver.get()) : List.of(driver.get())) {
                try {
                    System.load(library.getAbsolutePath());
                } catch (UnsatisfiedLinkError e) {
                    if (!TrustedLibrary.isAnotherLoaders(e)) {
                        return Optional.of(
                                (given != null ? DRIVER_PROPERTY : library) + " does not load: " + summary(e));
                    }
                }
            }
        }
        return load("JCudaDriver", "jcuda.driver.JCudaDriver");
    }

    @SuppressWarnings("restricted")
    private static boolean loaderFinds(String library) {
        try {
            SymbolLookup _ = SymbolLookup.libraryLookup(library, Arena.global());
            return true;
        } catch (IllegalArgumentException | IllegalCallerException missing) {
            return false;
        }
    }

    /** Even a failed attempt to load a library prints warnings, so this looks for files. */
    public static boolean hasDriver() {
        return hasDriver(FOLDERS);
    }

    private static boolean hasDriver(List<String> folders) {
        String searched = System.getenv().getOrDefault(WINDOWS ? "PATH" : "LD_LIBRARY_PATH", "");
        return find(List.of(searched.split(File.pathSeparator, -1))).isPresent()
                || find(folders).isPresent()
                || new File("/proc/driver/nvidia/version").exists();
    }

    private static Optional<File> find(List<String> folders) {
        return folders.stream()
                .filter(folder -> !folder.isEmpty())
                .map(folder -> new File(folder, driverName()))
                .filter(File::exists)
                .findFirst();
    }

    private static String driverName() {
        return WINDOWS ? "nvcuda.dll" : "libcuda.so.1";
    }

    /** Initialises a JCuda class, and returns why that failed, if it did. */
    public static synchronized Optional<String> load(String library, String className) {
        String name =
                System.mapLibraryName(library + "-" + JCUDA_VERSION + (WINDOWS ? "-windows" : "-linux") + "-x86_64");
        String temp = System.getProperty(TEMP_PROPERTY);
        try (InputStream packed = NativeLibraries.class.getResourceAsStream("/lib/" + name)) {
            if (packed == null) {
                return Optional.of("tilework-bindings has lost its file lib/" + name);
            }
            new TrustedLibrary(Path.of(temp), name, packed.readAllBytes()).initialise(className);
            return Optional.empty();
        } catch (IOException e) {
            return Optional.of("cannot unpack " + library + " into " + temp + " (" + e + "); set " + TEMP_PROPERTY
                    + " to a writable folder");
        } catch (LinkageError | ClassNotFoundException | IllegalCallerException e) {
            return Optional.of(library + " does not load: " + summary(e));
        }
    }

    /** JCuda's message holds two stack traces; the last error in it is the one that matters. */
    private static String summary(Throwable failure) {
        Throwable cause = failure.getMessage() == null && failure.getCause() != null ? failure.getCause() : failure;
        List<String> lines = cause.toString().lines().toList();
        return lines.reversed().stream()
                .filter(line -> line.startsWith("java."))
                .findFirst()
                .orElse(lines.getFirst());
    }
}
