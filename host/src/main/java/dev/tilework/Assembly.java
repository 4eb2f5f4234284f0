package dev.tilework;

import dev.tilework.internal.layout.Arguments;
import dev.tilework.internal.layout.Layout;
import dev.tilework.internal.layout.Spec;
import dev.tilework.internal.op.Join;
import java.util.Arrays;
import java.util.List;

/**
 * The output of a concat or stack, made up front, with a writable view for each part. Filling the parts completes the
 * whole, and nothing is copied. Closing an assembly closes the whole and every part.
 */
public final class Assembly implements AutoCloseable {
    private final Tensor whole;
    private final List<Tensor> parts;

    private Assembly(Device device, DType dtype, boolean stack, long[][] shapes, int axis) {
        String op = stack ? "stack" : "concat";
        Spec[] specs = new Spec[shapes.length];
        for (int i = 0; i < specs.length; i++) {
            specs[i] = Spec.checked(op, Arguments.given(op, "the dtype", dtype).type, shapes[i].clone(), 0);
        }
        Join join = new Join(stack, specs, axis);
        Layout dense = join.results().getFirst().denseLayout();
        Layout[] layouts = new Layout[specs.length];
        for (int i = 0; i < layouts.length; i++) {
            layouts[i] = join.part(dense, i).orElseThrow();
            layouts[i].requireWholeBytes(op, dtype.bits());
        }
        whole = Tensor.zeros(device, dtype, dense.shape());
        parts = Arrays.stream(layouts)
                .map(layout -> whole.arranged(op, _ -> layout))
                .toList();
    }

    /** Room for the concat of parts with these shapes. It starts as zeros. */
    public static Assembly concat(Device device, DType dtype, List<long[]> partShapes, int axis) {
        return new Assembly(device, dtype, false, Arguments.each("concat", "shape", partShapes, new long[0][]), axis);
    }

    /** Room for the stack of {@code count} parts of one shape. It starts as zeros. */
    public static Assembly stack(Device device, DType dtype, int count, long[] partShape, int axis) {
        long[][] shapes = new long[Math.max(count, 0)][];
        Arrays.fill(shapes, Arguments.given("stack", "the shape", partShape));
        return new Assembly(device, dtype, true, shapes, axis);
    }

    /** The joined tensor. */
    public Tensor whole() {
        return whole;
    }

    /** Views of the whole, in order. */
    public List<Tensor> parts() {
        return parts;
    }

    @Override
    public void close() {
        parts.forEach(Tensor::close);
        whole.close();
    }
}
