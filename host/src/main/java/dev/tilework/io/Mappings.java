package dev.tilework.io;

import dev.tilework.internal.backend.HostBuffer;
import dev.tilework.internal.file.Closing;
import dev.tilework.internal.jvm.Arenas;
import dev.tilework.internal.layout.Spec;
import dev.tilework.internal.move.View;
import dev.tilework.internal.runtime.Handle;
import dev.tilework.internal.runtime.Storage;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Maps the tensors of one file, and counts all mappings: Linux allows a process 65,530 by default, and a JVM that runs out of them
 * dies. A mapping outlives its file's {@code close}.
 */
final class Mappings implements AutoCloseable {
    /** Past this many, tensors of one file share a mapping. */
    private static final int PLENTY = 4096;

    /** Past this many, files are copied. */
    private static final int MOST = 16_384;

    /** In a file of more tensors, only large ones get a mapping of their own. */
    private static final int FEW_TENSORS = 1024;

    private static final long LARGE_BYTES = 16 << 20;

    private static final AtomicInteger OPEN = new AtomicInteger();

    private final OpenFile file;
    private final int tensors;

    /** All of the file, or null until a tensor needs it. */
    private Handle shared;

    Mappings(OpenFile file, int tensors) {
        this.file = file;
        this.tensors = tensors;
    }

    /** False for a stream's copy, and if the process has too many mappings. */
    synchronized boolean canMap() {
        return !file.isSpool() && (shared != null || OPEN.get() < MOST);
    }

    /** A read-only handle. */
    synchronized Handle map(long offset, Spec spec) throws IOException {
        file.requireOpen();
        if (OPEN.get() < PLENTY && (tensors <= FEW_TENSORS || spec.bytes() >= LARGE_BYTES)) {
            return own(offset, spec);
        }
        if (shared == null) {
            shared = own(0, TensorFiles.bytes(file.source, file.size));
        }
        return shared.part("map", offset, spec);
    }

    private Handle own(long offset, Spec spec) throws IOException {
        Arena arena = Arenas.open();
        MemorySegment mapped =
                Closing.onFailure(() -> Arenas.close(arena), () -> file.map(offset, spec.bytes(), arena));
        OPEN.incrementAndGet();
        Storage storage =
                Storage.adopt(new HostBuffer(mapped, arena), () -> Arenas.closeThen(arena, OPEN::decrementAndGet));
        return new Handle(TensorFiles.cpu(), storage, View.dense(spec));
    }

    /** Close the file first, so that no mapping is made after this. */
    @Override
    public synchronized void close() {
        if (shared != null) {
            shared.close();
        }
    }
}
