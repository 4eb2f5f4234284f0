package dev.tilework.internal.runtime;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import dev.tilework.internal.backend.Parcel;
import dev.tilework.internal.cpu.CpuBackend;
import dev.tilework.internal.cpu.CpuPolicy;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class SharedPackerTest {
    private static final int BYTES = 3 << 20;

    @Test
    void aWindowGetsItsPartOfEachParcelAndKeepsItsGaps() {
        CpuBackend cpu = new CpuBackend();
        cpu.setPolicy(CpuPolicy.forThreads(3));
        Random random = new Random(1);
        byte[] values = new byte[BYTES];
        random.nextBytes(values);
        for (int round = 0; round < 24; round++) {
            // No helper may touch a confined arena's memory, on either side.
            try (Arena arena = round % 3 == 0 ? Arena.ofShared() : Arena.ofConfined()) {
                MemorySegment source = round % 3 == 1
                        ? arena.allocateFrom(ValueLayout.JAVA_BYTE, values)
                        : MemorySegment.ofArray(values);
                byte[] whole = new byte[BYTES];
                List<Parcel> parcels = new ArrayList<>();
                for (int at = 0; at < BYTES; at += random.nextInt(3) * 100) {
                    int length = Math.min(random.nextInt(4) * random.nextInt(1 << 18), BYTES - at);
                    parcels.add(new Parcel(source.asSlice(at, length), at));
                    System.arraycopy(values, at, whole, at, length);
                    at += length;
                }
                int start = random.nextInt(BYTES / 2);
                int length = random.nextInt(BYTES - start);
                MemorySegment window =
                        round % 3 == 1 ? MemorySegment.ofArray(new byte[length]) : arena.allocate(length);
                new SharedPacker(cpu).pack(parcels, start, window);
                assertArrayEquals(
                        Arrays.copyOfRange(whole, start, start + length), window.toArray(ValueLayout.JAVA_BYTE));
            }
        }
    }
}
