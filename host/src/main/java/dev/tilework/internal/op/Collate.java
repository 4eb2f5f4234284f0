package dev.tilework.internal.op;

import static java.lang.Math.ceilDiv;

import dev.tilework.internal.layout.Layout;
import dev.tilework.internal.layout.Shapes;
import dev.tilework.internal.number.Constant;
import dev.tilework.internal.number.Fill;
import dev.tilework.internal.plan.Box;
import dev.tilework.internal.plan.BoxBuilder;
import dev.tilework.internal.plan.CopyProblem;
import dev.tilework.internal.plan.Problem;
import java.util.ArrayList;
import java.util.List;

/** Stacks items of different lengths into a padded batch, and writes its mask in the same launch. */
public final class Collate implements Operation {
    private final Spec[] items;
    private final CollateOptions options;
    private final int axis;
    private final long length;
    private final Spec batch;
    private final Spec mask;
    private final Fill fill;
    private final Fill present;

    public Collate(Spec[] items, CollateOptions options) {
        if (items.length == 0) {
            throw new IllegalArgumentException("collate: there are no inputs; give at least one");
        }
        this.items = items;
        this.options = options;
        Spec first = items[0];
        first.requirePlain(name());
        axis = Shapes.axis(name(), options.axis(), first.rank(), first.shape());
        long longest = 0;
        for (int i = 0; i < items.length; i++) {
            first.requireSameKind(name(), i, items[i]);
            first.requireSameDims(name(), i, items[i], axis);
            longest = Math.max(longest, items[i].shape()[axis]);
            if (options.length() != CollateOptions.LONGEST
                    && longest > options.length()
                    && options.truncation() == CollateOptions.Truncation.NONE) {
                throw new IllegalArgumentException(
                        "collate: input " + i + " has length " + longest + ", over the batch's " + options.length()
                                + "; raise that, or allow truncation with truncateOn");
            }
        }
        long wanted = options.length() == CollateOptions.LONGEST ? longest : options.length();
        length = ceilDiv(wanted, options.multiple()) * options.multiple();
        long[] shape = Shapes.inserted(Shapes.with(first.shape(), axis, length), 0, items.length);
        batch = Spec.checked(name(), first.type(), shape, 0);
        mask = Spec.checked(name(), options.maskType(), new long[] {items.length, length}, 0);
        fill = options.value() == null ? Fill.ZERO : options.value().fill(name(), first.type());
        present = Constant.ONE.fill(name(), options.maskType());
    }

    @Override
    public String name() {
        return "collate";
    }

    @Override
    public List<Spec> results() {
        return List.of(batch, mask);
    }

    @Override
    public Problem fold(Layout[] operands, int[] phases) {
        int count = items.length;
        long[] to = operands[count].strides();
        long[] toMask = operands[count + 1].strides();
        List<Box> boxes = new ArrayList<>(4 * count);
        for (int i = 0; i < count; i++) {
            long own = items[i].shape()[axis];
            long kept = Math.min(own, length);
            long dropped = options.truncation() == CollateOptions.Truncation.LEFT ? own - kept : 0;
            long dataAt = options.padLeft() ? length - kept : 0;
            long fillAt = options.padLeft() ? 0 : kept;
            long[] from = operands[i].strides();
            BoxBuilder data =
                    BoxBuilder.copying(i, count).offset(dropped * from[axis], i * to[0] + dataAt * to[axis + 1]);
            BoxBuilder rest = BoxBuilder.filling(fill, count).offset(0, i * to[0] + fillAt * to[axis + 1]);
            for (int dim = 0; dim < from.length; dim++) {
                long extent = items[i].shape()[dim];
                data.dim(dim == axis ? kept : extent, from[dim], to[dim + 1]);
                rest.dim(dim == axis ? length - kept : extent, 0, to[dim + 1]);
            }
            data.addTo(boxes, name(), batch.type().bits());
            rest.addTo(boxes, name(), batch.type().bits());
            addMask(boxes, present, i * toMask[0] + dataAt * toMask[1], kept, toMask[1]);
            addMask(boxes, Fill.ZERO, i * toMask[0] + fillAt * toMask[1], length - kept, toMask[1]);
        }
        return new CopyProblem(boxes, batch.type().wholeBytes(), phases);
    }

    private void addMask(List<Box> boxes, Fill value, long offset, long extent, long stride) {
        BoxBuilder.filling(value, items.length + 1)
                .offset(0, offset)
                .dim(extent, 0, stride)
                .addTo(boxes, name(), mask.type().bits());
    }
}
