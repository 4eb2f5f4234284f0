package dev.tilework.internal.file;

import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.tilework.internal.jvm.Warnings;
import dev.tilework.internal.jvm.Watch;
import dev.tilework.internal.layout.Arguments;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.ref.Reference;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFileAttributeView;
import java.util.UUID;

/** Writes a file whole or not at all. It writes beside the file and then renames, which leaves a mapping of the old file intact. */
public final class AtomicFile implements Closeable {
    public interface Content {
        void writeTo(OutputStream out) throws IOException;
    }

    /** The most symbolic links that Linux follows in one path. */
    private static final int MAX_LINKS = 40;

    private final Path target;
    private final Path partial;
    private final FileChannel channel;
    private final OutputStream out;
    private final Leftover leftover;
    private final Watch forgotten;

    private AtomicFile(Path target) throws IOException {
        this.target = target;
        partial = unusedSibling();
        leftover = new Leftover(partial);
        channel = Closing.onFailure(leftover, () -> FileChannel.open(partial, CREATE_NEW, WRITE));
        forgotten = Watch.of(this, discarding(target, leftover, channel));
        out = new BufferedOutputStream(Channels.newOutputStream(channel)) {
            @Override
            public void close() throws IOException {
                flush();
            }
        };
    }

    private static Runnable discarding(Path target, Leftover leftover, FileChannel channel) {
        return () -> {
            IOException failure = null;
            try (leftover) {
                channel.close();
            } catch (IOException e) {
                failure = e;
            }
            Warnings.log("Tilework did not write " + target + ": its writer was never committed or closed", failure);
        };
    }

    /** Refuses a folder, pipe or device: it has no size to check a header against, and a rename would destroy it. */
    public static Path regular(Path file) throws IOException {
        if (Files.exists(Arguments.given("read", "the path", file)) && !Files.isRegularFile(file)) {
            throw new FileSystemException(file.toString(), null, "not a regular file");
        }
        return file;
    }

    public static void replace(Path file, Content content) throws IOException {
        try (AtomicFile atomic = begin(file)) {
            content.writeTo(atomic.out);
            atomic.commit();
        }
    }

    public static AtomicFile begin(Path file) throws IOException {
        Path target = pastLinks(regular(Arguments.given("write", "the path", file)));
        try {
            AtomicFile atomic = new AtomicFile(target);
            return Closing.onFailure(atomic, () -> {
                atomic.keepPermissions(atomic.partial);
                return atomic;
            });
        } catch (AccessDeniedException e) {
            throw new AccessDeniedException(file.toString(), null, "no permission to write in its folder");
        }
    }

    /** Unlike {@code toRealPath}, this follows a link to a file that does not exist yet. */
    private static Path pastLinks(Path file) throws IOException {
        Path target = file.toAbsolutePath();
        for (int links = 0; Files.isSymbolicLink(target); links++) {
            if (links == MAX_LINKS) {
                throw new FileSystemException(file.toString(), null, "its symbolic links form a loop");
            }
            target = target.resolveSibling(Files.readSymbolicLink(target));
        }
        if (!Files.isDirectory(target.getParent())) {
            throw new NoSuchFileException(file.toString(), null, "its folder does not exist");
        }
        return target.getParent().toRealPath().resolve(target.getFileName());
    }

    private Path unusedSibling() {
        return target.resolveSibling(".tilework-" + UUID.randomUUID() + ".partial");
    }

    private void keepPermissions(Path file) throws IOException {
        if (Files.exists(target) && Files.getFileAttributeView(target, PosixFileAttributeView.class) != null) {
            Files.setPosixFilePermissions(file, Files.getPosixFilePermissions(target));
        }
    }

    /** The stream of the new content. Closing it only flushes it, and does not commit. */
    public OutputStream out() {
        return out;
    }

    /** A temporary file on the same disk, which is deleted when it is closed. */
    public FileChannel scratch() throws IOException {
        return FileChannel.open(unusedSibling(), CREATE_NEW, READ, WRITE, DELETE_ON_CLOSE);
    }

    public void append(FileChannel source, long from, long bytes) throws IOException {
        out.flush();
        for (long done = 0; done < bytes; ) {
            done += source.transferTo(from + done, bytes - done, channel);
        }
    }

    @SuppressWarnings("ReachabilityFenceUsage")
    public void commit() throws IOException {
        out.flush();
        channel.force(false);
        channel.close();
        Files.move(partial, target, StandardCopyOption.ATOMIC_MOVE);
        Reference.reachabilityFence(this);
    }

    /** Discards what has not been committed. */
    @Override
    public void close() throws IOException {
        forgotten.cancel();
        try (leftover) {
            channel.close();
        }
    }
}
