package dev.tilework.internal.gpu.lookup;

import dev.tilework.internal.gpu.common.Geometry;
import dev.tilework.internal.gpu.common.Kernel;
import dev.tilework.internal.move.IndexedDim;
import dev.tilework.internal.move.Lookup;
import dev.tilework.internal.move.Offsets;
import dev.tilework.internal.move.Region;
import dev.tilework.internal.move.Source;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.LongStream;

/**
 * A region, or some of it, as lookup.cuh sees it: rows along its first dim, and columns along the others. Offsets count what {@code Strides} there counts, which is mostly bytes.
 *
 * @param elementBytes the bytes that a thread writes at a time
 */
public record BandColumns(Region region, Offsets start, List<IndexedDim> dims, int elementBytes) {
    /**
     * A first dim shorter than this cannot fill a thread's batch, so the region is split into one part for each of its
     * indices.
     */
    private static final int FEW_ROWS = Kernel.LOOKUP_BATCH;

    /** A smaller part does not pay for another record. */
    private static final int SMALL = 4096;

    /** A copy goes in the widest elements that its addresses allow, up to a word. */
    static BandColumns of(Region region, int[] phases, int wordBytes) {
        Lookup lookup = region.source() instanceof Source.Indexed indexed ? indexed.lookup() : null;
        long in = region.isFill() ? 0 : lookup instanceof Lookup.OneHot ? 1 : Math.max(region.sourceBits() / 8, 1);
        long size = region.targetBits() / 8;
        long indexBytes = lookup == null ? 0 : lookup.indices().type().wholeBytes();
        boolean copies = region.steps().isEmpty();
        UnaryOperator<Offsets> inBytes = at -> new Offsets(
                at.source() * in, at.target() * size, copies ? 0 : at.entry(), at.index() * indexBytes, at.position());
        Offsets start = inBytes.apply(Offsets.startOf(region));
        List<IndexedDim> dims = new ArrayList<>();
        IndexedDim.of(region).forEach(dim -> dims.add(new IndexedDim(dim.extent(), inBytes.apply(dim.step()))));
        if (!copies) {
            return new BandColumns(region, start, dims.isEmpty() ? List.of(IndexedDim.ONE) : dims, (int) size);
        }
        boolean reads = !region.isFill() && (lookup == null || lookup.one() == null);
        boolean joins = !dims.isEmpty()
                && !(lookup instanceof Lookup.OneHot)
                && dims.getLast().step().equals(new Offsets(in, size, 0, 0, 0));
        long run = joins ? size * dims.removeLast().extent() : size;
        long bits = wordBytes | run | (phases[region.target()] + start.target());
        bits |= reads ? (phases[region.operand()] + start.source()) | (lookup == null ? 0 : lookup.stride() * size) : 0;
        for (IndexedDim dim : dims) {
            bits |= dim.step().target() | (reads ? dim.step().source() : 0);
        }
        int elementBytes = (int) Long.lowestOneBit(bits);
        if (run > elementBytes || dims.isEmpty()) {
            dims.add(new IndexedDim(
                    run / elementBytes, new Offsets(reads ? elementBytes : 0, elementBytes, elementBytes, 0, 0)));
        }
        return new BandColumns(region, start, dims, elementBytes);
    }

    public IndexedDim rows() {
        return dims.getFirst();
    }

    public long width() {
        return IndexedDim.count(dims) / rows().extent();
    }

    /** The longest of a step's strides. The kernel holds them in 32 bits. */
    static long reach(Offsets step) {
        return LongStream.of(step.source(), step.target(), step.index(), step.position())
                .map(Math::abs)
                .max()
                .orElseThrow();
    }

    /** Splits this until the kernel's 32-bit indices can hold each part, and each thread has a batch of rows. */
    void splitInto(List<BandColumns> parts) {
        long size = IndexedDim.count(dims);
        for (int dim = 0; dim < dims.size(); dim++) {
            IndexedDim own = dims.get(dim);
            boolean few = dim == 0 && dims.size() > 1 && own.extent() < FEW_ROWS && size >= SMALL;
            if (few
                    || (own.extent() > 1 && reach(own.step()) > Integer.MAX_VALUE)
                    || (dim == 0 && width() > Geometry.MAX_ITEMS)) {
                List<IndexedDim> rest = new ArrayList<>(dims);
                rest.remove(dim);
                for (long index = 0; index < own.extent(); index++) {
                    new BandColumns(
                                    region,
                                    start.plus(own.step(), index),
                                    rest.isEmpty() ? List.of(IndexedDim.ONE) : rest,
                                    elementBytes)
                            .splitInto(parts);
                }
                return;
            }
        }
        long most = Geometry.MAX_ITEMS / width();
        for (long row = 0; row < rows().extent(); row += most) {
            List<IndexedDim> fewer = new ArrayList<>(dims);
            fewer.set(0, new IndexedDim(Math.min(most, rows().extent() - row), rows().step()));
            parts.add(new BandColumns(region, start.plus(rows().step(), row), fewer, elementBytes));
        }
    }
}
