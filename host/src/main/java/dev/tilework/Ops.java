package dev.tilework;

import dev.tilework.internal.layout.Arguments;
import dev.tilework.internal.layout.Shapes;
import dev.tilework.internal.layout.Spec;
import dev.tilework.internal.move.Reduce;
import dev.tilework.internal.move.View;
import dev.tilework.internal.number.Constant;
import dev.tilework.internal.number.NdtriMath;
import dev.tilework.internal.op.Collate;
import dev.tilework.internal.op.Elementwise;
import dev.tilework.internal.op.Flatten;
import dev.tilework.internal.op.Join;
import dev.tilework.internal.op.Matmul;
import dev.tilework.internal.op.Operation;
import dev.tilework.internal.op.Pad;
import dev.tilework.internal.op.Reduction;
import dev.tilework.internal.runtime.BatchUpload;
import dev.tilework.internal.runtime.Engine;
import dev.tilework.internal.runtime.Handle;
import dev.tilework.internal.runtime.OutputRules;
import java.util.List;
import java.util.stream.Stream;

/**
 * The ops. Each runs on the device of its tensors and never moves them, borrows its inputs, and returns a result that the
 * caller owns. Copies are bit-exact, and no dtype is promoted. An input that is a converted view is converted in the same
 * pass. On a GPU, ops are asynchronous and ordered.
 *
 * <p>The forms with a last {@code out} write there and return it. It must have the result's shape, dtype and device, may
 * be any strided view, and must not overlap itself or an input.
 */
public final class Ops {
    private static final Tensor[] NO_TENSORS = {};

    private Ops() {}

    /** Joins tensors along an axis. They must have equal dims off that axis, even if they are empty. */
    public static Tensor concat(List<Tensor> inputs, int axis) {
        return join(false, inputs, axis, null);
    }

    /** Concat into {@code out}. */
    public static Tensor concat(List<Tensor> inputs, int axis, Tensor out) {
        return join(false, inputs, axis, Arguments.given("concat", "out", out));
    }

    /** Joins tensors of one shape along a new axis, from -rank - 1 to rank. */
    public static Tensor stack(List<Tensor> inputs, int axis) {
        return join(true, inputs, axis, null);
    }

    /** Stack into {@code out}. */
    public static Tensor stack(List<Tensor> inputs, int axis, Tensor out) {
        return join(true, inputs, axis, Arguments.given("stack", "out", out));
    }

    private static Tensor join(boolean stack, List<Tensor> inputs, int axis, Tensor out) {
        Tensor[] tensors = Arguments.each(stack ? "stack" : "concat", "input", inputs, NO_TENSORS);
        Join join = new Join(stack, specs(tensors), axis);
        return run(join, tensors[0].dtype(), out, tensors);
    }

    /** Pads or crops. The constant mode fills with all bits zero. The result never shares memory with the input. */
    public static Tensor pad(Tensor input, Padding padding) {
        return run(padOf(input, padding, null), input.dtype(), null, input);
    }

    /** Pad into {@code out}. */
    public static Tensor pad(Tensor input, Padding padding, Tensor out) {
        return run(padOf(input, padding, null), input.dtype(), Arguments.given("pad", "out", out), input);
    }

    /** Pads with a value, in the constant mode. */
    public static Tensor pad(Tensor input, Padding padding, Scalar value) {
        return run(
                padOf(input, padding, Arguments.given("pad", "the value", value).constant), input.dtype(), null, input);
    }

    /** Pad with a value into {@code out}. */
    public static Tensor pad(Tensor input, Padding padding, Scalar value, Tensor out) {
        Pad pad = padOf(input, padding, Arguments.given("pad", "the value", value).constant);
        return run(pad, input.dtype(), Arguments.given("pad", "out", out), input);
    }

    private static Pad padOf(Tensor input, Padding padding, Constant value) {
        return new Pad(spec("pad", input), Arguments.given("pad", "the padding", padding).amounts, value);
    }

    /** Flatten at axis 1, which keeps the batch dim. */
    public static Tensor flatten(Tensor input) {
        return flatten(input, 1);
    }

