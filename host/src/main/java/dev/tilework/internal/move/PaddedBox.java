package dev.tilework.internal.move;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * A pattern in a move: one copied box with a constant all around it, in a dense target. Most constant pads have it. The last
 * axis counts bytes, with strides of 1.
 */
public record PaddedBox(Move move, List<Axis> axes) {
    /** An output axis: {@code before} positions of fill, {@code kept} of the input, then fill up to the extent. */
    public record Axis(long extent, long before, long kept, long sourceStride, long targetStride) {}

    public Axis row() {
        return axes.getLast();
    }

    public long rows() {
        return outputBytes() / row().extent();
    }

    public long outputBytes() {
        long bytes = 1;
        for (Axis axis : axes) {
            bytes *= axis.extent();
        }
        return bytes;
    }

    public static Optional<PaddedBox> in(Move move) {
        List<Region> regions = move.regions();
        if (regions.size() < 2 || !regions.getFirst().isCopy()) {
            return Optional.empty();
        }
        Region box = regions.getFirst();
        long bytes = move.outputBytes();
        for (int i = 0; i < regions.size(); i++) {
            Region region = regions.get(i);
            boolean surrounds = i == 0
                    || (region.isFill()
                            && region.target() == box.target()
                            && region.fill().equals(regions.get(1).fill()));
            // Regions never overlap, so if they all lie within as many bytes as they write, they leave no gap.
            if (!surrounds
                    || region.targetOffset() < 0
                    || region.targetAt(region.runs() - 1, region.rank()) + region.run() > bytes) {
                return Optional.empty();
            }
        }
        List<Axis> axes = new ArrayList<>();
        long slab = bytes;
        for (int dim = 0; dim <= box.rank(); dim++) {
            long stride = box.targetStride(dim);
            long before = box.targetOffset() % slab / stride;
            if (slab % stride != 0 || before + box.extent(dim) > slab / stride) {
                return Optional.empty();
            }
            axes.add(new Axis(slab / stride, before, box.extent(dim), box.sourceStride(dim), stride));
            slab = stride;
        }
        return Optional.of(new PaddedBox(move, axes));
    }

    /** The copied region. */
    public Region box() {
        return move.regions().getFirst();
    }

    public Source.Filled fill() {
        return move.regions().get(1).fill();
    }
}
