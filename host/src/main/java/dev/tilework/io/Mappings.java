package dev.tilework.io;

import dev.tilework.internal.backend.HostBuffer;
import dev.tilework.internal.jvm.Arenas;
import dev.tilework.internal.layout.Spec;
import dev.tilework.internal.move.View;
import dev.tilework.internal.runtime.Handle;
import dev.tilework.internal.runtime.Storage;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.channels.FileChannel;
import java.nio.file.FileSystems;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicInteger;

/** Maps files, and counts the mappings: Linux allows a process 65,530 by default, and a JVM that runs out of them dies. */
final class Mappings {
    /** Past this many, tensors of one file share a mapping. */
    private static final int PLENTY = 4096;

    /** Past this many, files are copied. */
    private static final int MOST = 16_384;

    private static final AtomicInteger OPEN = new AtomicInteger();

    private Mappings() {}

    static boolean canMap(Path file) {
        return file.getFileSystem().equals(FileSystems.getDefault()) && OPEN.get() < MOST;
    }

    static boolean arePlentiful() {
        return OPEN.get() < PLENTY;
    }

    /** A read-only handle with a mapping of its own, which outlives the channel. */
    static Handle map(FileChannel channel, long offset, Spec spec) throws IOException {
        Arena arena = Arenas.open();
        MemorySegment mapped;
        try {
            mapped = channel.map(FileChannel.MapMode.READ_ONLY, offset, spec.bytes(), arena);
        } catch (IOException | RuntimeException e) {
            Arenas.close(arena);
            throw e;
        }
        OPEN.incrementAndGet();
        Storage storage =
                Storage.adopt(new HostBuffer(mapped, arena), () -> Arenas.closeThen(arena, OPEN::decrementAndGet));
        return new Handle(TensorFiles.cpu(), storage, View.dense(spec));
    }
}
