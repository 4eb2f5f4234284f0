package dev.tilework.internal.cpu;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_SHORT_UNALIGNED;

import dev.tilework.internal.backend.HostBuffer;
import dev.tilework.internal.backend.Operands;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;

/**
 * The scalar loops that copy rows between native segments. A row that is no power of two wide moves as two overlapping
 * parts. Heap segments never come here: a call site that has seen both kinds is slow for both.
 */
class RowLoops {
    private static final int[] SAMPLE_WIDTHS = {16, 24, 32, 52, 64, 100, 200};
    static final int SAMPLES = SAMPLE_WIDTHS.length + Weave.MAX_SOURCES + 1 + (HostBuffer.NATIVE_ACCESS ? 2 : 0);

    /** The width of a weave's vector, or 0 if these loops have none. */
    int vectorBytes() {
        return 0;
    }

    /** Runs some steps of a weave whose sources start at the given offsets. */
    void weave(Weave weave, MemorySegment[] sources, long[] from, MemorySegment target, long to, int steps) {
        for (int i = 0; i < sources.length; i++) {
            int rows = steps * weave.rowsPerStep();
            copy(
                    sources[i],
                    from[i],
                    weave.stride(i),
                    target,
                    to + weave.column(i),
                    weave.width(),
                    weave.width(i),
                    rows);
        }
    }

    final void copy(
            MemorySegment source,
            long from,
            long fromStep,
            MemorySegment target,
            long to,
            long toStep,
            int width,
            int rows) {
        if (width >= 16) {
            wide(source, from, fromStep, target, to, toStep, width, rows);
            return;
        }
        int unit = Integer.highestOneBit(width);
        units(source, from, fromStep, target, to, toStep, unit, rows);
        if (width > unit) {
            int last = width - unit > unit / 2 ? unit : Integer.highestOneBit(2 * (width - unit) - 1);
            units(source, from + width - last, fromStep, target, to + width - last, toStep, last, rows);
        }
    }

    private static void units(
            MemorySegment source,
            long from,
            long fromStep,
            MemorySegment target,
            long to,
            long toStep,
            int unit,
            int rows) {
        switch (unit) {
            case 1 -> bytes(source, from, fromStep, target, to, toStep, rows);
            case 2 -> shorts(source, from, fromStep, target, to, toStep, rows);
            case 4 -> ints(source, from, fromStep, target, to, toStep, rows);
            default -> longs(source, from, fromStep, target, to, toStep, rows);
        }
    }

    /** Runs {@link RowMoves} for some rows, given the addresses for the first. */
    void move(long[] sources, int[] strides, int[] columns, int moveBytes, int rows, long to, long rowBytes) {
        for (int row = 0; row < rows; row++, to += rowBytes) {
            for (int move = 0; move < sources.length; move++) {
                MemorySegment.copy(
                        Addresses.ALL,
                        sources[move] + (long) row * strides[move],
                        Addresses.ALL,
                        to + columns[move],
                        moveBytes);
            }
        }
    }

    /** All of memory as a constant, whose checks the JIT folds away. Only {@link RowMoves} may lead here. */
    static final class Addresses {
        @SuppressWarnings("restricted")
        static final MemorySegment ALL = MemorySegment.NULL.reinterpret(Long.MAX_VALUE);

        private Addresses() {}
    }

    /** Copies four runs of at least {@link Rows#BULK_BYTES} that are a gap apart. Vector loops interleave them. */
    void fourRuns(MemorySegment source, long from, long fromGap, MemorySegment target, long to, long toGap, int bytes) {
        bulk(source, from, fromGap, target, to, toGap, bytes, 4);
    }

    /** Rows of 16 bytes or more. */
    void wide(
            MemorySegment source,
            long from,
            long fromStep,
            MemorySegment target,
            long to,
            long toStep,
            int width,
            int rows) {
        if (width > 64) {
            bulk(source, from, fromStep, target, to, toStep, width, rows);
            return;
        }
        for (int done = 0; done < width; done += 8) {
            int at = Math.min(done, width - 8);
            longs(source, from + at, fromStep, target, to + at, toStep, rows);
        }
    }

    /** One library copy a row, which takes heap segments too. */
    static void bulk(
            MemorySegment source,
            long from,
            long fromStep,
            MemorySegment target,
            long to,
            long toStep,
            long width,
            int rows) {
        for (int row = 0; row < rows; row++) {
            MemorySegment.copy(source, from + row * fromStep, target, to + row * toStep, width);
        }
    }

    private static void bytes(
            MemorySegment source, long from, long fromStep, MemorySegment target, long to, long toStep, int rows) {
        for (int row = 0; row < rows; row++, from += fromStep, to += toStep) {
            target.set(JAVA_BYTE, to, source.get(JAVA_BYTE, from));
        }
    }

    private static void shorts(
            MemorySegment source, long from, long fromStep, MemorySegment target, long to, long toStep, int rows) {
        for (int row = 0; row < rows; row++, from += fromStep, to += toStep) {
            target.set(JAVA_SHORT_UNALIGNED, to, source.get(JAVA_SHORT_UNALIGNED, from));
        }
    }

    private static void ints(
            MemorySegment source, long from, long fromStep, MemorySegment target, long to, long toStep, int rows) {
        for (int row = 0; row < rows; row++, from += fromStep, to += toStep) {
            target.set(JAVA_INT_UNALIGNED, to, source.get(JAVA_INT_UNALIGNED, from));
        }
    }

    private static void longs(
            MemorySegment source, long from, long fromStep, MemorySegment target, long to, long toStep, int rows) {
        for (int row = 0; row < rows; row++, from += fromStep, to += toStep) {
            target.set(JAVA_LONG_UNALIGNED, to, source.get(JAVA_LONG_UNALIGNED, from));
        }
    }

    final void sample(int sample, MemorySegment source, MemorySegment target) {
        if (sample < SAMPLE_WIDTHS.length) {
            int width = SAMPLE_WIDTHS[sample];
            copy(source, 0, width, target, 0, width + 8, width, 32);
            return;
        }
        int kind = sample - SAMPLE_WIDTHS.length - Weave.MAX_SOURCES;
        if (kind > 0) {
            long width = kind == 1 ? 24 : 72;
            List<Column> columns = LongStream.range(0, 5)
                    .<Column>mapToObj(i -> new Column.Source(i * width, width, source, 0, width))
                    .toList();
            RowMoves.of(new Task(new Operands(0)), columns, target, VectorRowLoops.BYTES)
                    .orElseThrow()
                    .write(this, 0, 0, 20);
            return;
        }
        if (kind == 0) {
            fourRuns(source, 0, 2000, target, 0, 2001, 1999);
            return;
        }
        int count = sample - SAMPLE_WIDTHS.length + 1;
        int[] ones = new int[count];
        Arrays.fill(ones, 1);
        MemorySegment[] sources = new MemorySegment[count];
        Arrays.fill(sources, source);
        weave(new Weave(ones, ones, VectorRowLoops.BYTES), sources, new long[count], target, 0, 32);
    }
}