    /** A matrix whose rows are the dims before the axis, from -rank to rank. It is a view where the strides allow. */
    public static Tensor flatten(Tensor input, int axis) {
        long[] shape = Shapes.flattened(spec("flatten", input).shape(), axis);
        return input.own(input.handle.reshape("flatten", shape));
    }

    /** Flatten into {@code out}, which always copies. */
    public static Tensor flatten(Tensor input, int axis, Tensor out) {
        Flatten flatten = Flatten.at(spec("flatten", input), axis);
        return run(flatten, input.dtype(), Arguments.given("flatten", "out", out), input);
    }

    /**
     * The inverse of the standard normal CDF. 0 gives negative infinity, 1 gives infinity, and all else outside [0, 1]
     * gives NaN. Float32 and float64 are within 3 ulp; float16 and bfloat16 are correctly rounded.
     */
    public static Tensor ndtri(Tensor input) {
        return run(Elementwise.ndtri(spec("ndtri", input)), input.dtype(), null, input);
    }

    /** Ndtri of one value, with the bits of the float64 op. */
    public static double ndtri(double p) {
        return NdtriMath.of(p);
    }

    /** Ndtri into {@code out}, which may also be exactly the input. */
    public static Tensor ndtri(Tensor input, Tensor out) {
        return run(Elementwise.ndtri(spec("ndtri", input)), input.dtype(), Arguments.given("ndtri", "out", out), input);
    }

    /** The quantiles of a normal distribution: the bits of {@code ndtri(input).scaled(sigma, mean)}. Sigma must be positive. */
    public static Tensor ndtri(Tensor input, double mean, double sigma) {
        return run(Elementwise.ndtri(spec("ndtri", input), mean, sigma), input.dtype(), null, input);
    }

    /** Those quantiles into {@code out}, which may also be exactly the input. */
    public static Tensor ndtri(Tensor input, double mean, double sigma, Tensor out) {
        return run(
                Elementwise.ndtri(spec("ndtri", input), mean, sigma),
                input.dtype(),
                Arguments.given("ndtri", "out", out),
                input);
    }

    /**
     * Converts each element. To a float type it rounds to nearest, and overflows to infinity or, where there is none, to
     * the largest value. From a float to an integer it truncates and saturates, with 0 for NaN. Between integers it wraps.
     */
    public static Tensor cast(Tensor input, DType dtype) {
        return run(castOf(input, dtype), dtype, null, input);
    }

    /** Cast into {@code out}. */
    public static Tensor cast(Tensor input, DType dtype, Tensor out) {
        return run(castOf(input, dtype), dtype, Arguments.given("cast", "out", out), input);
    }

    private static Operation castOf(Tensor input, DType dtype) {
        return Elementwise.cast(spec("cast", input), Arguments.given("cast", "the dtype", dtype).type);
    }

    /** Stacks items that differ in size on a new first axis, pads them, and makes the mask. */
    public static Batch collate(List<Tensor> items, Collation collation) {
        return Collating.ofTensors(items, collation, null);
    }

    /** Collate into {@code out}. */
    public static Batch collate(List<Tensor> items, Collation collation, Batch out) {
        return Collating.ofTensors(items, collation, Arguments.given("collate", "out", out));
    }

    /**
     * Collates the items of an Arrow list: item {@code i} is {@code values[offsets[i] : offsets[i + 1]]}. The offsets may have any integer
     * dtype. On a GPU this waits to read them, unless the collation has a fixed length; a bad offset is then reported like a bad
     * {@linkplain Tensor#gather index}.
     */
    public static Batch collate(Tensor values, Tensor offsets, Collation collation) {
        return Collating.ofOffsets(values, offsets, collation, null);
    }

    /** Collates such items into {@code out}. */
    public static Batch collate(Tensor values, Tensor offsets, Collation collation, Batch out) {
        return Collating.ofOffsets(values, offsets, collation, Arguments.given("collate", "out", out));
    }

    /** Collates rows of int32 straight from Java arrays, on the CPU. */
    public static Batch collate(int[][] rows, Collation collation) {
        return Collating.ofRows(rows, DType.INT32, collation, null);
    }

    /** Collates such rows into {@code out}. If that is on a GPU, they get there in one upload. */
    public static Batch collate(int[][] rows, Collation collation, Batch out) {
        return Collating.ofRows(rows, DType.INT32, collation, Arguments.given("collate", "out", out));
    }

