package dev.tilework.internal.runtime;

import static java.lang.Math.ceilDiv;

import dev.tilework.internal.backend.Parcel;
import dev.tilework.internal.layout.Spec;
import dev.tilework.internal.move.View;
import dev.tilework.internal.number.ElementType;
import java.util.ArrayList;
import java.util.List;

/** Brings many tensors to a device. Those in ordinary host memory go to a GPU in one transfer, and share one block there. */
public final class BatchUpload {
    /** Each tensor in the block is aligned like a separate allocation, since inference engines and cuBLAS rely on that. */
    private static final int ALIGNMENT = 256;

    private static final String OP = "upload";

    private BatchUpload() {}

    public static Handle[] run(Handle[] sources, Engine device, Engine host) {
        Handle[] results = new Handle[sources.length];
        List<Handle> dense = new ArrayList<>();
        boolean done = false;
        try {
            View[] arrived = new View[sources.length];
            List<Parcel> parcels = new ArrayList<>();
            long bytes = 0;
            for (int i = 0; i < sources.length; i++) {
                Handle source = sources[i];
                if (source.isClosed()) {
                    throw new IllegalStateException(OP + ": tensor " + i + " is closed" + source.whyClosed());
                } else if (source.engine() == device) {
                    results[i] = source.with(OP, source.view());
                } else if (source.engine() != host || source.storage().isPinned()) {
                    results[i] = Transfers.to(OP, source, device, host);
                } else {
                    TransferForm form = TransferForm.of(source.view());
                    try (Handle stored = source.with(OP, form.stored())) {
                        dense.add(stored.dense(OP));
                    }
                    long offset = ceilDiv(bytes, ALIGNMENT) * ALIGNMENT;
                    parcels.add(new Parcel(Transfers.memory(dense.getLast()), offset));
                    arrived[i] = form.arrived(offset);
                    bytes = offset + form.stored().spec().bytes();
                }
            }
            if (!parcels.isEmpty()) {
                send(parcels, bytes, device, host, arrived, results);
            }
            done = true;
            return results;
        } finally {
            dense.forEach(Handle::close);
            for (int i = 0; !done && i < results.length; i++) {
                if (results[i] != null) {
                    results[i].close();
                }
            }
        }
    }

    private static void send(
            List<Parcel> parcels, long bytes, Engine device, Engine host, View[] arrived, Handle[] results) {
        try (Handle block = device.allocateForUpload(new Spec(ElementType.UINT8, new long[] {bytes}, 0))) {
            device.backend().bus().upload(parcels, block.storage().buffer(), SharedPacker.of(host));
            for (int i = 0; i < results.length; i++) {
                results[i] = arrived[i] == null ? results[i] : block.with(OP, arrived[i]);
            }
        }
    }
}
