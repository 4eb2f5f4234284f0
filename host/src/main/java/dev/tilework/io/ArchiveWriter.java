package dev.tilework.io;

import dev.tilework.Tensor;
import dev.tilework.internal.file.AtomicFile;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Set;

/**
 * Writes an archive tensor by tensor, so that only one need be in memory. The file appears, whole, at {@link #commit}.
 *
 * {@snippet :
 * try (ArchiveWriter writer = Safetensors.create(path)) {
 *     writer.add("weights", weights);
 *     writer.commit();
 * }
 * }
 */
public abstract sealed class ArchiveWriter implements Closeable permits NpzWriter, SafetensorsWriter {
    private enum WriterState {
        OPEN,
        FAILED,
        ENDED
    }

    private final Path path;
    private final AtomicFile file;
    private final Set<String> names = new HashSet<>();
    private WriterState state = WriterState.OPEN;

    ArchiveWriter(Path path, AtomicFile file) {
        this.path = path;
        this.file = file;
    }

    /** Checks a tensor, and returns what writes it. */
    abstract AtomicFile.Content prepare(String name, Tensor tensor, boolean raw) throws IOException;

    abstract void finish(AtomicFile target) throws IOException;

    abstract void release() throws IOException;

    /**
     * Writes a tensor, which the caller may then close or change.
     *
     * @throws IllegalArgumentException for a name that is taken, or a dtype that the format cannot name; the writer stays usable
     */
    public final void add(String name, Tensor tensor) throws IOException {
        add(name, tensor, false);
    }

    /** As {@link #add}, but in a .npz file a whole-byte dtype that NumPy cannot name is written as raw bytes. */
    public final void addRaw(String name, Tensor tensor) throws IOException {
        add(name, tensor, true);
    }

    final synchronized void add(String name, Tensor tensor, boolean raw) throws IOException {
        requireOpen("add");
        TensorFiles.requireText("a name", name);
        if (names.contains(name)) {
            throw new IllegalArgumentException(
                    "add: " + path + " already has a tensor named " + TensorFileException.quoted(name));
        }
        AtomicFile.Content content = prepare(name, tensor, raw);
        state = WriterState.FAILED;
        content.writeTo(file.out());
        names.add(name);
        state = WriterState.OPEN;
    }

    /** Finishes the file, puts it in the place of any old one, and closes the writer. */
    public final synchronized void commit() throws IOException {
        requireOpen("commit");
        state = WriterState.FAILED;
        try (Closeable _ = this) {
            finish(file);
            file.commit();
        }
    }

    private void requireOpen(String op) {
        if (state != WriterState.OPEN) {
            throw new IllegalStateException(op + ": the writer of " + path
                    + (state == WriterState.FAILED ? " has failed in an earlier write" : " is closed"));
        }
    }

    /**
     * Without a commit, discards what was added and leaves any old file as it was.
     *
     * @throws IllegalStateException if there was no commit and no write has failed, so that the loss is not silent
     */
    @Override
    public final synchronized void close() throws IOException {
        WriterState was = state;
        state = WriterState.ENDED;
        try (file) {
            release();
        }
        if (was == WriterState.OPEN) {
            throw new IllegalStateException("close: " + path + " was not written, because commit() was not called");
        }
    }
}
