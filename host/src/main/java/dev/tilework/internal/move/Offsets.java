package dev.tilework.internal.move;

/** An offset, or a stride, in each of the five things that an indexed region walks. They count elements, or bits in a bitmap. */
public record Offsets(long source, long target, long entry, long index, long position) {
    public static final Offsets NONE = new Offsets(0, 0, 0, 0, 0);

    public Offsets plus(Offsets step, long count) {
        return new Offsets(
                source + count * step.source,
                target + count * step.target,
                entry + count * step.entry,
                index + count * step.index,
                position + count * step.position);
    }

    /** Where a region starts. One with a plain source has no index and no position. */
    public static Offsets startOf(Region region) {
        Source.Indexed indexed = region.source() instanceof Source.Indexed source ? source : null;
        return new Offsets(
                region.sourceOffset(),
                region.targetOffset(),
                region.firstEntry(),
                indexed == null ? 0 : indexed.indices().offset(),
                indexed == null ? 0 : indexed.positions().offset());
    }
}
