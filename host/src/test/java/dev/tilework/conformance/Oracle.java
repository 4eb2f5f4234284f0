package dev.tilework.conformance;

import dev.tilework.Padding;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;

/** A row-major array of bytes and the plainest index loops over it. It shares no code with the product. */
public record Oracle(long[] shape, int size, byte[] bytes) {
    public static int count(long[] shape) {
        return (int) Arrays.stream(shape).reduce(1, (a, b) -> a * b);
    }

    /** Builds an array element by element; the function gives each index's bytes. */
    public static Oracle generate(long[] shape, int size, Function<long[], byte[]> element) {
        byte[] bytes = new byte[count(shape) * size];
        for (int flat = 0; flat * size < bytes.length; flat++) {
            long[] index = new long[shape.length];
            long rest = flat;
            for (int axis = shape.length - 1; axis >= 0; axis--) {
                index[axis] = rest % shape[axis];
                rest /= shape[axis];
            }
            System.arraycopy(element.apply(index), 0, bytes, flat * size, size);
        }
        return new Oracle(shape, size, bytes);
    }

    public byte[] at(long... index) {
        long flat = 0;
        for (int axis = 0; axis < shape.length; axis++) {
            flat = flat * shape[axis] + index[axis];
        }
        return Arrays.copyOfRange(bytes, (int) flat * size, (int) (flat + 1) * size);
    }

    public static Oracle concat(List<Oracle> parts, int axis) {
        long[] shape = parts.getFirst().shape.clone();
        List<int[]> owners = new ArrayList<>();
        for (int part = 0; part < parts.size(); part++) {
            for (int i = 0; i < parts.get(part).shape[axis]; i++) {
                owners.add(new int[] {part, i});
            }
        }
        shape[axis] = owners.size();
        return generate(shape, parts.getFirst().size, index -> {
            int[] owner = owners.get((int) index[axis]);
            index[axis] = owner[1];
            return parts.get(owner[0]).at(index);
        });
    }

    public static Oracle stack(List<Oracle> parts, int axis) {
        List<Long> dims =
                new ArrayList<>(Arrays.stream(parts.getFirst().shape).boxed().toList());
        dims.add(axis, 1L);
        long[] shape = dims.stream().mapToLong(Long::longValue).toArray();
        return concat(
                parts.stream()
                        .map(part -> new Oracle(shape, part.size, part.bytes))
                        .toList(),
                axis);
    }

    /** The amounts are last axis first, and cover every axis. */
    public Oracle pad(long[] amounts, Padding.Mode mode, byte[] fill) {
        int rank = shape.length;
        long[] padded = shape.clone();
        for (int axis = 0; axis < rank; axis++) {
            padded[axis] += amounts[2 * (rank - 1 - axis)] + amounts[2 * (rank - 1 - axis) + 1];
        }
        return generate(padded, size, index -> {
            for (int axis = 0; axis < rank; axis++) {
                long before = amounts[2 * (rank - 1 - axis)];
                long first = Math.max(-before, 0);
                long last = shape[axis] - 1 - Math.max(-amounts[2 * (rank - 1 - axis) + 1], 0);
                long i = index[axis] - before;
                while (i < first || i > last) {
                    if (mode == Padding.Mode.CONSTANT) {
                        return fill;
                    } else if (mode == Padding.Mode.EDGE || first == last) {
                        i = i < first ? first : last;
                    } else if (mode == Padding.Mode.WRAP) {
                        i += i < first ? last - first + 1 : first - last - 1;
                    } else if (mode == Padding.Mode.SYMMETRIC) {
                        i = (i < first ? 2 * first - 1 : 2 * last + 1) - i;
                    } else {
                        i = 2 * (i < first ? first : last) - i;
                    }
                }
                index[axis] = i;
            }
            return at(index);
        });
    }

    /** As FRACTAL_NZ stores it. */
    public Oracle fractalNz(int c0) {
        int rank = shape.length;
        long[] stored = Arrays.copyOf(shape, rank + 2);
        stored[rank - 2] = (shape[rank - 1] + c0 - 1) / c0;
        stored[rank - 1] = (shape[rank - 2] + 15) / 16;
        stored[rank] = 16;
        stored[rank + 1] = c0;
        return generate(stored, size, at -> {
            long[] index = Arrays.copyOf(at, rank);
            index[rank - 2] = at[rank - 1] * 16 + at[rank];
            index[rank - 1] = at[rank - 2] * c0 + at[rank + 1];
            return index[rank - 2] < shape[rank - 2] && index[rank - 1] < shape[rank - 1] ? at(index) : new byte[size];
        });
    }
}
