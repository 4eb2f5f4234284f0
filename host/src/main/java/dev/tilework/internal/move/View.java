package dev.tilework.internal.move;

import dev.tilework.internal.image.Picture;
import dev.tilework.internal.image.TapFilter;
import dev.tilework.internal.layout.Layout;
import dev.tilework.internal.layout.Shapes;
import dev.tilework.internal.layout.Spec;
import dev.tilework.internal.number.ElementType;
import dev.tilework.internal.number.Fill;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.LongStream;

/** An operand without its memory: what value it is, where its stored elements lie, and how they are converted when read. */
public final class View {
    private static final int MAX_VIEWS = 1 << 20;

    private static final int RECENT_BITS = 10;

    /** A cache of dense views. It needs no lock, since views are immutable and a lost update only costs a miss. */
    private static final View[] RECENT = new View[1 << RECENT_BITS];

    private final Spec spec;
    private final Layout layout;

    /** Null for a view of the stored elements as they are. */
    private final List<Step> steps;

    /** For a scale with several entries, which of them each element takes. It is sliced and permuted with the layout. */
    private final Layout entries;

    /** Null unless the elements are pixels of a picture. */
    private final Sampling sampling;

    /** Null unless indices choose the elements, or a bitmap leaves some out. */
    private final Indexing indexing;

    private int hash;

    /** The layout must have the spec's {@link Spec#storedShape}. */
    public View(Spec spec, Layout layout) {
        this(spec, layout, null, null, null, null);
    }

    private View(Spec spec, Layout layout, List<Step> steps, Layout entries, Sampling sampling, Indexing indexing) {
        this.indexing = indexing;
        this.spec = spec;
        this.layout = layout;
        this.steps = steps;
        this.entries = entries;
        this.sampling = sampling;
    }

    /**
     * A dense view, from a cache if possible. Tensors of one shape then mostly share one object, so an op on thousands of them
     * can compare their views by identity.
     */
    public static View dense(Spec spec) {
        int mixed = (Arrays.hashCode(spec.shape()) + spec.type().hashCode()) * 0x9E37_79B1;
        int slot = mixed >>> (Integer.SIZE - RECENT_BITS);
        View recent = RECENT[slot];
        if (recent == null || !recent.spec.sameAs(spec)) {
            recent = new View(spec, spec.denseLayout());
            RECENT[slot] = recent;
        }
        return recent;
    }

    /** A picture along two axes. The layout gives each element's place within its pixel. */
    public static View of(Picture picture, Layout inPixel, int y, int x) {
        return new View(
                new Spec(picture.type(), inPixel.shape(), 0),
                inPixel,
                List.of(),
                null,
                Sampling.of(picture, inPixel.shape(), y, x),
                null);
    }

    public Spec spec() {
        return spec;
    }

    public Layout layout() {
        return layout;
    }

    public List<Step> steps() {
        return steps == null ? List.of() : steps;
    }

    /** Null unless the view is resized or YUV. */
    public Sampling sampling() {
        return sampling;
    }

    public boolean isSampled() {
        return sampling != null;
    }

    /** This view resized, if that needs no stored intermediate. Only a YUV view with no steps and no earlier resize qualifies. */
    public Optional<View> resizedInPlace(TapFilter filter, int y, int x, long[] shape) {
        long[] strides = layout.strides();
        boolean sameColour = (strides[y] == 0 || layout.shape()[y] == 1) && (strides[x] == 0 || layout.shape()[x] == 1);
        if (sampling == null || !steps.isEmpty() || !sameColour) {
            return Optional.empty();
        }
        Layout colours = new Layout(shape, Shapes.with(Shapes.with(strides, y, 0), x, 0), layout.offset());
        return sampling.resized(filter, y, x, (int) shape[y], (int) shape[x])
                .map(picture -> of(picture, colours, y, x));
    }

    /** Null unless indices choose the elements, or a bitmap leaves some out. */
    public Indexing indexing() {
        return indexing;
    }

    /**
     * True if the elements are resampled or looked up from other tensors. The layout then counts from the first element of the
     * first such tensor.
     */
    public boolean isDerived() {
        return sampling != null || indexing != null;
    }

    /** How many operands a derived view reads besides the first. They follow all of a move's other operands, in the order of the views. */
    int moreOperands() {
        return sampling != null ? sampling.picture().planes().size() - 1 : indexing != null ? indexing.operands() : 0;
    }

    /** A gather: the axis is replaced by the dims of the indices, which choose positions along it. This view must not be derived. */
    public View gathered(int axis, Indices indices) {
        Layout all = indices.layout();
        long[] none = new long[all.rank()];
        long[] shape = Shapes.spliced(spec.shape(), axis, all.shape());
        return new View(
                spec.withShape(shape),
                new Layout(shape, Shapes.spliced(layout.strides(), axis, none), skippedHalf()),
                steps(),
                entries == null
                        ? null
                        : new Layout(shape, Shapes.spliced(entries.strides(), axis, none), entries.offset()),
                null,
                new Indexing(
                        new Lookup.Rows(indices, spec.shape()[axis], layout.strides()[axis], entryStride(axis)),
                        new Layout(shape, Shapes.spliced(new long[spec.rank()], axis, all.strides()), 0),
                        null,
                        null));
    }

