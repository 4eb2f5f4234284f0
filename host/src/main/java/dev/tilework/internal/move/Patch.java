package dev.tilework.internal.move;

import dev.tilework.internal.layout.Layout;
import dev.tilework.internal.move.Demand.Dim;
import java.util.List;

/** One region of an op between dense operands, in their indices: where a part of a result comes from. */
public final class Patch {
    private final int source;
    private final int target;

    /** Its dims run forward in the result, so unlike others it may have negative steps. */
    private final Demand demand;

    private final Layout result;
    private final long[] corner;

    /** The dim that walks each axis of the result, or null where the patch has one index. */
    private final Dim[] byAxis;

    private final boolean box;

    Patch(int source, int target, Demand demand, Layout result) {
        this.source = source;
        this.target = target;
        this.demand = demand;
        this.result = result;
        corner = result.indexAt(demand.targetOffset());
        byAxis = new Dim[corner.length];
        boolean solid = true;
        for (Dim dim : demand.dims()) {
            int axis = result.axisOf(dim.targetStride());
            solid &= dim.targetStride() == result.strides()[axis];
            byAxis[axis] = dim;
        }
        box = solid;
    }

    /** The operand that is read, or -1 for a fill. */
    public int source() {
        return source;
    }

    public int target() {
        return target;
    }

    /** False if the patch has gaps in the result, as the repeats of a long reflection have. */
    public boolean isBox() {
        return box;
    }

    public List<Step> steps() {
        return demand.steps();
    }

    public long size() {
        return demand.size();
    }

    Demand demand() {
        return demand;
    }

    Dim along(int axis) {
        return byAxis[axis];
    }

    public long first(int axis) {
        return corner[axis];
    }

    public long last(int axis) {
        return corner[axis] + (byAxis[axis] == null ? 0 : byAxis[axis].extent() - 1);
    }

    /** The demand on the source, if the result is stored in this layout. */
    public Demand into(Layout stored) {
        long offset = stored.offset();
        for (int axis = 0; axis < corner.length; axis++) {
            offset += corner[axis] * stored.strides()[axis];
        }
        long[] start = demand.start().clone();
        long entry = demand.firstEntry();
        Dim[] dims = new Dim[demand.dims().length];
        for (int i = 0; i < dims.length; i++) {
            Dim dim = demand.dims()[i];
            int axis = result.axisOf(dim.targetStride());
            long stride = dim.targetStride() / result.strides()[axis] * stored.strides()[axis];
            int sign = dim.step() < 0 ? -1 : 1;
            if (dim.step() < 0) {
                start[dim.axis()] += dim.step() * (dim.extent() - 1);
                offset += stride * (dim.extent() - 1);
                entry += dim.entryStride() * (dim.extent() - 1);
            }
            dims[i] = new Dim(dim.extent(), dim.axis(), sign * dim.step(), sign * stride, sign * dim.entryStride());
        }
        return new Demand(start, dims, offset, entry, demand.steps(), demand.fill());
    }
}
