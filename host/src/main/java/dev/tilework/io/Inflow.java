package dev.tilework.io;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import dev.tilework.internal.file.AtomicFile;
import dev.tilework.internal.file.Closing;
import dev.tilework.internal.layout.Spec;
import dev.tilework.internal.runtime.Handle;
import dev.tilework.internal.runtime.Transfers;
import java.io.IOException;
import java.io.InputStream;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * Bytes that are read in order, from a file, an entry of an archive or a user's stream.
 *
 * @param source what errors call them
 * @param size how many there are in all, or {@link #UNKNOWN}
 */
record Inflow(String source, InputStream in, long size) implements AutoCloseable {
    static final long UNKNOWN = Long.MAX_VALUE;

    /**
     * A stream's header may lie about its size. So only this much is allocated at first, and after that at most 8 times
     * what has arrived.
     */
    private static final long TRUSTED_BYTES = 16 << 20;

    private static final int GROWTH = 8;

    static Inflow open(Path file) throws IOException {
        long size = Files.size(AtomicFile.regular(file));
        return new Inflow(file.toString(), Files.newInputStream(file), size);
    }

    /** The caller's stream, which is not ours to close. */
    static Inflow borrow(InputStream in) {
        return new Inflow("the stream", TensorFiles.given("the stream", in), UNKNOWN);
    }

    TensorFileException bad(String why) {
        return new TensorFileException(source, why);
    }

    /** Copies the next elements into new memory. Each {@code word} of them is turned from big-endian. */
    Handle copy(Spec spec, ValueLayout word) throws IOException {
        if (size == UNKNOWN && !TensorFiles.cpu().allocator().canEverHold(spec.bytes())) {
            throw bad(spec + " needs " + spec.bytes() + " bytes, which is more than memory can hold");
        }
        return copy(spec, word, new byte[(int) Math.min(TensorFiles.CHUNK_BYTES, spec.bytes())]);
    }

    private Handle copy(Spec spec, ValueLayout word, byte[] chunk) throws IOException {
        long bytes = spec.bytes();
        long early = size == UNKNOWN && bytes > TRUSTED_BYTES ? bytes / GROWTH / chunk.length * chunk.length : 0;
        Handle whole;
        try (Handle first = early == 0 ? null : copy(TensorFiles.bytes(source, early), word, chunk)) {
            whole = TensorFiles.cpu().allocate(spec);
            if (first != null) {
                Transfers.memory(whole).copyFrom(Transfers.memory(first));
            }
        }
        return Closing.onFailure(whole::close, () -> {
            fill(Transfers.memory(whole).asSlice(early), word, chunk);
            return whole;
        });
    }

    private void fill(MemorySegment memory, ValueLayout word, byte[] chunk) throws IOException {
        for (long done = 0; done < memory.byteSize(); done += chunk.length) {
            int length = (int) Math.min(chunk.length, memory.byteSize() - done);
            if (in.readNBytes(chunk, 0, length) < length) {
                throw bad("it is truncated in its data");
            }
            MemorySegment.copy(
                    MemorySegment.ofArray(chunk),
                    word.withOrder(ByteOrder.BIG_ENDIAN),
                    0,
                    memory,
                    word,
                    done,
                    length / word.byteSize());
        }
    }

    Handle copy(Spec spec) throws IOException {
        return copy(spec, JAVA_BYTE);
    }

    /** The next bytes as a stream of their own, which leaves this one open. */
    InputStream next(long bytes) {
        return new InputStream() {
            private long left = bytes;

            @Override
            public int read() throws IOException {
                byte[] one = new byte[1];
                return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
            }

            @Override
            public int read(byte[] into, int offset, int length) throws IOException {
                if (left == 0) {
                    return -1;
                }
                int count = in.read(into, offset, (int) Math.min(length, left));
                if (count < 0) {
                    throw bad("it is truncated in its header");
                }
                left -= count;
                return count;
            }
        };
    }

    @Override
    public void close() throws IOException {
        in.close();
    }
}