    /** Collates rows of int64 straight from Java arrays, on the CPU. */
    public static Batch collate(long[][] rows, Collation collation) {
        return Collating.ofRows(rows, DType.INT64, collation, null);
    }

    /** Collates such rows into {@code out}. If that is on a GPU, they get there in one upload. */
    public static Batch collate(long[][] rows, Collation collation, Batch out) {
        return Collating.ofRows(rows, DType.INT64, collation, Arguments.given("collate", "out", out));
    }

    /** The values of {@link #collate(List, Collation)}, with no mask. */
    public static Tensor padAndStack(List<Tensor> items, Collation collation) {
        return padAndStackInto(items, collation, null);
    }

    /** Pad and stack into {@code out}. */
    public static Tensor padAndStack(List<Tensor> items, Collation collation, Tensor out) {
        return padAndStackInto(items, collation, Arguments.given("padAndStack", "out", out));
    }

    private static Tensor padAndStackInto(List<Tensor> items, Collation collation, Tensor out) {
        Tensor[] tensors = Arguments.each("padAndStack", "input", items, NO_TENSORS);
        Collate collate =
                new Collate(false, specs(tensors), Arguments.given("padAndStack", "the collation", collation).options);
        return run(collate, DType.of(collate.results().getFirst().type()), out, tensors);
    }

    /**
     * Makes one vector of each item of a model's output: [items, length, width] becomes [items, width], in the same dtype. Only positions whose
     * mask is nonzero count, whatever lies at the others, and an item with none gives zeros. Sums are in float64.
     */
    public static Tensor pool(Tensor input, Tensor mask, Pooling pooling) {
        return Reducing.run(poolOf(input, mask, pooling), input, mask, null);
    }

    /** Pool into {@code out}. */
    public static Tensor pool(Tensor input, Tensor mask, Pooling pooling, Tensor out) {
        return Reducing.run(poolOf(input, mask, pooling), input, mask, Arguments.given("pool", "out", out));
    }

    private static Reduction poolOf(Tensor input, Tensor mask, Pooling pooling) {
        return Reduction.pool(
                spec("pool", input),
                Arguments.given("pool", "the mask", mask).handle.spec(),
                Arguments.given("pool", "the pooling", pooling).kind);
    }

    /** Scales each vector along an axis of floats to length 1, with no overflow or underflow on the way. A zero vector stays zero. */
    public static Tensor l2Normalize(Tensor input, int axis) {
        return Reducing.run(normOf(input, axis), input, null, null);
    }

    /** Normalises into {@code out}, which may also be exactly the input. */
    public static Tensor l2Normalize(Tensor input, int axis, Tensor out) {
        return Reducing.run(normOf(input, axis), input, null, Arguments.given("l2Normalize", "out", out));
    }

    private static Reduction normOf(Tensor input, int axis) {
        return Reduction.of("l2Normalize", Reduce.Kind.NORMALIZE, spec("l2Normalize", input), axis);
    }

    /** The int64 index of the greatest element along an axis, which goes. The first of equals wins, a NaN wins, and an empty axis is an error. */
    public static Tensor argmax(Tensor input, int axis) {
        return search("argmax", Reduce.Kind.ARGMAX, input, axis, null);
    }

    /** Argmax into {@code out}. */
    public static Tensor argmax(Tensor input, int axis, Tensor out) {
        return search("argmax", Reduce.Kind.ARGMAX, input, axis, Arguments.given("argmax", "out", out));
    }

    /** The elements that {@link #argmax} finds, in the same dtype. */
    public static Tensor max(Tensor input, int axis) {
        return search("max", Reduce.Kind.MAX, input, axis, null);
    }

    /** Max into {@code out}. */
    public static Tensor max(Tensor input, int axis, Tensor out) {
        return search("max", Reduce.Kind.MAX, input, axis, Arguments.given("max", "out", out));
    }

    private static Tensor search(String op, Reduce.Kind kind, Tensor input, int axis, Tensor out) {
        return Reducing.run(Reduction.search(op, kind, spec(op, input), axis), input, null, out);
    }

