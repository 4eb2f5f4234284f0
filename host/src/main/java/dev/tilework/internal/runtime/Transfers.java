package dev.tilework.internal.runtime;

import dev.tilework.internal.backend.HostBuffer;
import dev.tilework.internal.op.Elementwise;
import java.lang.foreign.MemorySegment;
import java.util.List;

/** Copies between handles that may be on different devices. Only dense memory crosses the bus. */
public final class Transfers {
    private Transfers() {}

    /** {@code host} is the CPU's engine, through which two GPUs exchange data. */
    public static void copy(String op, Handle source, Handle target, Engine host) {
        if (source.engine() == target.engine()) {
            source.engine().runInto(Elementwise.copy(op, source.spec()), new Handle[] {source}, target);
            return;
        }
        target.pin(op);
        try {
            OutputRules.check(op, List.of(source.spec()), new Handle[0], new Handle[] {target}, false);
            boolean touchesHost = source.engine() == host || target.engine() == host;
            if (touchesHost && target.layout().isDense()) {
                cross(op, source, target, host);
                return;
            }
            try (Handle staged = (touchesHost ? target.engine() : host).allocate(source.spec())) {
                cross(op, source, staged, host);
                copy(op, staged, target, host);
            }
        } finally {
            target.unpin();
        }
    }

    private static void cross(String op, Handle source, Handle denseTarget, Engine host) {
        try (Handle dense = source.dense(op)) {
            if (dense.engine() == host) {
                denseTarget
                        .engine()
                        .backend()
                        .upload(memory(dense), denseTarget.storage().buffer(), denseTarget.byteOffset());
            } else {
                dense.engine().backend().download(dense.storage().buffer(), dense.byteOffset(), memory(denseTarget));
            }
        }
    }

    /** The memory of a dense host handle, which the caller keeps open while using it. */
    public static MemorySegment memory(Handle handle) {
        return ((HostBuffer) handle.storage().buffer())
                .segment()
                .asSlice(handle.byteOffset(), handle.spec().bytes());
    }
}
