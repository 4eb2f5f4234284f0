package dev.tilework.io;

import dev.tilework.Tensor;
import dev.tilework.internal.file.AtomicFile;
import dev.tilework.internal.file.Closing;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.RandomAccessFile;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.channels.FileChannel;
import java.nio.file.AccessMode;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

/**
 * A file on a disk that many threads read. It avoids {@link FileChannel}, which one thread's interrupt would close for
 * all.
 */
final class OpenFile implements Closeable {
    private static final int OPEN_ATTEMPTS = 10;
    private static final int SPOOL_CHUNK_BYTES = 64 << 10;

    final String source;
    final long size;
    private final RandomAccessFile file;

    /** Null for a spool, the temporary copy of a stream, since nothing else can write to that. */
    private final FileVersion version;

    /** A spool that the system would not delete while it is open, or null. */
    private final Path spool;

    private volatile boolean closed;

    private OpenFile(String source, RandomAccessFile file, FileVersion version, Path spool) throws IOException {
        this.spool = spool;
        this.source = source;
        this.file = file;
        this.version = version;
        size = file.length();
    }

    /** False for a file inside a jar, for example. */
    static boolean isOnDisk(Path path) throws IOException {
        return AtomicFile.regular(path).getFileSystem().equals(FileSystems.getDefault());
    }

    static OpenFile open(Path path) throws IOException {
        // RandomAccessFile has one exception for every cause.
        path.getFileSystem().provider().checkAccess(path, AccessMode.READ);
        for (int attempt = 0; attempt < OPEN_ATTEMPTS; attempt++) {
            FileVersion version = new FileVersion(path);
            RandomAccessFile file = new RandomAccessFile(path.toFile(), "r");
            // If the path has just been replaced, the version may be another file's.
            if (Closing.onFailure(file, version::isAtPath)) {
                return Closing.onFailure(file, () -> new OpenFile(path.toString(), file, version, null));
            }
            file.close();
        }
        throw new TensorFileException(path.toString(), "something is still writing into it");
    }

    /**
     * Copies a stream, of which {@code start} has been read, to a temporary file. The file is unlinked at once, so even
     * a crash does not leave it behind.
     */
    static OpenFile spool(byte[] start, Inflow rest) throws IOException {
        Path path = Files.createTempFile("tilework-", ".npz");
        return Closing.onFailure(() -> Files.deleteIfExists(path), () -> {
            RandomAccessFile file = new RandomAccessFile(path.toFile(), "rw");
            boolean deleted = path.toFile().delete();
            return Closing.onFailure(file, () -> {
                file.write(start);
                byte[] chunk = new byte[SPOOL_CHUNK_BYTES];
                for (int count = rest.in().read(chunk);
                        count >= 0;
                        count = rest.in().read(chunk)) {
                    file.write(chunk, 0, count);
                }
                return new OpenFile(rest.source(), file, null, deleted ? null : path);
            });
        });
    }

    boolean isSpool() {
        return version == null;
    }

    /** The bytes from {@code start} up to {@code end}, or fewer if the file has been shortened. */
    InputStream range(long start, long end) {
        return new InputStream() {
            private long position = start;

            @Override
            public int read() throws IOException {
                byte[] one = new byte[1];
                return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
            }

            @Override
            public int read(byte[] into, int offset, int length) throws IOException {
                if (position >= end && length > 0) {
                    return -1;
                }
                int count = readAt(position, into, offset, (int) Math.min(length, end - position));
                position += Math.max(count, 0);
                return count;
            }
        };
    }

    Inflow flow() {
        return new Inflow(source, range(0, size), size);
    }

    private synchronized int readAt(long position, byte[] into, int offset, int length) throws IOException {
        requireOpen();
        file.seek(position);
        return file.read(into, offset, length);
    }

    /** Only a channel can map, so this uses one on a thread that nobody can interrupt. */
    synchronized MemorySegment map(long offset, long bytes, Arena arena) throws IOException {
        requireOpen();
        FileChannel channel = file.getChannel();
        CompletableFuture<MemorySegment> mapped = new CompletableFuture<>();
        Thread.ofPlatform().name("tilework-map").start(() -> {
            try {
                mapped.complete(channel.map(FileChannel.MapMode.READ_ONLY, offset, bytes, arena));
            } catch (IOException | RuntimeException | Error e) {
                mapped.completeExceptionally(e);
            }
        });
        try {
            return mapped.join();
        } catch (CompletionException e) {
            requireUnchanged();
            throw new IOException(source + " cannot be mapped: " + e.getCause().getMessage(), e.getCause());
        }
    }

    /** Makes sure that {@link #requireUnchanged} sees any write from now on. */
    void settle() {
        version.settle();
    }

    void requireOpen() {
        if (closed) {
            throw TensorFiles.closed(source);
        }
    }

    void requireUnchanged() throws TensorFileException {
        boolean changed = !isSpool() && version.hasChanged();
        requireOpen();
        if (changed) {
            throw new TensorFileException(source, "it has been changed since it was opened; open it again");
        }
    }

    /** Reads a tensor, which is right only if nothing has written into the file by the end of the read. */
    Tensor unchanged(Closing.Maker<Tensor> reading) throws IOException {
        Tensor tensor;
        try {
            tensor = reading.make();
        } catch (TensorFileException symptom) {
            requireUnchanged();
            throw symptom;
        }
        return Closing.onFailure(tensor::close, () -> {
            requireUnchanged();
            return tensor;
        });
    }

    @Override
    public synchronized void close() throws IOException {
        closed = true;
        file.close();
        if (spool != null) {
            Files.deleteIfExists(spool);
        }
    }
}
