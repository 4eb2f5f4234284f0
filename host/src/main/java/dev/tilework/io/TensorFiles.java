package dev.tilework.io;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tilework.Device;
import dev.tilework.Tensor;
import dev.tilework.internal.bridge.Internals;
import dev.tilework.internal.layout.Arguments;
import dev.tilework.internal.layout.Spec;
import dev.tilework.internal.number.ElementType;
import dev.tilework.internal.runtime.Engine;
import dev.tilework.internal.runtime.Handle;
import dev.tilework.internal.runtime.Transfers;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.foreign.MemorySegment;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** What the formats share: checking names and tensors, and writing elements. */
final class TensorFiles {
    static final int CHUNK_BYTES = 1 << 20;

    private TensorFiles() {}

    static Engine cpu() {
        return Internals.access().engine(Device.cpu());
    }

    static Tensor tensor(Handle handle) {
        return Internals.access().tensor(Device.cpu(), handle);
    }

    /** Makes a new, contiguous tensor read-only and takes it over. It is returned where a file cannot be mapped. */
    static Tensor readOnly(Tensor copy) {
        try (copy) {
            Handle handle = Internals.access().handle(copy);
            return tensor(handle.part("map", 0, handle.spec()));
        }
    }

    static <T> T given(String what, T value) {
        return Arguments.given("read", what, value);
    }

    static Spec spec(String source, ElementType type, long[] shape) throws TensorFileException {
        try {
            return Spec.checked("bad header", type, shape, 0);
        } catch (IllegalArgumentException e) {
            throw new TensorFileException(source, e.getMessage());
        }
    }

    static Spec bytes(String source, long count) throws TensorFileException {
        return spec(source, ElementType.UINT8, new long[] {count});
    }

    static <T> T lookUp(String source, Map<String, T> entries, String name) {
        T entry = entries.get(name);
        if (entry == null) {
            String known = entries.keySet().stream()
                    .limit(10)
                    .map(TensorFileException::quoted)
                    .collect(Collectors.joining(", "));
            throw new IllegalArgumentException(source + " has no tensor named "
                    + TensorFileException.quoted(String.valueOf(name)) + "; it has "
                    + (entries.isEmpty() ? "none" : known) + (entries.size() > 10 ? ", ..." : ""));
        }
        return entry;
    }

    static IllegalStateException closed(String source) {
        return new IllegalStateException("read: " + source + " is closed");
    }

    /** Whether a name, as a path on any system, could lead elsewhere. {@code x:0} is a TensorFlow name, and {@code C:x} a drive's. */
    static boolean leavesFolder(String name) {
        return name.matches("(?s)/.*|[a-zA-Z]:(?!\\d+\\z).*|.*[\\\\\\x00].*")
                || List.of(name.split("/", -1)).contains("..");
    }

    static Spec writable(Tensor tensor) {
        Handle handle = Internals.access().handle(Arguments.given("write", "the tensor", tensor));
        handle.requireOpen("write");
        handle.spec().requirePlain("write");
        return handle.spec();
    }

    /** A snapshot whose keys survive as UTF-8. A map with no order of its own is sorted, so that every JVM writes the same bytes. */
    static <V> Map<String, V> ordered(String what, String key, Map<String, V> map) {
        Map<String, V> copy = new LinkedHashMap<>(Arguments.given("write", what, map));
        copy.keySet().forEach(name -> requireText(key, name));
        return map instanceof SequencedMap ? copy : new TreeMap<>(copy);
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
