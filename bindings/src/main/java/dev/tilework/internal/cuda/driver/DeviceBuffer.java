package dev.tilework.internal.cuda.driver;

import dev.tilework.internal.backend.Buffer;

/** Memory on a GPU. */
public record DeviceBuffer(long address, long bytes) implements Buffer {
    @Override
    public boolean overlaps(Buffer other) {
        return other instanceof DeviceBuffer
                && address < other.address() + other.bytes()
                && other.address() < address + bytes;
    }
}
