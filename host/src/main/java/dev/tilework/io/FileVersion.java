package dev.tilework.io;

import java.io.IOException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.Iterator;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;

/** Tells from a file's size and times whether something has written into it. */
final class FileVersion {
    /** File times advance only once a timer tick, which is at most 10 ms on Linux and 16 ms on Windows. */
    private static final long TICK_MILLIS = 20;

    private final Path path;
    private final Map<String, Object> first;

    /** A name that leads to the file, or null if none is left. */
    private volatile Path name;

    FileVersion(Path path) throws IOException {
        this.path = path;
        first = attributes(path);
        name = path;
    }

    private static Map<String, Object> attributes(Path file) throws IOException {
        boolean unix = file.getFileSystem().supportedFileAttributeViews().contains("unix");
        return Files.readAttributes(
                file, unix ? "unix:fileKey,size,lastModifiedTime,ctime,mode,nlink" : "fileKey,size,lastModifiedTime");
    }

    /** Whether the path still leads to the same file, which nothing has touched. */
    boolean isAtPath() throws IOException {
        return first.equals(attributes(path));
    }

    /** A write in the same tick as the last one would leave the times as they are, so this waits for that tick to end. */
    void settle() {
        long written = ((FileTime) first.getOrDefault("ctime", first.get("lastModifiedTime"))).toMillis();
        long wait = Math.clamp(written + TICK_MILLIS - System.currentTimeMillis(), 0, TICK_MILLIS);
        long end = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(wait);
        while (end - System.nanoTime() > 0) {
            LockSupport.parkNanos(end - System.nanoTime());
        }
    }

    /** The file must be open. */
    boolean hasChanged() {
        for (Path known = name; known != null; known = name) {
            Map<String, Object> now = ifSameFile(known);
            if (now != null) {
                // cp -p puts the modification time back. The change time shows that, but moves with chmod, ln and mv
                // too.
                return !agree(now, "size", "lastModifiedTime")
                        || (known.equals(path) && agree(now, "mode", "nlink") && !agree(now, "ctime"));
            }
            name = descriptor();
        }
        return false;
    }

    private boolean agree(Map<String, Object> now, String... keys) {
        return Stream.of(keys).allMatch(key -> Objects.equals(first.get(key), now.get(key)));
    }

    private Map<String, Object> ifSameFile(Path candidate) {
        try {
            Map<String, Object> now = attributes(candidate);
            return agree(now, "fileKey") ? now : null;
        } catch (IOException gone) {
            return null;
        }
    }

    /** Java has no fstat, but Linux has a name for each open file, wherever it has been moved. */
    private Path descriptor() {
        try (DirectoryStream<Path> same =
                Files.newDirectoryStream(Path.of("/proc/self/fd"), open -> ifSameFile(open) != null)) {
            Iterator<Path> found = same.iterator();
            return found.hasNext() ? found.next() : null;
        } catch (IOException | DirectoryIteratorException otherSystem) {
            return null;
        }
    }
}
