package dev.tilework.internal.runtime;

import dev.tilework.internal.backend.Bus;
import dev.tilework.internal.backend.Parcel;
import dev.tilework.internal.cpu.CpuBackend;
import java.lang.foreign.MemorySegment;
import java.util.Collections;
import java.util.List;
import java.util.function.Predicate;

/** Spreads the host's side of a transfer over the CPU's threads, since one core fills only a sixth of a PCIe 5 link. */
record SharedPacker(CpuBackend cpu) implements Bus.Packer {
    static SharedPacker of(Engine host) {
        return new SharedPacker((CpuBackend) host.backend());
    }

    @Override
    public void pack(List<Parcel> parcels, long start, MemorySegment window) {
        long bytes = window.byteSize();
        List<Parcel> inside = within(parcels, start, start + bytes);
        int shares = (int) cpu.policy().shares(bytes);
        if (shares == 1
                || !CpuBackend.isShared(window)
                || !inside.stream().map(Parcel::bytes).allMatch(CpuBackend::isShared)) {
            copy(inside, start, window);
            return;
        }
        cpu.share(shares, share -> {
            long from = bytes * share / shares;
            MemorySegment part = window.asSlice(from, bytes * (share + 1) / shares - from);
            copy(within(inside, start + from, start + from + part.byteSize()), start + from, part);
        });
    }

    private static void copy(List<Parcel> parcels, long start, MemorySegment window) {
        for (Parcel parcel : parcels) {
            long from = Math.max(parcel.offset(), start);
            long to = Math.min(parcel.end(), start + window.byteSize());
            MemorySegment.copy(parcel.bytes(), from - parcel.offset(), window, from - start, to - from);
        }
    }

    private static List<Parcel> within(List<Parcel> parcels, long start, long end) {
        return parcels.subList(
                first(parcels, parcel -> parcel.end() > start), first(parcels, parcel -> parcel.offset() >= end));
    }

    /** The index of the first parcel that passes the test. All later parcels must pass it too. */
    private static int first(List<Parcel> parcels, Predicate<Parcel> test) {
        return ~Collections.binarySearch(parcels, null, (parcel, _) -> test.test(parcel) ? 1 : -1);
    }
}
