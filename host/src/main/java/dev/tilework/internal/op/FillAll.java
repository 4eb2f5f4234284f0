package dev.tilework.internal.op;

import dev.tilework.internal.layout.Layout;
import dev.tilework.internal.number.Fill;
import dev.tilework.internal.plan.Box;
import dev.tilework.internal.plan.BoxBuilder;
import dev.tilework.internal.plan.CopyProblem;
import dev.tilework.internal.plan.Problem;
import java.util.ArrayList;
import java.util.List;

/** Writes one value to every element; it has no input. */
public record FillAll(Spec spec, Fill fill) implements Operation {
    @Override
    public String name() {
        return "full";
    }

    @Override
    public List<Spec> results() {
        return List.of(spec);
    }

    @Override
    public Problem fold(Layout[] operands, int[] phases) {
        Layout target = operands[0];
        List<Box> boxes = new ArrayList<>(1);
        BoxBuilder.filling(fill, 0)
                .dims(target.shape(), target.strides(), target.strides())
                .addTo(boxes, name(), spec.type().bits());
        return new CopyProblem(boxes, spec.type().wholeBytes(), phases);
    }
}
