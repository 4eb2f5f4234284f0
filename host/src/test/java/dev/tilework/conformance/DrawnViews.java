package dev.tilework.conformance;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.tilework.DType;
import dev.tilework.Ops;
import dev.tilework.Resize;
import dev.tilework.Tensor;
import dev.tilework.Yuv;
import java.util.Arrays;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Draws converted views. Their expected values come from the same steps made one by one, with scales in plain Java. */
final class DrawnViews {
    private static final List<DType> REAL = Stream.of(DType.values())
            .filter(dtype -> dtype.bits() >= 8 && !dtype.name().startsWith("COMPLEX"))
            .toList();
    private static final List<DType> COMMON =
            List.of(DType.UINT8, DType.INT32, DType.INT64, DType.FLOAT16, DType.BFLOAT16, DType.FLOAT32, DType.FLOAT64);

    /** A converted view, and a contiguous tensor of the values that it must have. */
    record Drawn(Tensor view, Tensor stepwise) {
        Drawn both(UnaryOperator<Tensor> change) {
            return new Drawn(change.apply(view), change.apply(stepwise).contiguous());
        }
    }

    private final Cases cases;

    DrawnViews(Cases cases) {
        this.cases = cases;
    }

    DType dtype() {
        List<DType> choices = cases.oneIn(4) ? REAL : COMMON;
        return choices.get(cases.random.nextInt(choices.size()));
    }

    /** Now and then it is a plain view, so that ops get both kinds at once. */
    Drawn draw(DType dtype, long... shape) {
        boolean plain = cases.oneIn(6);
        int flipped = shape.length == 0 || cases.oneIn(2) ? -1 : cases.random.nextInt(shape.length);
        long[] larger = shape.clone();
        if (flipped >= 0) {
            larger[flipped] += 2;
        }
        boolean resized = !plain && shape.length >= 2 && Oracle.count(larger) > 0 && cases.oneIn(5);
        Drawn drawn;
        if (!plain && !resized && cases.oneIn(3)) {
            drawn = new DrawnLookups(cases).draw(dtype(), larger);
        } else {
            Tensor source = resized
                    ? resized(larger)
                    : cases.sample(plain ? dtype : dtype(), larger, cases.oneIn(2))
                            .view();
            drawn = new Drawn(source, source.copy());
        }
        for (int casts = plain ? 0 : cases.pick(1, 1, 1, 2, 2, 6); casts > 0; casts--) {
            drawn = maybeCleaned(maybeScaled(drawn));
            DType next = casts == 1 ? dtype : dtype();
            drawn = new Drawn(drawn.view.as(next), Ops.cast(drawn.stepwise, next));
        }
        drawn = plain ? drawn : maybeCleaned(maybeScaled(drawn));
        return flipped < 0 ? drawn : drawn.both(tensor -> tensor.flip(flipped).slice(flipped, 1, -1));
    }

    /** Along any two axes, from bytes, floats or YUV. */
    private Tensor resized(long[] shape) {
        int y = cases.random.nextInt(shape.length);
        int x = (y + 1 + cases.random.nextInt(shape.length - 1)) % shape.length;
        long[] from = shape.clone();
        from[y] = 1 + cases.random.nextLong(2 * shape[y] + 5);
        from[x] = 1 + cases.random.nextLong(2 * shape[x] + 5);
        Resize size = Resize.to(shape[y], shape[x]);
        Resize.Filter filter = Resize.Filter.values()[cases.random.nextInt(Resize.Filter.values().length)];
        if (shape.length == 2 && cases.oneIn(2)) {
            long[] chroma = {(from[0] + 1) / 2, (from[1] + 1) / 2};
            return Yuv.BT601
                    .toRgb(
                            cases.sample(DType.UINT8, from, true).view(),
                            cases.sample(DType.UINT8, chroma, true).view(),
                            cases.sample(DType.UINT8, chroma, true).view())
                    .select(2, cases.random.nextInt(3))
                    .resized(size.onAxes(y, x), filter);
        }
        return cases.sample(cases.oneIn(3) ? DType.FLOAT32 : DType.UINT8, from, cases.oneIn(2))
                .view()
                .resized(size.onAxes(y, x), filter);
    }

    private Drawn maybeCleaned(Drawn drawn) {
        DType dtype = drawn.view.dtype();
        if (dtype == DType.BOOL || !cases.oneIn(3)) {
            return drawn;
        }
        int min = cases.random.nextInt(-40, 3);
        int max = cases.random.nextInt(3, 100);
        if (!dtype.name().contains("FLOAT")) {
            return drawn.both(tensor -> tensor.clamped(min, max));
        }
        double[] values = drawn.stepwise.toDoubleArray();
        int kind = cases.random.nextInt(4);
        Tensor view =
                switch (kind) {
                    case 0 -> drawn.view.nanAs(2);
                    case 1 -> drawn.view.clamped(min, max);
                    case 2 -> drawn.view.rounded();
                    default -> dtype.bits() < 16 ? drawn.view : drawn.view.ndtri();
                };
        if (kind == 3) {
            return new Drawn(view, dtype.bits() < 16 ? drawn.stepwise : Ops.ndtri(drawn.stepwise));
        }
        for (int i = 0; i < values.length; i++) {
            double x = values[i];
            values[i] = kind == 0 ? (Double.isNaN(x) ? 2 : x) : kind == 1 ? Math.clamp(x, min, max) : Math.rint(x);
        }
        return new Drawn(
                view, Ops.cast(Tensor.of(values).reshape(view.shape()), dtype).to(view.device()));
    }

    private Drawn maybeScaled(Drawn drawn) {
        Tensor view = drawn.view;
        if (!view.dtype().name().contains("FLOAT") || cases.oneIn(2)) {
            return drawn;
        }
        int axis = view.rank() == 0 || cases.oneIn(3) ? -1 : cases.random.nextInt(view.rank());
        int entries = axis < 0 ? 1 : (int) view.shape()[axis];
        double[] first = cases.random.doubles(entries, -3, 3).toArray();
        double[] second = cases.random.doubles(entries, 0.1, 90).toArray();
        boolean normalizes = axis >= 0 && cases.oneIn(2);
        long inner = axis < 0 ? 1 : Oracle.count(Arrays.copyOfRange(view.shape(), axis + 1, view.rank()));
        boolean wide = view.dtype() == DType.FLOAT64;
        double[] values = drawn.stepwise.toDoubleArray();
        for (int i = 0; i < values.length; i++) {
            double a = first[(int) (i / inner % entries)];
            double b = second[(int) (i / inner % entries)];
            if (wide) {
                values[i] = normalizes ? (values[i] - a) * (1 / b) : Math.fma(values[i], a, b);
            } else {
                float x = (float) values[i];
                values[i] = normalizes ? (x - (float) a) * (float) (1 / b) : Math.fma(x, (float) a, (float) b);
            }
        }
        return new Drawn(
                axis < 0
                        ? view.scaled(first[0], second[0])
                        : normalizes ? view.normalized(axis, first, second) : view.scaled(axis, first, second),
                Ops.cast(Tensor.of(values).reshape(view.shape()), view.dtype()).to(view.device()));
    }

    /** Equal bits, apart from which NaN a NaN is. */
    static void assertSameValues(Tensor expected, Tensor actual) {
        assertEquals(expected.dtype(), actual.dtype());
        assertArrayEquals(expected.shape(), actual.shape());
        if (expected.dtype().name().contains("FLOAT")) {
            assertArrayEquals(expected.toDoubleArray(), actual.toDoubleArray());
        } else {
            assertArrayEquals(expected.toByteArray(), actual.toByteArray());
        }
    }
}
