package dev.tilework.internal.gpu;

import dev.tilework.internal.layout.Shapes;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** One operand of some {@link Cells}: the target, or what the members that read alike read of a source. */
final class Side {
    final List<Member> members = new ArrayList<>();
    final int operand;
    final boolean isSource;

    /** Of the outer loops. */
    final long[] strides;

    final long[] entryStrides;
    private final Cells cells;
    private final int phase;

    /** The run of the operand that the first cell takes, unless its loops follow the outer ones in the two arrays below. */
    private long start = Long.MAX_VALUE;

    private long end = Long.MIN_VALUE;
    private long[] counts;
    private long[] allStrides;

    private Side(Cells cells, Member first, boolean isSource, int[] phases) {
        this.cells = cells;
        this.isSource = isSource;
        operand = isSource ? first.region().operand() : first.region().target();
        phase = phases[operand];
        strides = new long[cells.depth()];
        entryStrides = new long[cells.depth()];
        for (int i = 0; i < strides.length; i++) {
            Member.Loop loop = first.loops().get(i);
            strides[i] = isSource ? loop.source() : loop.target();
            entryStrides[i] = isSource ? loop.entry() : 0;
        }
        counts = new long[strides.length];
        allStrides = strides;
    }

    /** The target, and then the sources. */
    static List<Side> of(Cells cells, int[] phases) {
        Side target = new Side(cells, cells.members().getFirst(), false, phases);
        target.start = cells.members().getFirst().targetOffset();
        target.end = target.start + cells.bytes();
        List<Side> sides = new ArrayList<>(List.of(target));
        for (Member member : cells.members()) {
            if (!member.region().isFill()) {
                Side own = new Side(cells, member, true, phases);
                int index = 1;
                while (index < sides.size() && !sides.get(index).readsLike(own)) {
                    index++;
                }
                if (index == sides.size()) {
                    sides.add(own);
                }
                sides.get(index).members.add(member);
            }
        }
        for (Side source : sides.subList(1, sides.size())) {
            source.measureCell();
        }
        return sides;
    }

    private boolean readsLike(Side other) {
        return operand == other.operand
                && Arrays.equals(strides, other.strides)
                && Arrays.equals(entryStrides, other.entryStrides);
    }

    private void measureCell() {
        for (Member member : members) {
            long low = member.sourceOffset();
            long high = low + member.fromBytes();
            for (Member.Loop loop : cells.inner(member)) {
                if (members.size() == 1) {
                    counts = Shapes.inserted(counts, counts.length, loop.extent());
                    allStrides = Shapes.inserted(allStrides, allStrides.length, loop.source());
                } else {
                    low += (loop.extent() - 1) * Math.min(loop.source(), 0);
                    high += (loop.extent() - 1) * Math.max(loop.source(), 0);
                }
            }
            start = Math.min(start, low);
            end = Math.max(end, high);
        }
    }

    /** The offset in the operand that a window's offset counts from. */
    long start() {
        return start;
    }

    /** For a tile that takes {@code sides} turns of each outer loop; null if it has none. */
    Window window(long[] sides) {
        long phaseBits = phase + start;
        for (int i = 0; i < sides.length; i++) {
            long extent = cells.outer(i).extent();
            counts[i] = sides[i];
            phaseBits |= sides[i] == extent ? 0 : (sides[i] * strides[i]) | ((extent - sides[i]) * strides[i]);
        }
        return end - start > 2 * GpuPolicy.MAX_TILE_BYTES
                ? null
                : Window.around(end - start, counts, allStrides, phaseBits, isSource);
    }
}
