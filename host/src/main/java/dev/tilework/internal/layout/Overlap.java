package dev.tilework.internal.layout;

import static java.lang.Math.ceilDiv;

import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;

/** Decides whether strided views share memory. If it cannot tell, it answers that they do. */
public final class Overlap {
    /** Bounds the search. Slices of one tensor need a few steps for each axis; only unrelated strides come near this. */
    private static final int MAX_STEPS = 100_000;

    private final long[] strides;
    private final long[] maxCounts;
    private final long[] reach;
    private final long[] divisors;
    private int steps;

    private Overlap(SortedMap<Long, Long> terms) {
        int size = terms.size();
        strides = new long[size];
        maxCounts = new long[size];
        reach = new long[size + 1];
        divisors = new long[size + 1];
        int i = 0;
        for (Map.Entry<Long, Long> term : terms.entrySet()) {
            strides[i] = term.getKey();
            maxCounts[i] = term.getValue();
            reach[i + 1] = reach[i] + strides[i] * maxCounts[i];
            divisors[i + 1] = gcd(divisors[i], strides[i]);
            i++;
        }
    }

    /** Whether two positions of a view may be the same element. */
    public static boolean within(Layout layout) {
        if (layout.isDense()) {
            return false;
        }
        TreeMap<Long, Long> extents = new TreeMap<>();
        for (int i = 0; i < layout.rank(); i++) {
            if (layout.shape()[i] > 1 && extents.put(Math.abs(layout.strides()[i]), layout.shape()[i]) != null) {
                return true;
            }
        }
        long span = 1;
        for (Map.Entry<Long, Long> dim : extents.entrySet()) {
            if (dim.getKey() < span) {
                return true;
            }
            span += dim.getKey() * (dim.getValue() - 1);
        }
        return false;
    }

    /** Whether two views may share a bit, when the second one's storage starts {@code distance} bytes later. */
    public static boolean between(Layout first, int firstBits, Layout second, int secondBits, long distance) {
        if (first.count() == 0 || second.count() == 0) {
            return false;
        }
        TreeMap<Long, Long> terms = new TreeMap<>();
        addTerms(terms, first, firstBits);
        long secondReach = addTerms(terms, second, secondBits);
        // They meet if a walk up from the first's lowest bit and one down from the second's highest close the gap.
        long gap = distance * 8 + second.lowest() * secondBits + secondReach - first.lowest() * firstBits;
        return new Overlap(terms).reaches(terms.size(), gap);
    }

    private static long addTerms(Map<Long, Long> terms, Layout layout, int bits) {
        terms.merge(1L, bits - 1L, Long::sum);
        long reach = bits - 1L;
        for (int i = 0; i < layout.rank(); i++) {
            long stride = Math.abs(layout.strides()[i]) * bits;
            if (stride != 0 && layout.shape()[i] > 1) {
                terms.merge(stride, layout.shape()[i] - 1, Long::sum);
                reach += stride * (layout.shape()[i] - 1);
            }
        }
        return reach;
    }

    /** Whether multiples of the {@code terms} smallest strides can add up to the gap. */
    private boolean reaches(int terms, long gap) {
        if (gap < 0 || gap > reach[terms]) {
            return false;
        }
        if (gap == 0 || ++steps > MAX_STEPS) {
            return true;
        }
        if (gap % divisors[terms] != 0) {
            return false;
        }
        int last = terms - 1;
        long fewest = Math.max(ceilDiv(gap - reach[last], strides[last]), 0);
        for (long count = Math.min(gap / strides[last], maxCounts[last]); count >= fewest; count--) {
            if (reaches(last, gap - count * strides[last])) {
                return true;
            }
        }
        return false;
    }

    private static long gcd(long a, long b) {
        return b == 0 ? a : gcd(b, a % b);
    }
}
