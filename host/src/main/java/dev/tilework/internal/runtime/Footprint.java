package dev.tilework.internal.runtime;

import dev.tilework.internal.backend.Buffer;
import dev.tilework.internal.backend.HostBuffer;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The stretch of addresses that an operand reaches, in bits. Sorting these finds the overlaps among thousands of operands without
 * comparing each pair.
 *
 * @param output its number among the outputs, or -1 for an input
 * @param period 0, or a distance that addresses are taken modulo
 */
record Footprint(Handle handle, int output, long start, long end, long period) {
    private static final int FEW = 8;
    private static final Object UNKNOWN_ARRAY = new Object();

    /** The outputs that overlap an input or an earlier output. */
    static BitSet overlapping(Handle[] inputs, Handle[] outputs) {
        IdentityHashMap<Object, List<Footprint>> spaces = new IdentityHashMap<>();
        for (Handle input : inputs) {
            add(input, -1, spaces);
        }
        for (int i = 0; i < outputs.length; i++) {
            add(outputs[i], i, spaces);
        }
        BitSet found = new BitSet();
        // A read-only view of an array does not show which array it is.
        for (Footprint input : spaces.getOrDefault(UNKNOWN_ARRAY, List.of())) {
            IntStream.range(0, outputs.length)
                    .filter(i -> OutputRules.overlap(input.handle, outputs[i]))
                    .forEach(found::set);
        }
        spaces.remove(UNKNOWN_ARRAY);
        spaces.values().forEach(space -> search(space, found));
        return found;
    }

    /** Addresses count from the start of a Java array, or else lie in the device's one space. */
    private static void add(Handle handle, int output, IdentityHashMap<Object, List<Footprint>> spaces) {
        if (handle.sources() != null) {
            Stream.of(handle.sources()).forEach(source -> add(source, -1, spaces));
        } else if (handle.layout().count() > 0) {
            Buffer buffer = handle.storage().buffer();
            Object space = buffer instanceof HostBuffer host && !host.isNative()
                    ? host.segment().heapBase().orElse(UNKNOWN_ARRAY)
                    : handle.engine();
            long start = Byte.SIZE * buffer.address()
                    + handle.layout().lowest() * handle.view().storedType().bits();
            spaces.computeIfAbsent(space, _ -> new ArrayList<>()).add(of(handle, output, start, 0));
        }
    }

    /** A stride that is a multiple of the period adds nothing. */
    private static Footprint of(Handle handle, int output, long start, long period) {
        long end = start + handle.view().storedType().bits();
        for (int axis = 0; axis < handle.layout().rank(); axis++) {
            long stride = stride(handle, axis);
            end += period != 0 && stride % period == 0
                    ? 0
                    : stride * (handle.layout().shape()[axis] - 1);
        }
        return new Footprint(handle, output, start, end, period);
    }

    private static long stride(Handle handle, int axis) {
        return Math.abs(handle.layout().strides()[axis])
                * handle.view().storedType().bits();
    }

    /** The longest stride that still adds to the stretch, or 0. */
    private long outerStride() {
        long longest = 0;
        for (int axis = 0; axis < handle.layout().rank(); axis++) {
            long stride = handle.layout().shape()[axis] > 1 ? stride(handle, axis) : 0;
            longest = period != 0 && stride % period == 0 ? longest : Math.max(longest, stride);
        }
        return longest;
    }

    private static void search(List<Footprint> all, BitSet found) {
        all.sort(Comparator.comparingLong(Footprint::start));
        for (int first = 0, next; first < all.size(); first = next) {
            long end = all.get(first).end;
            for (next = first + 1; next < all.size() && all.get(next).start < end; next++) {
                end = Math.max(end, all.get(next).end);
            }
            searchTouching(all.subList(first, next), found);
        }
    }

    /** The columns of a matrix all touch, but come apart when addresses are taken modulo its row's length. */
    private static void searchTouching(List<Footprint> touching, BitSet found) {
        long period = touching.stream().mapToLong(Footprint::outerStride).max().orElseThrow();
        if (touching.size() > FEW && period > 0 && touching.getFirst().period % period == 0) {
            long origin = touching.getFirst().start;
            List<Footprint> folded = new ArrayList<>();
            touching.forEach(each -> folded.add(of(each.handle, each.output, (each.start - origin) % period, period)));
            if (folded.stream().allMatch(each -> each.end <= period)) {
                search(folded, found);
                return;
            }
        }
        for (Footprint written : touching) {
            for (int i = 0; written.output >= 0 && i < touching.size() && !found.get(written.output); i++) {
                Footprint other = touching.get(i);
                found.set(
                        written.output,
                        other.output < written.output && OutputRules.overlap(other.handle, written.handle));
            }
        }
    }
}
