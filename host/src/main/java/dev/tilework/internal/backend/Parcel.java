package dev.tilework.internal.backend;

import java.lang.foreign.MemorySegment;

/** Host memory, and the byte of a device's buffer where it goes. */
public record Parcel(MemorySegment bytes, long offset) {
    public long end() {
        return offset + bytes.byteSize();
    }
}
