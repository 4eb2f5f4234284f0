package dev.tilework.internal.file;

import static java.lang.invoke.MethodType.methodType;

import dev.tilework.internal.jvm.Unloading;
import java.io.Closeable;
import java.io.File;
import java.io.IOException;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandleProxies;
import java.lang.invoke.MethodHandles;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * A temporary file that is deleted when this is closed, when the JVM shuts down, or when our class loader is dropped.
 *
 * <p>The hook only asks for {@link File#deleteOnExit}, which acts after every hook has ended. So a write that the program's own hook
 * waits for can still finish. Asking at once would keep the name of every write on the heap for ever.
 */
final class Leftover implements Closeable {
    private final Path path;

    /** The shutdown hook, or null if none was added. */
    private final Thread hook;

    /** Call this before the file is made. */
    Leftover(Path path) throws IOException {
        this.path = path;
        hook = path.getFileSystem().equals(FileSystems.getDefault()) ? hookFor(path.toFile()) : null;
    }

    private static Thread hookFor(File file) throws IOException {
        // The JVM holds its hooks, so a hook that refers to our classes would keep a server from unloading them.
        Runnable action = Unloading.POSSIBLE
                ? MethodHandleProxies.asInterfaceInstance(Runnable.class, call(file, "deleteOnExit", void.class))
                : file::deleteOnExit;
        Thread hook = new Thread(null, action, "tilework-leftover", 0, false);
        hook.setContextClassLoader(null);
        try {
            Runtime.getRuntime().addShutdownHook(hook);
        } catch (IllegalStateException shuttingDown) {
            try {
                file.deleteOnExit();
                return null;
            } catch (IllegalStateException | LinkageError tooLate) {
                throw new IOException(
                        "the JVM is about to exit, so no file is written in " + file.getParent(), tooLate);
            }
        }
        if (Unloading.POSSIBLE) {
            Unloading.owe(hook, call(file, "delete", boolean.class));
        }
        return hook;
    }

    private static MethodHandle call(File file, String method, Class<?> result) {
        try {
            return MethodHandles.dropReturn(MethodHandles.publicLookup().bind(file, method, methodType(result)));
        } catch (ReflectiveOperationException e) {
            throw new LinkageError(method, e);
        }
    }

    @Override
    public void close() throws IOException {
        try {
            Files.deleteIfExists(path);
        } finally {
            removeHook();
        }
    }

    private void removeHook() {
        if (hook != null) {
            Unloading.settle(hook);
            try {
                Runtime.getRuntime().removeShutdownHook(hook);
            } catch (IllegalStateException shuttingDown) {
                // The hook finds nothing to delete.
            }
        }
    }
}
