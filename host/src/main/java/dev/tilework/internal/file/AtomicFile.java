package dev.tilework.internal.file;

import dev.tilework.internal.layout.Arguments;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFileAttributeView;
import java.util.UUID;

/** Writes a file whole or not at all. */
public final class AtomicFile {
    public interface Content {
        void writeTo(OutputStream out) throws IOException;
    }

    private AtomicFile() {}

    /** Refuses a folder, pipe or device: it has no size to check a header against, and a rename would destroy it. */
    public static Path regular(Path file) throws IOException {
        if (Files.exists(Arguments.given("read", "the path", file)) && !Files.isRegularFile(file)) {
            throw new FileSystemException(file.toString(), null, "not a regular file");
        }
        return file;
    }

    /** Writes beside the file and then renames, which also leaves a mapping of the old file intact. */
    public static void replace(Path file, Content content) throws IOException {
        boolean exists = Files.exists(regular(Arguments.given("write", "the path", file)));
        Path target = exists ? file.toRealPath() : file.toAbsolutePath();
        if (!Files.isDirectory(target.getParent())) {
            throw new NoSuchFileException(file.toString(), null, "its folder does not exist");
        }
        Path partial = target.resolveSibling(".tilework-" + UUID.randomUUID() + ".partial");
        try {
            try (FileChannel channel =
                    FileChannel.open(partial, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE)) {
                if (exists && Files.getFileAttributeView(target, PosixFileAttributeView.class) != null) {
                    Files.setPosixFilePermissions(partial, Files.getPosixFilePermissions(target));
                }
                OutputStream out = new BufferedOutputStream(Channels.newOutputStream(channel)) {
                    @Override
                    public void close() throws IOException {
                        flush();
                    }
                };
                content.writeTo(out);
                out.flush();
                channel.force(false);
            }
            Files.move(partial, target, StandardCopyOption.ATOMIC_MOVE);
        } catch (AccessDeniedException e) {
            throw new AccessDeniedException(file.toString(), null, "no permission to write in its folder");
        } finally {
            Files.deleteIfExists(partial);
        }
    }
}