    /**
     * What {@link Tensor#to} gives for each tensor. Those in ordinary host memory go to a GPU in one transfer. Their results share one
     * block of its memory, which is freed with the last of them.
     */
    public static List<Tensor> upload(List<Tensor> tensors, Device device) {
        Handle[] sources = handles(Arguments.each("upload", "tensor", tensors, NO_TENSORS));
        Handle[] results =
                BatchUpload.run(sources, Arguments.given("upload", "the device", device).engine, Device.cpu().engine);
        return Stream.of(results).map(result -> new Tensor(device, result)).toList();
    }

    /** Views of consecutive parts of an axis, whose sizes must add up to its length. */
    public static List<Tensor> split(Tensor input, int axis, long... sizes) {
        spec("split", input).requirePlain("split");
        return views(
                "split",
                input,
                input.handle
                        .view()
                        .split(axis, Arguments.given("split", "sizes", sizes).clone()));
    }

    /** A view of each index of an axis, without that axis. */
    public static List<Tensor> unstack(Tensor input, int axis) {
        spec("unstack", input).requirePlain("unstack");
        return views("unstack", input, input.handle.view().unstack(axis));
    }

    static List<Tensor> views(String op, Tensor input, List<View> views) {
        views.forEach(view -> view.requireWholeBytes(op));
        // Through a handle of our own, so that a close on another thread cannot leave half of the views made.
        try (Handle held = input.handle.with(op, input.handle.view())) {
            return views.stream().map(view -> input.own(held.with(op, view))).toList();
        }
    }

    /**
     * The product of two float32 or float64 matrices. On a GPU it needs cuBLAS 12 or 13. Row-major and column-major views are read
     * where they lie; other views are copied first.
     */
    public static Tensor matmul(Tensor left, Tensor right) {
        return multiply(left, right, null);
    }

    /** Matmul into {@code out}. */
    public static Tensor matmul(Tensor left, Tensor right, Tensor out) {
        return multiply(left, right, Arguments.given("matmul", "out", out));
    }

    private static Tensor multiply(Tensor left, Tensor right, Tensor out) {
        Matmul matmul = new Matmul(spec("matmul", left), spec("matmul", right));
        if (out != null) {
            OutputRules.check("matmul", List.of(matmul.result()), handles(left, right), handles(out), false);
        }
        Engine engine = left.handle.engine();
        boolean direct = out != null
                && Matmul.matrix(out.handle.layout())
                        .filter(form -> !form.transposed())
                        .isPresent();
        try (Handle a = asMatrix(left.handle);
                Handle b = asMatrix(right.handle);
                Handle product =
                        direct ? out.handle.with("matmul", out.handle.view()) : engine.allocate(matmul.result())) {
            engine.runInto(matmul, new Handle[] {a, b}, product);
            if (out == null) {
                return left.own(product.dense("matmul"));
            }
            if (!direct) {
                engine.runInto(Elementwise.copy("matmul", matmul.result()), new Handle[] {product}, out.handle);
            }
            return out;
        }
    }

    private static Handle asMatrix(Handle handle) {
        return !handle.view().isConverted() && Matmul.matrix(handle.layout()).isPresent()
                ? handle.with("matmul", handle.view())
                : handle.dense("matmul");
    }

    private static Tensor run(Operation operation, DType dtype, Tensor out, Tensor... inputs) {
        Engine engine = inputs[0].handle.engine();
        if (out == null) {
            return new Tensor(inputs[0].device(), dtype, engine.run(operation, handles(inputs))[0]);
        }
        engine.runInto(operation, handles(inputs), out.handle);
        return out;
    }

    private static Spec spec(String op, Tensor input) {
        return Arguments.given(op, "the input", input).handle.spec();
    }

    static Spec[] specs(Tensor[] tensors) {
        Spec[] specs = new Spec[tensors.length];
        for (int i = 0; i < specs.length; i++) {
            specs[i] = tensors[i].handle.spec();
        }
        return specs;
    }

    static Handle[] handles(Tensor... tensors) {
        Handle[] handles = new Handle[tensors.length];
        for (int i = 0; i < handles.length; i++) {
            handles[i] = tensors[i].handle;
        }
        return handles;
    }
}
