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
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

/** A file on a disk that many threads read. It is no {@link FileChannel}, which one thread's interrupt would close for all. */
final class OpenFile implements Closeable {
    private static final int OPEN_ATTEMPTS = 10;

    final String source;
    final long size;
    private final RandomAccessFile file;
    private final FileVersion version;
    private volatile boolean closed;

    private OpenFile(String source, RandomAccessFile file, FileVersion version) throws IOException {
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
                return Closing.onFailure(file, () -> new OpenFile(path.toString(), file, version));
            }
            file.close();
        }
        throw new TensorFileException(path.toString(), "something is still writing into it");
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
        boolean changed = version.hasChanged();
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
    }
}
