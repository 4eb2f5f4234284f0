package dev.tilework.internal.cpu.reduce;

import dev.tilework.internal.move.IndexedDim;
import dev.tilework.internal.move.Offsets;
import dev.tilework.internal.move.Reduce;
import java.util.Arrays;

/** The means of a block of lines, summed in the order that {@link Reduce} gives. */
final class Means {
    private Means() {}

    static void across(LineAccess lines, Offsets at, IndexedDim dim, int count) {
        double positions = (double) Math.max(sum(lines, at, dim, count, 0, lines.reduce.parts(), 0), 1);
        double[] sums = lines.buffers.sums[0];
        for (int i = 0, end = lines.wide ? count : 0; i < end; i++) {
            lines.buffers.doubles[i] = sums[i] / positions;
        }
        for (int i = 0, end = lines.wide ? 0 : count; i < end; i++) {
            lines.buffers.floats[i] = (float) (sums[i] / positions);
        }
        lines.write(lines.reals(), at, 0, dim, count);
    }

    /**
     * Sums some parts of the lines into {@code buffers.sums[level]}, and returns how many positions the mask included.
     */
    private static long sum(LineAccess lines, Offsets at, IndexedDim dim, int count, int first, int parts, int level) {
        double[] sums = lines.buffers.sums[level];
        if (parts > 1) {
            long left = sum(lines, at, dim, count, first, parts / 2, level);
            long right = sum(lines, at, dim, count, first + parts / 2, parts / 2, level + 1);
            add(sums, lines.buffers.sums[level + 1], right == 0 ? 0 : count);
            return left + right;
        }
        Arrays.fill(sums, 0, count, 0);
        long length = lines.reduce.partLength();
        long end = Math.min((first + 1) * length, lines.reduce.axis().extent());
        long positions = 0;
        for (long from = first * length; from < end; from += Reduce.MEAN_BLOCK) {
            int listed = lines.listCounted(at, from, (int) Math.min(end - from, Reduce.MEAN_BLOCK));
            addListed(lines, sums, at, from, listed, dim, count);
            positions += listed;
        }
        return positions;
    }

    /** Adds the tiles at the positions that {@link LineAccess#listCounted} has listed. */
    private static void addListed(
            LineAccess lines, double[] sums, Offsets at, long from, int listed, IndexedDim dim, int count) {
        int[] list = lines.buffers.ints;
        if (lines.wide) {
            for (int i = 0; i < listed; i++) {
                lines.read(at, from + list[i], dim, count, lines.reals());
                add(sums, lines.buffers.doubles, count);
            }
            return;
        }
        float[] values = lines.floats(dim);
        for (int i = 0, ready = 0; i < listed; ) {
            ready = i < ready ? ready : lines.findFloats(at, from, dim, count, i, listed);
            if (ready - i >= LineAccess.TOGETHER) {
                addFour(sums, values, list[i], list[i + 1], list[i + 2], list[i + 3], count);
                i += LineAccess.TOGETHER;
            } else {
                addOne(sums, values, list[i++], count);
            }
        }
    }

    private static void addFour(double[] sums, float[] values, int a, int b, int c, int d, int count) {
        for (int i = 0; i < count; i++) {
            sums[i] = sums[i] + values[a + i] + values[b + i] + values[c + i] + values[d + i];
        }
    }

    private static void addOne(double[] sums, float[] values, int start, int count) {
        for (int i = 0; i < count; i++) {
            sums[i] += values[start + i];
        }
    }

    static void add(double[] sums, double[] values, int count) {
        for (int i = 0; i < count; i++) {
            sums[i] += values[i];
        }
    }
}
