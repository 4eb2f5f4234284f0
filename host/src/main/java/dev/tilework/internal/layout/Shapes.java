package dev.tilework.internal.layout;

import java.util.Arrays;

/** The rules that every shape and axis obeys. */
public final class Shapes {
    public static final int MAX_RANK = 32;

    /** Leaves room to count in bits without overflow. */
    public static final long MAX_ELEMENTS = 1L << 55;

    /**
     * Marks a dim in a graph whose length is known only at run time. An op's checks accept it, and a result's dims that depend
     * on it are open too.
     */
    public static final long OPEN = -1;

    private Shapes() {}

    /** Whether two dims are equal, or could be in some run. */
    public static boolean agree(long first, long second) {
        return first == second || first == OPEN || second == OPEN;
    }

    /** A sum of dims, or of a dim and an amount that may be negative. It is open if the first is. */
    public static long plus(long dim, long more) {
        return dim == OPEN ? OPEN : dim + more;
    }

    public static boolean isOpen(long[] shape) {
        return product(shape, 0, shape.length) == OPEN;
    }

    /** Checks a shape and counts its elements. Dims of an empty shape are bounded too, since strides multiply them. */
    public static long count(String op, long[] shape) {
        return count(op, shape, 0);
    }

    /** The same for a shape that is worked out from an op's inputs, and so may be open. */
    public static long countResult(String op, long[] shape) {
        return count(op, shape, OPEN);
    }

    private static long count(String op, long[] shape, long least) {
        if (shape.length > MAX_RANK) {
            throw new IllegalArgumentException(op + ": rank " + shape.length + " is over the limit of " + MAX_RANK);
        }
        long product = 1;
        long smallest = 1;
        for (long dim : shape) {
            if (dim < least) {
                throw new IllegalArgumentException(op + ": shape " + text(shape) + " has a negative dim");
            }
            smallest = Math.min(smallest, dim);
            long factor = Math.max(dim, 1);
            if (Math.multiplyHigh(product, factor) != 0 || Long.compareUnsigned(product * factor, MAX_ELEMENTS) > 0) {
                throw tooLarge(op, "shape " + text(shape));
            }
            product *= factor;
        }
        return smallest < 1 ? smallest : product;
    }

    public static IllegalArgumentException tooLarge(String op, String what) {
        return new IllegalArgumentException(op + ": " + what + " is too large; the limit is 2^55 elements");
    }

    public static long product(long[] shape, int from, int to) {
        long product = 1;
        for (int i = from; i < to; i++) {
            if (shape[i] == OPEN) {
                return OPEN;
            }
            product *= shape[i];
        }
        return product;
    }

    /** Resolves an axis that may count from the end, among {@code positions} choices. */
    public static int axis(String op, int axis, int positions, long[] shape) {
        if (axis < -positions || axis >= positions) {
            String range = positions == 0 ? "a scalar has no axes" : "use " + -positions + " to " + (positions - 1);
            throw new IllegalArgumentException(
                    op + ": axis " + axis + " is out of range for shape " + text(shape) + "; " + range);
        }
        return axis < 0 ? axis + positions : axis;
    }

    /** The matrix shape that flatten gives. */
    public static long[] flattened(long[] shape, int axis) {
        int rank = shape.length;
        if (axis < -rank || axis > rank) {
            throw new IllegalArgumentException("flatten: axis " + axis + " is out of range for shape " + text(shape)
                    + "; use " + -rank + " to " + rank);
        }
        int cut = axis < 0 ? axis + rank : axis;
        return new long[] {product(shape, 0, cut), product(shape, cut, rank)};
    }

    /** The shape that reshape gives, with a dim of -1 inferred. That stays open if the input is. */
    public static long[] reshaped(long[] from, long[] requested) {
        long count = product(from, 0, from.length);
        long[] shape = requested.clone();
        for (int i = 0; i < shape.length; i++) {
            if (shape[i] == -1) {
                shape[i] = 1;
                long known = count("reshape", shape);
                if (count == OPEN && known > 0) {
                    return requested.clone();
                }
                shape[i] = known == 0 ? -1 : count / known;
                break;
            }
        }
        if (!agree(count("reshape", shape), count)) {
            throw new IllegalArgumentException("reshape: shape " + text(from) + " has " + count
                    + " elements, which do not make " + text(requested));
        }
        return shape;
    }

    public static long[] with(long[] values, int index, long value) {
        long[] changed = values.clone();
        changed[index] = value;
        return changed;
    }

    public static long[] inserted(long[] values, int index, long value) {
        long[] longer = Arrays.copyOf(values, values.length + 1);
        System.arraycopy(values, index, longer, index + 1, values.length - index);
        longer[index] = value;
        return longer;
    }

    /** One value replaced by any number of others. */
    public static long[] spliced(long[] values, int index, long[] others) {
        long[] all = Arrays.copyOf(values, values.length - 1 + others.length);
        System.arraycopy(others, 0, all, index, others.length);
        System.arraycopy(values, index + 1, all, index + others.length, values.length - index - 1);
        return all;
    }

    public static long[] removed(long[] values, int index) {
        long[] shorter = Arrays.copyOf(values, values.length - 1);
        System.arraycopy(values, index + 1, shorter, index, shorter.length - index);
        return shorter;
    }

    public static String text(long[] shape) {
        return Arrays.toString(shape);
    }

    /** Converts elements to bytes, and refuses half a byte. */
    public static long bytes(String op, long elements, int bits) {
        if (bits < 8 && (elements & 1) != 0) {
            throw splitsByte(op);
        }
        return (elements * bits) >> 3;
    }

    public static IllegalArgumentException splitsByte(String op) {
        return new IllegalArgumentException(op + ": this would split a byte; 4-bit types pack two elements in each,"
                + " so every run of adjacent elements must start and end at an even position");
    }
}