    /** A new last axis that is {@code one} at each index, and else zero. */
    public static View oneHot(Indices indices, long depth, ElementType type, Fill one) {
        Layout all = indices.layout();
        long[] shape = Shapes.inserted(all.shape(), all.rank(), depth);
        Layout each = new Layout(shape, Shapes.inserted(all.strides(), all.rank(), 0), 0);
        return new View(
                new Spec(type, shape, 0),
                Layout.counting(shape, all.rank()),
                List.of(),
                null,
                null,
                new Indexing(new Lookup.OneHot(indices, depth, one), each, null, null));
    }

    /**
     * The items between offsets on axis 0, as a padded batch. If {@code one} is given, it replaces every element of the items,
     * which makes a mask. This view must not be derived.
     */
    public View padded(Indices offsets, Fit fit, boolean truncates, Fill one, Fill padding) {
        Layout all = offsets.layout();
        long[] items = {Shapes.plus(all.shape()[0], -1), fit.length()};
        View rows = gathered(0, new Indices(offsets.type(), new Layout(items, new long[] {all.strides()[0], 0}, 0)));
        Lookup spans =
                new Lookup.Spans(offsets, spec.shape()[0], layout.strides()[0], entryStride(0), one, fit, truncates);
        return rows.with(new Indexing(
                spans,
                rows.indexing.indices(),
                new Indexing.Gaps(steps().size(), padding),
                Layout.counting(rows.spec.shape(), 1)));
    }

    /** This view, which has no picture and no gaps, with a constant at each index of axis 0 whose bit is 0. */
    public View withNulls(long firstBit, Fill value) {
        Layout bits = new Layout(spec.shape(), Layout.counting(spec.shape(), 0).strides(), firstBit);
        Indexing.Gaps gaps = new Indexing.Gaps(steps().size(), value);
        return indexing == null
                ? fromFirstByte().with(new Indexing(null, null, gaps, bits))
                : with(new Indexing(indexing.lookup(), indexing.indices(), gaps, bits));
    }

    private View with(Indexing other) {
        return new View(spec, layout, steps(), entries, null, other);
    }

    View withSteps(List<Step> others) {
        return new View(spec, layout, others, entries, sampling, indexing);
    }

    /** A sampled view's pixels, before its steps. */
    public View pixels() {
        return new View(new Spec(storedType(), spec.shape(), 0), layout, List.of(), null, sampling, null);
    }

    /** The type in memory. */
    public ElementType storedType() {
        return steps().isEmpty() ? spec.type() : steps.getFirst().from();
    }

    /** Where the first element lies in the memory. */
    public long byteOffset() {
        return isDerived() ? 0 : storedType().bytes(layout.offset());
    }

    /** 1 if the first element is the high half of its byte, else 0. */
    long skippedHalf() {
        return storedType().bits() < 8 ? layout.offset() & 1 : 0;
    }

    long firstEntry() {
        return entries == null ? 0 : entries.offset();
    }

    /** The axis along which a scale's entries lie, or -1. The view must not have been rearranged since the scale. */
    public int entryAxis() {
        int[] walked = entries == null ? new int[0] : entries.axesInMemoryOrder();
        return walked.length == 0 ? -1 : walked[0];
    }

    long entryStride(int axis) {
        return entries == null ? 0 : entries.strides()[axis];
    }

    /** Applies a slice, a permutation or another change of layout to each of this view's layouts. */
    public View arranged(UnaryOperator<Layout> change) {
        Layout changed = change.apply(layout);
        // The strides of an open shape mean nothing, and must not make the result seem to split a byte.
        changed = layout.count() == Shapes.OPEN ? Layout.dense(changed.shape()) : changed;
        return new View(
                spec.withShape(changed.shape()),
                changed,
                steps,
                entries == null ? null : change.apply(entries),
                sampling == null ? null : sampling.arranged(change),
                indexing == null ? null : indexing.arranged(change));
    }

    /** The same elements under another shape of equal count, if strides can express that. */
    public Optional<View> reshaped(long[] shape) {
        Optional<Layout> changed = layout.reshape(shape);
        Optional<Layout> changedEntries = entries == null ? Optional.empty() : entries.reshape(shape);
        Optional<Sampling> changedSampling = sampling == null ? Optional.empty() : sampling.reshaped(shape);
        Optional<Indexing> changedIndexing = indexing == null ? Optional.empty() : indexing.reshaped(shape);
        return changed.isEmpty()
                        || (entries != null && changedEntries.isEmpty())
                        || (sampling != null && changedSampling.isEmpty())
                        || (indexing != null && changedIndexing.isEmpty())
                ? Optional.empty()
                : Optional.of(new View(
                        spec.withShape(shape),
                        changed.get(),
                        steps,
                        changedEntries.orElse(null),
                        changedSampling.orElse(null),
                        changedIndexing.orElse(null)));
    }

