package dev.tilework.io;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_SHORT_UNALIGNED;

import dev.tilework.DType;
import dev.tilework.Tensor;
import dev.tilework.internal.file.AtomicFile;
import dev.tilework.internal.layout.Spec;
import dev.tilework.internal.number.ElementType;
import dev.tilework.internal.runtime.Handle;
import java.io.IOException;
import java.io.InputStream;
import java.lang.foreign.ValueLayout;
import java.nio.file.Path;
import java.util.stream.IntStream;

/** NumPy's .npy files, versions 1 to 3, in either element order and byte order, and of any size. */
public final class Npy {
    /** Data in Fortran order is turned in slabs of this size, or of an eighth of the whole if that is more. */
    private static final long SLAB_BYTES = 4 << 20;

    private Npy() {}

    /** Reads a file into a new, contiguous tensor. */
    public static Tensor read(Path file) throws IOException {
        return read(file, null);
    }

    /** Reads a file, where {@code dtype}, unless null, names the type of raw bytes such as {@code <V2}. */
    public static Tensor read(Path file, DType dtype) throws IOException {
        if (OpenFile.isOnDisk(file)) {
            try (OpenFile open = OpenFile.open(file)) {
                return open.unchanged(() -> read(open.flow(), dtype));
            }
        }
        try (Inflow flow = Inflow.open(file)) {
            return read(flow, dtype);
        }
    }

    /** Reads one tensor from a stream, and leaves the stream open just after it. */
    public static Tensor read(InputStream in) throws IOException {
        return read(in, null);
    }

    /** Reads from a stream, where {@code dtype}, unless null, names the type of raw bytes. */
    public static Tensor read(InputStream in, DType dtype) throws IOException {
        return read(Inflow.borrow(in), dtype);
    }

    private static Tensor read(Inflow flow, DType dtype) throws IOException {
        NpyHeader header = NpyHeader.read(flow);
        return readData(flow, header, header.stored(flow, dtype));
    }

    /**
     * Maps a file as a read-only tensor, with no copy. Nothing may shorten the file or write into it while the tensor is open:
     * its values would change, or the JVM would crash. Replacing it, as {@link #write} does, is safe. Big-endian data is copied, as
     * is a file that cannot be mapped, such as one inside a jar.
     */
    public static Tensor map(Path file) throws IOException {
        return map(file, null);
    }

    /** Maps a file, where {@code dtype}, unless null, names the type of raw bytes. */
    public static Tensor map(Path file, DType dtype) throws IOException {
        if (!OpenFile.isOnDisk(file)) {
            return TensorFiles.readOnly(read(file, dtype));
        }
        try (OpenFile open = OpenFile.open(file);
                Mappings mappings = new Mappings(open, 1)) {
            return open.unchanged(() -> {
                Inflow flow = open.flow();
                NpyHeader header = NpyHeader.read(flow);
                Spec stored = header.stored(flow, dtype);
                return header.bigEndian() || !mappings.canMap()
                        ? TensorFiles.readOnly(readData(flow, header, stored))
                        : inOrder(mappings.map(header.length(), stored), header);
            });
        }
    }

    static Tensor readData(Inflow flow, NpyHeader header, Spec stored) throws IOException {
        ElementType type = stored.type();
        int swapped =
                !header.bigEndian() ? 1 : type.wholeBytes() / (type.kind() == ElementType.NumberKind.COMPLEX ? 2 : 1);
        ValueLayout word =
                switch (swapped) {
                    case 2 -> JAVA_SHORT_UNALIGNED;
                    case 4 -> JAVA_INT_UNALIGNED;
                    case 8 -> JAVA_LONG_UNALIGNED;
                    default -> JAVA_BYTE;
                };
        // A stream's size is only a claim, so there the result is not allocated before the data has come.
        if (header.fortranOrder()
                && stored.rank() > 1
                && stored.bytes() > SLAB_BYTES
                && flow.size() != Inflow.UNKNOWN) {
            try (Tensor result = TensorFiles.tensor(TensorFiles.cpu().allocate(stored.withShape(header.shape())));
                    Tensor asStored = result.permute(axes(header))) {
                fill(asStored, flow, word, Math.max(SLAB_BYTES, stored.bytes() / 8));
                return result.contiguous();
            }
        }
        try (Tensor ordered = inOrder(flow.copy(stored, word), header)) {
            return ordered.contiguous();
        }
    }

    /** Reads the elements of a strided view a slab at a time, so that the data is never in memory twice. */
    private static void fill(Tensor view, Inflow flow, ValueLayout word, long slabBytes) throws IOException {
        long length = view.shape()[0];
        long rows = slabBytes / (view.size() / length * view.dtype().bits() / 8);
        for (long from = 0; from < length; from += Math.max(rows, 1)) {
            try (Tensor part = rows == 0 ? view.select(0, from) : view.slice(0, from, Math.min(from + rows, length))) {
                if (rows == 0) {
                    fill(part, flow, word, slabBytes);
                } else {
                    try (Tensor slab = TensorFiles.tensor(flow.copy(TensorFiles.writable(part), word))) {
                        part.copyFrom(slab);
                    }
                }
            }
        }
    }

    /** Takes over the handle. */
    static Tensor inOrder(Handle handle, NpyHeader header) {
        try (Tensor stored = TensorFiles.tensor(handle)) {
            return stored.permute(axes(header));
        }
    }

    /** From the file's order of axes to the tensor's, and back. */
    private static int[] axes(NpyHeader header) {
        int rank = header.shape().length;
        return IntStream.range(0, rank)
                .map(axis -> header.fortranOrder() ? rank - 1 - axis : axis)
                .toArray();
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
