package dev.tilework.io;

import dev.tilework.DType;
import dev.tilework.Tensor;
import dev.tilework.internal.bridge.Internals;
import dev.tilework.internal.file.Closing;
import dev.tilework.internal.layout.Spec;
import dev.tilework.internal.runtime.Handle;
import dev.tilework.io.SafetensorsHeader.TensorEntry;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** An open safetensors file. Its data is on a disk or, if it came from a stream or a jar, in memory. */
final class SafetensorsArchive implements TensorArchive {
    private final String source;
    private final SafetensorsHeader header;

    /** This and the mappings are null if the data is in memory. */
    private final OpenFile file;

    private final Mappings mappings;

    /** Null if the data is on a disk. */
    private final Handle data;

    private volatile boolean closed;

    private SafetensorsArchive(String source, SafetensorsHeader header, OpenFile file, Handle data) {
        this.source = source;
        this.header = header;
        this.file = file;
        this.data = data;
        mappings = file == null ? null : new Mappings(file, header.entries.size());
    }

    static SafetensorsArchive open(Path path, HeapBudget budget) throws IOException {
        if (!OpenFile.isOnDisk(path)) {
            try (Inflow flow = Inflow.open(path)) {
                return copy(flow, budget);
            }
        }
        OpenFile file = OpenFile.open(path);
        return Closing.onFailure(
                file,
                () -> new SafetensorsArchive(file.source, new SafetensorsHeader(file.flow(), budget), file, null));
    }

    /** The format has no checksums, so only the file's times can show a later write. */
    SafetensorsArchive settled() {
        if (file != null) {
            file.settle();
        }
        return this;
    }

    static SafetensorsArchive copy(Inflow flow, HeapBudget budget) throws IOException {
        SafetensorsHeader header = new SafetensorsHeader(flow, budget);
        Handle data = flow.copy(TensorFiles.bytes(flow.source(), header.dataBytes));
        return Closing.onFailure(data::close, () -> {
            if (flow.in().read() >= 0) {
                throw flow.bad("it has extra bytes after its tensors");
            }
            return new SafetensorsArchive(flow.source(), header, null, data);
        });
    }

    @Override
    public List<String> names() {
        return List.copyOf(header.entries.keySet());
    }

    boolean has(String name) {
        return header.entries.containsKey(name);
    }

    private TensorEntry entry(String name) {
        if (closed) {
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
        Spec spec = spec(name, given);
        if (file == null) {
            try (Handle part = data.part("read", entry(name).start(), spec)) {
                return TensorFiles.tensor(part.copy("read"));
            }
        }
        long start = header.dataStart + entry(name).start();
        Inflow flow = new Inflow(source, file.range(start, start + spec.bytes()), spec.bytes());
        return file.unchanged(() -> TensorFiles.tensor(flow.copy(spec)));
    }

    @Override
    public Tensor map(String name, DType given) throws IOException {
        Spec spec = spec(name, given);
        long start = entry(name).start();
        if (file == null) {
            return TensorFiles.tensor(data.part("map", start, spec));
        }
        return mappings.canMap()
                ? file.unchanged(() -> TensorFiles.tensor(mappings.map(header.dataStart + start, spec)))
                : TensorFiles.readOnly(read(name, given));
    }

    private Spec spec(String name, DType given) throws TensorFileException {
        TensorEntry entry = entry(name);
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
        return spec;
    }

    @Override
    public Map<String, String> metadata() {
        return Collections.unmodifiableSequencedMap(header.metadata);
    }

    @Override
    public void close() throws IOException {
        closed = true;
        try (data;
                mappings) {
            if (file != null) {
                file.close();
            }
        }
    }
}
