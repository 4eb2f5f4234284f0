package dev.tilework.internal.cuda.driver;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Finds the NVIDIA driver without loading anything, and loads JCuda's libraries without trusting the temp folder. */
public final class NativeLibraries {
    /** The path of the driver's library, where the system's loader would not find it. */
    public static final String DRIVER_PROPERTY = "tilework.cuda.driver";

    private static final String JCUDA_VERSION = "12.6.0";
    static final String TEMP_PROPERTY = "java.io.tmpdir";
    public static final boolean WINDOWS = System.getProperty("os.name").startsWith("Windows");
    private static final List<String> LINUX_FOLDERS = List.of(
            "/usr/lib/x86_64-linux-gnu",
            "/usr/lib64",
            "/usr/lib",
            "/usr/lib/wsl/lib",
            "/usr/local/nvidia/lib64",
            "/run/opengl-driver/lib");

    private NativeLibraries() {}

    /** Returns why that failed, if it did. */
    @SuppressWarnings("restricted")
    public static Optional<String> loadDriver() {
        String system = System.getProperty("os.name");
        String processor = System.getProperty("os.arch");
        if (!(WINDOWS || system.equals("Linux")) || !(processor.equals("amd64") || processor.equals("x86_64"))) {
            return Optional.of("JCuda runs on Linux and Windows on x86-64, and this is " + system + " on " + processor);
        }
        String given = System.getProperty(DRIVER_PROPERTY);
        if (given != null) {
            try {
                System.load(new File(given).getAbsolutePath());
            } catch (UnsatisfiedLinkError e) {
                if (!TrustedLibrary.isAnotherLoaders(e)) {
                    return Optional.of(DRIVER_PROPERTY + " does not load: " + summary(e));
                }
            }
        } else if (!hasDriver()) {
            return Optional.of("no NVIDIA driver is installed (" + driverName() + " was not found)");
        }
        return load("JCudaDriver", "jcuda.driver.JCudaDriver");
    }

    /** Even a failed attempt to load a library prints warnings, so this looks for files. */
    public static boolean hasDriver() {
        String searched = System.getenv().getOrDefault(WINDOWS ? "PATH" : "LD_LIBRARY_PATH", "");
        List<String> folders = new ArrayList<>(List.of(searched.split(File.pathSeparator, -1)));
        folders.addAll(WINDOWS ? List.of(System.getenv("SystemRoot") + "\\System32") : LINUX_FOLDERS);
        for (String folder : folders) {
            if (!folder.isEmpty() && new File(folder, driverName()).exists()) {
                return true;
            }
        }
        return new File("/proc/driver/nvidia/version").exists();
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
