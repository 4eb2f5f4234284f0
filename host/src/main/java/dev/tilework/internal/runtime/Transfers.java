package dev.tilework.internal.runtime;

import static java.lang.Math.ceilDiv;

import dev.tilework.internal.backend.Buffer;
import dev.tilework.internal.backend.Bus;
import dev.tilework.internal.backend.HostBuffer;
import dev.tilework.internal.backend.Parcel;
import dev.tilework.internal.layout.Layout;
import dev.tilework.internal.layout.Spec;
import dev.tilework.internal.move.View;
import dev.tilework.internal.number.ElementType;
import dev.tilework.internal.op.CopyEach;
import dev.tilework.internal.op.Elementwise;
import dev.tilework.internal.op.Operation;
import java.lang.foreign.MemorySegment;
import java.util.List;

/** Copies between handles that may be on different devices. Only dense memory crosses the bus. */
public final class Transfers {
    private static final int PART_ALIGNMENT = 16;

    private Transfers() {}

    /** {@code host} is the CPU's engine, through which two GPUs exchange data. */
    public static void copy(String op, Handle source, Handle target, Engine host) {
        if (source.engine() == target.engine()) {
            source.engine().runInto(Elementwise.copy(op, source.spec()), new Handle[] {source}, target);
            return;
        }
        target.pin(op);
        target.storage().beginWrite();
        try {
            OutputRules.check(op, List.of(source.spec()), new Handle[0], new Handle[] {target}, false);
            if (TransferForm.travelsAsStored(source.view())) {
                try (Handle moved = moveStored(op, source, target.engine(), host)) {
                    copy(op, moved, target, host);
                }
                return;
            }
            boolean touchesHost = source.engine() == host || target.engine() == host;
            if (touchesHost && target.layout().isDense()) {
                cross(op, source, target, host);
                return;
            }
            try (Handle staged = (touchesHost ? target.engine() : host).allocateForUpload(source.spec())) {
                cross(op, source, staged, host);
                copy(op, staged, target, host);
            }
        } finally {
            target.storage().endWrite();
            target.unpin();
        }
    }

    /** A copy on another device. It is dense, unless {@link TransferForm} leaves its steps to be done there. */
    public static Handle to(String op, Handle source, Engine engine, Engine host) {
        if (TransferForm.travelsAsStored(source.view())) {
            return moveStored(op, source, engine, host);
        }
        try (Handle moved = engine.allocateForUpload(source.spec())) {
            copy(op, source, moved, host);
            return moved.dense(op);
        }
    }

    /** Runs an op on the host, and brings all of its results into tensors on a GPU with one upload. */
    public static void runAndUpload(Operation operation, Handle[] inputs, Handle[] outputs, Engine host) {
        String op = operation.name();
        List<Spec> results = operation.results();
        OutputRules.check(op, results, new Handle[0], outputs, false);
        View[] parts = new View[outputs.length];
        long bytes = 0;
        for (int i = 0; i < parts.length; i++) {
            Spec result = results.get(i);
            parts[i] = new View(
                    result,
                    Layout.dense(result.shape(), 8 * bytes / result.type().bits()));
            bytes += ceilDiv(result.bytes(), PART_ALIGNMENT) * PART_ALIGNMENT;
        }
        Engine device = outputs[0].engine();
        try (Handle packed = host.allocate(new Spec(ElementType.UINT8, new long[] {bytes}, 0))) {
            host.runInto(operation, inputs, packed.unowned(parts));
            try (Handle moved = to(op, packed, device, host)) {
                device.runInto(new CopyEach(op, results), moved.unowned(parts), outputs);
            }
        }
    }

    private static Handle moveStored(String op, Handle source, Engine engine, Engine host) {
        TransferForm form = TransferForm.of(source.view());
        try (Handle here = source.with(op, form.stored());
                Handle there = to(op, here, engine, host)) {
            return there.with(op, form.arrived(0));
        }
    }

    private static void cross(String op, Handle source, Handle denseTarget, Engine host) {
        try (Handle dense = source.dense(op)) {
            boolean uploads = dense.engine() == host;
            Handle onHost = uploads ? dense : denseTarget;
            Handle onDevice = uploads ? denseTarget : dense;
            Bus bus = onDevice.engine().backend().bus();
            Buffer buffer = onDevice.storage().buffer();
            if (bus.queue(
                    (HostBuffer) onHost.storage().buffer(),
                    onHost.byteOffset(),
                    buffer,
                    onDevice.byteOffset(),
                    dense.spec().bytes(),
                    uploads)) {
                denseTarget.storage().wrote(denseTarget, dense.storage().unconfirmed());
                // Wait now, since the user's buffer or segment can reach the memory without waiting for the transfer.
                if (onHost.storage().isLent()) {
                    onHost.storage().awaitTransfers();
                }
                return;
            }
            if (uploads) {
                bus.upload(List.of(new Parcel(memory(onHost), onDevice.byteOffset())), buffer, SharedPacker.of(host));
                onDevice.storage().wrote(onDevice, UnconfirmedChecks.NONE);
            } else {
                bus.download(buffer, onDevice.byteOffset(), memory(onHost), SharedPacker.of(host));
                onDevice.storage().unconfirmed().confirm();
            }
        }
    }

    /** The memory of a dense host handle, which the caller keeps open while using it. */
    public static MemorySegment memory(Handle handle) {
        handle.storage().awaitTransfers();
        return ((HostBuffer) handle.storage().buffer())
                .segment()
                .asSlice(handle.byteOffset(), handle.spec().bytes());
    }
}
