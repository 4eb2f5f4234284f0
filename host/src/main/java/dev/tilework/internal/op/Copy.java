package dev.tilework.internal.op;

import dev.tilework.internal.layout.Layout;
import dev.tilework.internal.plan.Box;
import dev.tilework.internal.plan.BoxBuilder;
import dev.tilework.internal.plan.CopyProblem;
import dev.tilework.internal.plan.Problem;
import java.util.ArrayList;
import java.util.List;

/** Copies a value between two strided views of the same shape. */
public record Copy(String name, Spec spec) implements Operation {
    @Override
    public List<Spec> results() {
        return List.of(spec);
    }

    /** The source has the shape to walk; the target has that shape too, or is dense. */
    @Override
    public Problem fold(Layout[] operands, int[] phases) {
        Layout source = operands[0];
        Layout target = operands[1].isDense() ? Layout.dense(source.shape()) : operands[1];
        List<Box> boxes = new ArrayList<>(1);
        BoxBuilder.copying(0, 1)
                .dims(source.shape(), source.strides(), target.strides())
                .addTo(boxes, name, spec.type().bits());
        return new CopyProblem(boxes, spec.type().wholeBytes(), phases);
    }
}
