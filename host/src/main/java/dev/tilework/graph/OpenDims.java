package dev.tilework.graph;

import static java.lang.Math.floorMod;

import dev.tilework.internal.layout.Shapes;
import dev.tilework.internal.layout.Spec;
import dev.tilework.internal.op.CollateOptions;
import dev.tilework.internal.op.Transform;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;

/**
 * What an op makes of dims that are not known yet. The op's own checks run on trial lengths that break none of them, so that only
 * true errors show, and each rule here then says which dims of the result stay open.
 */
class OpenDims {
    static final long OPEN = -1;

    /** For ops that keep the shape. */
    static final OpenDims SAME = new OpenDims();

    /** Even, as 4-bit types need. */
    private static final long TRIAL = 2;

    record Outcome(String name, List<Spec> results) {}

    /** Whether the inputs may differ on an axis. */
    boolean isFree(int axis, int rank) {
        return false;
    }

    /** Here and below, {@code known} is the shape that the inputs share. */
    long trial(long[] known, int axis) {
        return TRIAL;
    }

    boolean staysOpen(long[] known, int result, int axis) {
        return known[axis] == OPEN;
    }

    static boolean areIn(Spec... specs) {
        for (Spec spec : specs) {
            if (isOpen(spec.shape(), 0, spec.rank())) {
                return true;
            }
        }
        return false;
    }

    private static boolean isOpen(long[] shape, int from, int to) {
        for (int axis = from; axis < to; axis++) {
            if (shape[axis] == OPEN) {
                return true;
            }
        }
        return false;
    }

    /** Whether a tensor is one that a node stands for. */
    static boolean admits(Spec node, Spec given) {
        boolean fits = node.type().equals(given.type()) && node.c0() == given.c0() && node.rank() == given.rank();
        for (int axis = 0; fits && axis < node.rank(); axis++) {
            fits = node.shape()[axis] == OPEN || node.shape()[axis] == given.shape()[axis];
        }
        return fits;
    }

    static Spec input(Spec spec) {
        Spec _ = SAME.tried(
                new Spec[] {spec},
                spec.shape(),
                trials -> Spec.checked("input", spec.type(), trials[0].shape(), spec.c0()));
        return spec;
    }

    final Outcome apply(Spec[] inputs, Function<Spec[], Transform> rule) {
        long[] known = shared(inputs);
        Transform op = tried(inputs, known, rule);
        List<Spec> results = new ArrayList<>();
        for (Spec tried : op.results()) {
            long[] shape = new long[tried.rank()];
            Arrays.setAll(shape, axis -> staysOpen(known, results.size(), axis) ? OPEN : tried.shape()[axis]);
            results.add(tried.withShape(shape));
        }
        return new Outcome(op.name(), results);
    }

    /** A free axis is open if it is in any input, and another if it is in all. */
    private long[] shared(Spec[] inputs) {
        long[] known = inputs[0].shape().clone();
        for (Spec input : inputs) {
            for (int axis = 0; axis < known.length && input.rank() == known.length; axis++) {
                if (isFree(axis, known.length) ? input.shape()[axis] == OPEN : known[axis] == OPEN) {
                    known[axis] = input.shape()[axis];
                }
            }
        }
        return known;
    }

    private <T> T tried(Spec[] inputs, long[] known, Function<Spec[], T> check) {
        Spec[] trials = new Spec[inputs.length];
        for (int i = 0; i < trials.length; i++) {
            long[] shape = inputs[i].shape().clone();
            for (int axis = 0; axis < shape.length; axis++) {
                if (shape[axis] == OPEN) {
                    shape[axis] = shape.length != known.length
                            ? TRIAL
                            : known[axis] == OPEN ? trial(known, axis) : known[axis];
                }
            }
            trials[i] = inputs[i].withShape(shape);
        }
        try {
            return check.apply(trials);
        } catch (IllegalArgumentException e) {
            String message = e.getMessage();
            for (int i = 0; i < trials.length; i++) {
                message = message.replace(
                        "shape " + Shapes.text(trials[i].shape()), "shape " + Shapes.text(inputs[i].shape()));
            }
            throw new IllegalArgumentException(message, e);
        }
    }