    /** True if the view has no conversion, and its elements lie in row-major order with no gaps. */
    public boolean isContiguous() {
        return steps == null && layout.isDense();
    }

    /** Refuses a view of 4-bit elements that splits a byte, unless it has steps or indexing, which can read half a byte. */
    public void requireWholeBytes(String op) {
        if (steps().isEmpty() && indexing == null) {
            layout.requireWholeBytes(op, spec.type().bits());
        }
    }

    public List<View> split(int axis, long[] sizes) {
        long[] shape = spec.shape();
        int at = Shapes.axis("split", axis, shape.length, shape);
        List<View> parts = new ArrayList<>();
        long start = 0;
        for (long size : sizes) {
            if (size < 0 || size > (shape[at] == Shapes.OPEN ? Shapes.MAX_ELEMENTS : shape[at]) - start) {
                start = -1;
                break;
            }
            long from = start;
            parts.add(arranged(whole -> whole.narrow(at, from, size)));
            start += size;
        }
        if (start < 0 || !Shapes.agree(start, shape[at])) {
            throw new IllegalArgumentException(
                    "split: the " + sizes.length + " sizes must not be negative, and must add up to " + shape[at]
                            + ", the length of axis " + at + " in shape " + Shapes.text(shape));
        }
        return parts;
    }

    public List<View> unstack(int axis) {
        long[] shape = spec.shape();
        int at = Shapes.axis("unstack", axis, shape.length, shape);
        if (shape[at] == Shapes.OPEN) {
            throw new IllegalArgumentException("unstack: axis " + at + " of shape " + Shapes.text(shape)
                    + " is open, so the number of results is not known; use select or split");
        }
        if (shape[at] > MAX_VIEWS) {
            throw new IllegalArgumentException("unstack: axis " + at + " of shape " + Shapes.text(shape)
                    + " would make more than " + MAX_VIEWS + " views, which is the limit; use slice");
        }
        return LongStream.range(0, shape[at])
                .mapToObj(index -> arranged(whole -> whole.select(at, index)))
                .toList();
    }

    /** The same view, of memory that starts at {@link #byteOffset}. */
    public View fromFirstByte() {
        return over(new Layout(layout.shape(), layout.strides(), skippedHalf()));
    }

    /** How many entries the scales among the steps have. */
    public long scaleEntries() {
        long count = 0;
        for (Step step : steps()) {
            count += step instanceof Step.Scale scale ? scale.entries() : 0;
        }
        return count;
    }

    /**
     * Equal views give equal regions, and so can share a plan. A plain view's offset is ignored, since regions count from its
     * first element. So are the steps' constants, which each run supplies.
     */
    @Override
    public boolean equals(Object other) {
        return other == this
                || (other instanceof View view
                        && spec.sameAs(view.spec)
                        && Arrays.equals(layout.strides(), view.layout.strides())
                        && (steps().isEmpty() ? view.steps().isEmpty() : convertsLike(view))
                        && Objects.equals(sampling, view.sampling)
                        && Objects.equals(indexing, view.indexing)
                        && (!isDerived() || layout.offset() == view.layout.offset()));
    }

    private boolean convertsLike(View other) {
        return Step.planAlike(steps, other.steps())
                && skippedHalf() == other.skippedHalf()
                && firstEntry() == other.firstEntry()
                && Arrays.equals(
                        entries == null ? null : entries.strides(),
                        other.entries == null ? null : other.entries.strides());
    }

    @Override
    public int hashCode() {
        if (hash == 0) {
            int shapes = 31 * Arrays.hashCode(spec.shape()) + Arrays.hashCode(layout.strides());
            hash = 31 * shapes
                    + spec.type().hashCode()
                    + steps().size()
                    + Objects.hashCode(sampling)
                    + Objects.hashCode(indexing);
        }
        return hash;
    }

    /** Whether this reads through a conversion, even one that changes nothing. Such a view cannot be written. */
    public boolean isConverted() {
        return steps != null;
    }

    /** Whether these steps fit after the view's own. */
    public boolean hasRoomFor(List<Step> more) {
        return (entries == null || Step.withEntries(more) == 0) && steps().size() + more.size() <= Step.MAX_CHAIN;
    }

    /** This view and then some steps. {@code entryAxis} is the axis along which their scale's entries lie, or -1. */
    public View then(List<Step> more, int entryAxis) {
        Spec result = more.isEmpty() ? spec : new Spec(more.getLast().to(), spec.shape(), 0);
        Layout walked = entryAxis < 0 ? entries : Layout.counting(spec.shape(), entryAxis);
        return new View(result, layout, Step.chained(steps(), more), walked, sampling, indexing);
    }

    /** The same steps, applied to stored elements in another layout. Any sampling or indexing is dropped. */
    public View over(Layout other) {
        return new View(spec, other, steps, entries, null, null);
    }
}
