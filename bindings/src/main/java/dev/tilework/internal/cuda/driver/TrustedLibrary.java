package dev.tilework.internal.cuda.driver;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.Objects;

/**
 * JCuda loads whatever file of the right name is in the temp folder, even a truncated one or another user's. This makes sure that
 * it gets a true copy.
 */
final class TrustedLibrary {
    private static final int WRITABLE_BY_OTHERS = 0b000_010_010;
    private static final int STICKY = 1 << 9;

    private final Path temp;
    private final String name;
    private final byte[] code;

    TrustedLibrary(Path temp, String name, byte[] code) {
        this.temp = temp;
        this.name = name;
        this.code = code.clone();
    }

    /** Initialises the class that loads the library. */
    void initialise(String className) throws IOException, ClassNotFoundException {
        if (placeTrueCopy() && isFreeToLoad(className)) {
            Class.forName(className);
            return;
        }
        // Other threads see the property change, so this is the last resort.
        Path folder = Files.createTempDirectory(temp, "tilework");
        String usual = System.getProperty(NativeLibraries.TEMP_PROPERTY);
        try {
            Files.write(folder.resolve(name), code);
            System.setProperty(NativeLibraries.TEMP_PROPERTY, folder.toString());
            Class.forName(className);
        } finally {
            System.setProperty(NativeLibraries.TEMP_PROPERTY, usual);
            // Windows keeps a loaded library's file, and that does no harm.
            folder.resolve(name).toFile().delete();
            folder.toFile().delete();
        }
    }

    /** Leaves the library under its own name, where no other user can change it. It stays there, since another JVM may be about to load it. */
    private boolean placeTrueCopy() throws IOException {
        Path target = temp.resolve(name);
        Path fresh = Files.createTempFile(temp, "tilework", null);
        try {
            if (!NativeLibraries.WINDOWS) {
                int folder = mode(temp.toRealPath());
                if ((folder & WRITABLE_BY_OTHERS) != 0 && (folder & STICKY) == 0) {
                    return false;
                }
                Files.setPosixFilePermissions(fresh, PosixFilePermissions.fromString("rw-r--r--"));
            }
            if (!isTrueCopy(target, fresh)) {
                Files.move(Files.write(fresh, code), target, StandardCopyOption.ATOMIC_MOVE);
            }
            return true;
        } catch (IOException someoneElsesOrInUse) {
            return false;
        } finally {
            Files.deleteIfExists(fresh);
        }
    }

    private boolean isTrueCopy(Path file, Path ours) throws IOException {
        return Files.isRegularFile(file, LinkOption.NOFOLLOW_LINKS)
                && Files.getOwner(file).equals(Files.getOwner(ours))
                && (NativeLibraries.WINDOWS || (mode(file) & WRITABLE_BY_OTHERS) == 0)
                && Files.size(file) == code.length
                && Arrays.equals(Files.readAllBytes(file), code);
    }

    private static int mode(Path path) throws IOException {
        return (Integer) Files.getAttribute(path, "unix:mode");
    }

    /** A file can belong to only one class loader of a JVM, and a class whose initialiser has failed gets no second try. */
    @SuppressWarnings("restricted")
    private boolean isFreeToLoad(String className) throws ClassNotFoundException {
        ClassLoader own = TrustedLibrary.class.getClassLoader();
        try {
            if (Objects.equals(Class.forName(className, false, own).getClassLoader(), own)) {
                System.load(temp.resolve(name).toAbsolutePath().toString());
            }
            return true;
        } catch (UnsatisfiedLinkError e) {
            return !isAnotherLoaders(e);
        }
    }

    static boolean isAnotherLoaders(UnsatisfiedLinkError failure) {
        return String.valueOf(failure.getMessage()).contains("another classloader");
    }
}
