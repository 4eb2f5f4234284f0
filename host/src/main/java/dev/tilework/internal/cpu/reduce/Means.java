package dev.tilework.internal.cpu.reduce;

import dev.tilework.internal.move.IndexedDim;
import dev.tilework.internal.move.Offsets;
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
        int[] starts = lines.buffers.ints;
        int held = 0;
        for (long position = first * length; position < end; position++) {
            if (lines.counts(at, position)) {
                positions++;
                if (lines.wide) {
                    lines.read(at, position, dim, count, lines.reals());
                    add(sums, lines.buffers.doubles, count);
                } else {
                    starts[held] = lines.findFloats(at, position, dim, count, held);
                    held++;
                }
            }
            if (held == LineAccess.TOGETHER) {
                addFour(sums, lines.floats(dim), starts[0], starts[1], starts[2], starts[3], count);
                held = 0;
            }
        }
        for (int i = 0; i < held; i++) {
            addOne(sums, lines.floats(dim), starts[i], count);
        }
        return positions;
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
