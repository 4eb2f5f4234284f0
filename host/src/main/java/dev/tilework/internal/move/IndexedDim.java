package dev.tilework.internal.move;

import java.util.ArrayList;
import java.util.List;

/** A dim of an indexed region. */
public record IndexedDim(long extent, Offsets step) {
    public static final IndexedDim ONE = new IndexedDim(1, Offsets.NONE);

    /** A region's dims, outermost first. A run of several elements is the last. */
    public static List<IndexedDim> of(Region region) {
        Source.Indexed indexed = region.source() instanceof Source.Indexed source ? source : null;
        List<IndexedDim> dims = new ArrayList<>();
        for (int dim = 0; dim < region.rank() + (region.run() > 1 ? 1 : 0); dim++) {
            dims.add(new IndexedDim(
                    region.extent(dim),
                    new Offsets(
                            region.sourceStride(dim),
                            region.targetStride(dim),
                            region.entryStride(dim),
                            indexed == null ? 0 : indexed.indices().strides()[dim],
                            indexed == null ? 0 : indexed.positions().strides()[dim])));
        }
        return dims;
    }

    /** True if moving along this dim changes neither the index nor the position in a bitmap or a padded item. */
    public boolean isPlain() {
        return step.index() == 0 && step.position() == 0;
    }

    /** The offsets of element {@code number} of these dims, counted in row-major order from {@code start}. */
    public static Offsets place(Offsets start, List<IndexedDim> dims, long number) {
        Offsets at = start;
        long rest = number;
        for (int dim = dims.size() - 1; dim >= 0; dim--) {
            at = at.plus(dims.get(dim).step, rest % dims.get(dim).extent);
            rest /= dims.get(dim).extent;
        }
        return at;
    }

    public static long count(List<IndexedDim> dims) {
        long count = 1;
        for (IndexedDim dim : dims) {
            count *= dim.extent;
        }
        return count;
    }
}
