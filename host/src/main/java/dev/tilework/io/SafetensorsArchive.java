package dev.tilework.io;

import dev.tilework.DType;
import dev.tilework.Tensor;
import dev.tilework.internal.bridge.Internals;
import dev.tilework.internal.file.AtomicFile;
import dev.tilework.internal.file.Closing;
import dev.tilework.internal.layout.Spec;
import dev.tilework.internal.runtime.Handle;
import dev.tilework.io.SafetensorsHeader.Entry;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * An open safetensors file, whose tensors are parts of one mapping or one copy. While mappings are plentiful, a tensor gets its own
 * instead, which ends when the tensor is closed.
 */
final class SafetensorsArchive implements TensorArchive {
    /** In a file of more tensors, only large ones get a mapping of their own. */
    private static final int FEW_TENSORS = 1024;

    private static final long LARGE_BYTES = 16 << 20;

    private final String source;
    private final SafetensorsHeader header;
    private final Handle data;

    /** Null if the data is a copy. */
    private final FileChannel channel;

    private SafetensorsArchive(String source, SafetensorsHeader header, Handle data, FileChannel channel) {
        this.source = source;
        this.header = header;
        this.data = data;
        this.channel = channel;
    }

    static SafetensorsArchive open(Path file) throws IOException {
        if (!Mappings.canMap(AtomicFile.regular(file))) {
            try (Inflow flow = Inflow.open(file)) {
                return copy(flow);
            }
        }
        FileChannel channel = FileChannel.open(file);
        return Closing.onFailure(channel, () -> {
            SafetensorsHeader header = new SafetensorsHeader(
                    new Inflow(file.toString(), Channels.newInputStream(channel), channel.size()));
            Handle data = Mappings.map(channel, header.dataStart, TensorFiles.bytes(file.toString(), header.dataBytes));
            return new SafetensorsArchive(file.toString(), header, data, channel);
        });
    }

    static SafetensorsArchive copy(Inflow flow) throws IOException {
        SafetensorsHeader header = new SafetensorsHeader(flow);
        Handle data = flow.copy(TensorFiles.bytes(flow.source(), header.dataBytes));
        return Closing.onFailure(data::close, () -> {
            if (flow.in().read() >= 0) {
                throw flow.bad("it has extra bytes after its tensors");
            }
            return new SafetensorsArchive(flow.source(), header, data, null);
        });
    }

    @Override
    public List<String> names() {
        return List.copyOf(header.entries.keySet());
    }

    boolean has(String name) {
        return header.entries.containsKey(name);
    }

    private Entry entry(String name) {
        if (data.isClosed()) {
            throw TensorFiles.closed(source);
        }
        return TensorFiles.lookUp(source, header.entries, name);
    }

    @Override
    public long[] shape(String name) {
        return entry(name).shape().clone();
    }

    @Override
    public Optional<DType> dtype(String name) {
        return SafetensorsTypes.named(entry(name).dtype());
    }

    @Override
    public Tensor read(String name, DType given) throws IOException {
        Entry entry = entry(name);
        String where = source + ":" + TensorFileException.quoted(name);
        DType dtype = dtype(name)
                .orElseThrow(() -> new TensorFileException(
                        where,
                        "dtype " + TensorFileException.quoted(entry.dtype()) + " is not a type that Tilework has"));
        if (given != null && given != dtype) {
            throw new TensorFileException(where, "it holds " + dtype + ", not " + given);
        }
        Spec spec = TensorFiles.spec(where, Internals.access().type(dtype), entry.shape());
        if (spec.bytes() != entry.end() - entry.start()) {
            throw new TensorFileException(
                    where,
                    spec + " takes " + spec.bytes() + " bytes, but its data_offsets span "
                            + (entry.end() - entry.start()));
        }
        return TensorFiles.tensor(handle(where, entry, spec));
    }

    private Handle handle(String where, Entry entry, Spec spec) throws IOException {
        // A channel closes when a thread that uses it is interrupted. The shared mapping outlives that.
        if (channel != null && channel.isOpen() && !Thread.currentThread().isInterrupted()) {
            try {
                if (channel.size() < header.dataStart + entry.end()) {
                    throw new TensorFileException(
                            where, "it is truncated: the file has been shortened since it was opened");
                }
                if (Mappings.arePlentiful() && (header.entries.size() <= FEW_TENSORS || spec.bytes() >= LARGE_BYTES)) {
                    return Mappings.map(channel, header.dataStart + entry.start(), spec);
                }
            } catch (ClosedChannelException interrupted) {
                return data.part("read", entry.start(), spec);
            }
        }
        return data.part("read", entry.start(), spec);
    }

    @Override
    public Map<String, String> metadata() {
        return Collections.unmodifiableSequencedMap(header.metadata);
    }

    @Override
    public void close() throws IOException {
        data.close();
        if (channel != null) {
            channel.close();
        }
    }
}
