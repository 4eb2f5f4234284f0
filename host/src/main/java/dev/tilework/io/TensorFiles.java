package dev.tilework.io;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tilework.DType;
import dev.tilework.Device;
import dev.tilework.Tensor;
import dev.tilework.internal.backend.HostBuffer;
import dev.tilework.internal.bridge.Internals;
import dev.tilework.internal.file.AtomicFile;
import dev.tilework.internal.jvm.Arenas;
import dev.tilework.internal.layout.Arguments;
import dev.tilework.internal.layout.Spec;
import dev.tilework.internal.move.View;
import dev.tilework.internal.runtime.Handle;
import dev.tilework.internal.runtime.Storage;
import dev.tilework.internal.runtime.Transfers;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** What the formats share: opening, mapping, and checking and writing tensors. */
final class TensorFiles {
    static final int CHUNK_BYTES = 1 << 20;

    private TensorFiles() {}

    static FileChannel open(Path file) throws IOException {
        return FileChannel.open(AtomicFile.regular(file));
    }

    static Spec spec(String source, DType dtype, long[] shape) throws TensorFileException {
        try {
            return Spec.checked("bad header", Internals.access().type(dtype), shape, 0);
        } catch (IllegalArgumentException e) {
            throw new TensorFileException(source, e.getMessage());
        }
    }

    /** A read-only tensor with a mapping of its own, which outlives the channel. */
    static Tensor map(FileChannel channel, long offset, Spec spec) throws IOException {
        Arena arena = Arenas.open();
        HostBuffer mapping =
                new HostBuffer(channel.map(FileChannel.MapMode.READ_ONLY, offset, spec.bytes(), arena), arena);
        Device cpu = Device.cpu();
        return Internals.access()
                .tensor(
                        cpu,
                        new Handle(
                                Internals.access().engine(cpu),
                                Storage.adopt(mapping, () -> Arenas.close(arena)),
                                View.dense(spec)));
    }

    static IllegalArgumentException unknownName(Path file, String name, List<String> names) {
        String known = names.stream().limit(10).map(TensorFileException::quoted).collect(Collectors.joining(", "));
        return new IllegalArgumentException(
                file + " has no tensor named " + TensorFileException.quoted(String.valueOf(name)) + "; it has "
                        + (names.isEmpty() ? "none" : known) + (names.size() > 10 ? ", ..." : ""));
    }

    static Spec writable(Tensor tensor) {
        Spec spec = Internals.access()
                .handle(Arguments.given("write", "the tensor", tensor))
                .spec();
        spec.requirePlain("write");
        return spec;
    }

    /** A snapshot of the caller's tensors, whose names must survive as UTF-8. */
    static Map<String, Tensor> named(Map<String, Tensor> tensors) {
        Map<String, Tensor> copy = new LinkedHashMap<>(Arguments.given("write", "the map", tensors));
        copy.keySet().forEach(name -> requireText("a name", name));
        return copy;
    }

    static void requireText(String what, String text) {
        if (!UTF_8.newEncoder().canEncode(Arguments.given("write", what, text))) {
            throw new IllegalArgumentException(
                    "write: " + what + ", " + TensorFileException.quoted(text) + ", is not valid Unicode");
        }
    }

    static boolean isConverted(Tensor tensor) {
        return Internals.access().handle(tensor).view().isConverted();
    }

    /** Converts a part at a time, so that the result is never in memory whole. */
    private static void writeConverted(Tensor view, OutputStream out) throws IOException {
        long chunk = CHUNK_BYTES * 8L / view.dtype().bits();
        if (view.size() <= chunk) {
            out.write(view.toByteArray());
            return;
        }
        long length = view.shape()[0];
        long row = view.size() / length;
        // Rows go in pairs, or are cut further, so that 4-bit elements make whole bytes.
        boolean cutsRows = row > chunk / 2 && row * view.dtype().bits() % 8 == 0;
        long step = cutsRows ? 1 : Math.max(chunk / row & ~1, 2);
        for (long from = 0; from < length; from += step) {
            try (Tensor part = cutsRows ? view.select(0, from) : view.slice(0, from, Math.min(from + step, length))) {
                if (cutsRows) {
                    writeConverted(part, out);
                } else {
                    out.write(part.toByteArray());
                }
            }
        }
    }

    static void writeElements(Tensor tensor, OutputStream out) throws IOException {
        if (isConverted(tensor)) {
            writeConverted(tensor, out);
            return;
        }
        try (Tensor host = tensor.to(Device.cpu());
                Tensor dense = host.contiguous()) {
            MemorySegment memory = Transfers.memory(Internals.access().handle(dense));
            byte[] chunk = new byte[(int) Math.min(CHUNK_BYTES, memory.byteSize())];
            for (long done = 0; done < memory.byteSize(); done += chunk.length) {
                int length = (int) Math.min(chunk.length, memory.byteSize() - done);
                MemorySegment.copy(memory, JAVA_BYTE, done, chunk, 0, length);
                out.write(chunk, 0, length);
            }
        }
    }
}
