package dev.tilework.io;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_SHORT_UNALIGNED;

import dev.tilework.DType;
import dev.tilework.Device;
import dev.tilework.Tensor;
import dev.tilework.internal.bridge.Internals;
import dev.tilework.internal.file.AtomicFile;
import dev.tilework.internal.number.ElementType;
import dev.tilework.internal.runtime.Transfers;
import java.io.IOException;
import java.io.InputStream;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteOrder;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.stream.IntStream;

/** NumPy's .npy files, versions 1 to 3, in either element order and byte order, and of any size. */
public final class Npy {
    private Npy() {}

    /** Reads a file into a new, contiguous tensor. */
    public static Tensor read(Path file) throws IOException {
        return read(file, null);
    }

    /** Reads a file, where {@code dtype}, unless null, names the type of raw bytes such as {@code <V2}. */
    public static Tensor read(Path file, DType dtype) throws IOException {
        try (FileChannel channel = TensorFiles.open(file)) {
            InputStream in = Channels.newInputStream(channel);
            return readData(file.toString(), NpyHeader.read(file.toString(), in, channel.size(), dtype), in);
        }
    }

    /**
     * Maps a file as a read-only tensor, with no copy; only big-endian data is read instead. Nothing may shorten the file or
     * write into it while the tensor is open. Replacing it, as {@link #write} does, is safe.
     */
    public static Tensor map(Path file) throws IOException {
        return map(file, null);
    }

    /** Maps a file, where {@code dtype}, unless null, names the type of raw bytes. */
    public static Tensor map(Path file, DType dtype) throws IOException {
        try (FileChannel channel = TensorFiles.open(file)) {
            InputStream in = Channels.newInputStream(channel);
            NpyHeader header = NpyHeader.read(file.toString(), in, channel.size(), dtype);
            if (header.bigEndian()) {
                return readData(file.toString(), header, in);
            }
            try (Tensor stored = TensorFiles.map(channel, header.length(), header.stored())) {
                return inOrder(stored, header);
            }
        }
    }

    static Tensor readData(String source, NpyHeader header, InputStream in) throws IOException {
        ElementType type = header.stored().type();
        int swapped = !header.bigEndian() ? 1 : type.wholeBytes() / (type.kind() == ElementType.Kind.COMPLEX ? 2 : 1);
        ValueLayout word =
                switch (swapped) {
                    case 2 -> JAVA_SHORT_UNALIGNED;
                    case 4 -> JAVA_INT_UNALIGNED;
                    case 8 -> JAVA_LONG_UNALIGNED;
                    default -> JAVA_BYTE;
                };
        try (Tensor stored =
                Tensor.empty(Device.cpu(), header.dtype(), header.stored().shape())) {
            MemorySegment memory = Transfers.memory(Internals.access().handle(stored));
            byte[] chunk = new byte[(int) Math.min(TensorFiles.CHUNK_BYTES, memory.byteSize())];
            for (long done = 0; done < memory.byteSize(); done += chunk.length) {
                int length = (int) Math.min(chunk.length, memory.byteSize() - done);
                if (in.readNBytes(chunk, 0, length) < length) {
                    throw new TensorFileException(source, "it is truncated in its data");
                }
                MemorySegment.copy(
                        MemorySegment.ofArray(chunk),
                        word.withOrder(ByteOrder.BIG_ENDIAN),
                        0,
                        memory,
                        word,
                        done,
                        length / swapped);
            }
            try (Tensor ordered = inOrder(stored, header)) {
                return ordered.contiguous();
            }
        }
    }

    private static Tensor inOrder(Tensor stored, NpyHeader header) {
        int rank = stored.rank();
        return stored.permute(IntStream.range(0, rank)
                .map(axis -> header.fortranOrder() ? rank - 1 - axis : axis)
                .toArray());
    }

    /**
     * Writes a tensor in C order.
     *
     * @throws IllegalArgumentException for a dtype that NumPy cannot name, such as bfloat16
     */
    public static void write(Path file, Tensor tensor) throws IOException {
        write(file, tensor, NpyHeader.of(tensor, false));
    }

    /** As {@link #write}, but a whole-byte dtype that NumPy cannot name is written as raw bytes, as ml_dtypes does. */
    public static void writeRaw(Path file, Tensor tensor) throws IOException {
        write(file, tensor, NpyHeader.of(tensor, true));
    }

    private static void write(Path file, Tensor tensor, byte[] header) throws IOException {
        AtomicFile.replace(file, out -> {
            out.write(header);
            TensorFiles.writeElements(tensor, out);
        });
    }
}