    static OpenDims concat(int joined) {
        return new OpenDims() {
            @Override
            boolean isFree(int axis, int rank) {
                return axis == floorMod(joined, rank);
            }
        };
    }

    static OpenDims stack(int added) {
        return new OpenDims() {
            @Override
            boolean staysOpen(long[] known, int result, int axis) {
                return Shapes.inserted(known, floorMod(added, known.length + 1), 1)[axis] == OPEN;
            }
        };
    }

    static OpenDims pad(long[] pairs) {
        return new OpenDims() {
            @Override
            long trial(long[] known, int axis) {
                int at = 2 * (known.length - 1 - axis);
                return at >= pairs.length ? TRIAL : longerThan(cropped(pairs[at]) + cropped(pairs[at + 1]));
            }
        };
    }

    private static long cropped(long amount) {
        return -Math.clamp(amount, -Shapes.MAX_ELEMENTS, 0);
    }

    private static long longerThan(long length) {
        return length / TRIAL * TRIAL + TRIAL;
    }

    /** Indices that both count from the same end give a length that does not depend on the axis's. */
    static OpenDims slice(int sliced, long from, long to) {
        return new OpenDims() {
            @Override
            long trial(long[] known, int axis) {
                return axis == floorMod(sliced, known.length)
                        ? longerThan(Math.max(cropped(-Math.abs(from)), cropped(-Math.abs(to))))
                        : TRIAL;
            }

            @Override
            boolean staysOpen(long[] known, int result, int axis) {
                return known[axis] == OPEN && (axis != floorMod(sliced, known.length) || (from < 0) != (to < 0));
            }
        };
    }

    static OpenDims permute(int[] axes) {
        return new OpenDims() {
            @Override
            boolean staysOpen(long[] known, int result, int axis) {
                return known[floorMod(axes[axis], known.length)] == OPEN;
            }
        };
    }

    static OpenDims flatten(int cut) {
        return new OpenDims() {
            @Override
            boolean staysOpen(long[] known, int result, int axis) {
                int at = cut < 0 ? cut + known.length : cut;
                return axis == 0 ? isOpen(known, 0, at) : isOpen(known, at, known.length);
            }
        };
    }

    /** The first open dim takes the least length at which the new shape's dims divide the count. */
    static OpenDims reshape(long[] shape) {
        return new OpenDims() {
            @Override
            long trial(long[] known, int axis) {
                long wanted = closedCount(shape);
                long common = BigInteger.valueOf(wanted)
                        .gcd(BigInteger.valueOf(closedCount(known)))
                        .longValue();
                return isOpen(known, 0, axis) ? 1 : wanted / Math.max(common, 1);
            }

            @Override
            boolean staysOpen(long[] known, int result, int axis) {
                return shape[axis] == OPEN;
            }
        };
    }

    private static long closedCount(long[] shape) {
        return Shapes.count(
                "reshape", Arrays.stream(shape).filter(dim -> dim >= 0).toArray());
    }

    /** The constants fix the length of their axis. */
    static OpenDims entries(int along, int count) {
        return new OpenDims() {
            @Override
            long trial(long[] known, int axis) {
                return axis == floorMod(along, known.length) ? count : TRIAL;
            }

            @Override
            boolean staysOpen(long[] known, int result, int axis) {
                return known[axis] == OPEN && axis != floorMod(along, known.length);
            }
        };
    }

    static OpenDims collate(CollateOptions options) {
        return new OpenDims() {
            @Override
            boolean isFree(int axis, int rank) {
                return options.shape() != null || axis == floorMod(options.axis(), rank);
            }

            @Override
            long trial(long[] known, int axis) {
                return isFree(axis, known.length) ? 0 : TRIAL;
            }

            @Override
            boolean staysOpen(long[] known, int result, int axis) {
                if (axis == 0) {
                    return false;
                }
                boolean oneAxis = options.shape() == null;
                int ofItem = oneAxis && result == 1 ? floorMod(options.axis(), known.length) : axis - 1;
                long wanted = oneAxis ? options.length() : options.shape()[ofItem];
                return known[ofItem] == OPEN && (!isFree(ofItem, known.length) || wanted == CollateOptions.LONGEST);
            }
        };
    }
}
