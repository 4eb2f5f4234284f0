package dev.tilework.internal.cuda.driver;

import dev.tilework.internal.backend.Buffer;

/** Memory on a GPU. */
public final class DeviceBuffer implements Buffer {
    private final long address;
    private final long bytes;
    final Uses uses = new Uses();

    /** Whether other code has its address, so that it may be another buffer's memory too. {@link Streams} guards it. */
    volatile boolean exposed;

    public DeviceBuffer(long address, long bytes) {
        this.address = address;
        this.bytes = bytes;
    }

    @Override
    public long address() {
        return address;
    }

    @Override
    public long bytes() {
        return bytes;
    }

    @Override
    public boolean overlaps(Buffer other) {
        return other instanceof DeviceBuffer
                && address < other.address() + other.bytes()
                && other.address() < address + bytes;
    }
}
