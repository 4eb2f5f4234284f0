package dev.tilework.internal.cuda.driver;

import static java.lang.Math.ceilDiv;

import dev.tilework.internal.backend.Buffer;
import dev.tilework.internal.backend.Fence;
import dev.tilework.internal.backend.HostBuffer;
import dev.tilework.internal.backend.Memory;
import dev.tilework.internal.jvm.Arenas;
import dev.tilework.internal.jvm.Machine;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Optional;
import jcuda.driver.CUresult;
import jcuda.driver.JCudaDriver;

/**
 * Host memory that a GPU reaches directly. It is an arena's, and only registered with the driver, so a stale segment throws and
 * never reads freed memory.
 */
final class PinnedMemory implements Memory {
    /** The driver locks whole pages, and refuses a page that it has locked already. */
    private static final int PAGE = 4096;

    private final Context context;
    private final Streams streams;

    /** One block's transfers. */
    record Pending(Streams streams, Uses uses) implements Fence {
        @Override
        public boolean isPassed() {
            return streams.hasFinished(uses);
        }

        @Override
        public void await() {
            streams.await(uses);
        }
    }

    PinnedMemory(Context context, Streams streams) {
        this.context = context;
        this.streams = streams;
    }

    @Override
    public String name() {
        return "the pinned memory of " + context.name();
    }

    @Override
    public long capacity() {
        return Machine.room();
    }

    @Override
    public long defaultCacheBytes() {
        return Machine.cacheBytes() / 2;
    }

    @Override
    public Optional<Buffer> allocate(long bytes) {
        Arena arena = Arena.ofShared();
        boolean locked = false;
        try {
            MemorySegment pages = arena.allocate(ceilDiv(bytes, PAGE) * PAGE, PAGE);
            locked = context.succeeds(
                    "cuMemHostRegister",
                    CUresult.CUDA_ERROR_OUT_OF_MEMORY,
                    () -> JCudaDriver.cuMemHostRegister(Pointers.registered(pages.address()), pages.byteSize(), 0));
            return locked
                    ? Optional.of(new HostBuffer(
                            pages.asSlice(0, bytes),
                            arena,
                            false,
                            pages.address(),
                            true,
                            new Pending(streams, new Uses())))
                    : Optional.empty();
        } catch (OutOfMemoryError noRoom) {
            return Optional.empty();
        } finally {
            if (!locked) {
                arena.close();
            }
        }
    }

    /** On a lost device the memory stays, since the driver may still have it. */
    @Override
    public void free(Buffer buffer) {
        HostBuffer host = (HostBuffer) buffer;
        context.release(() -> {
            host.fence().await();
            context.call(
                    "cuMemHostUnregister", () -> JCudaDriver.cuMemHostUnregister(Pointers.registered(host.address())));
            Arenas.close(host.arena());
        });
    }
}
