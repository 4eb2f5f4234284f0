package dev.tilework.internal.move;

import dev.tilework.internal.layout.Layout;
import java.util.ArrayList;
import java.util.List;

/** Fuses two ops: it turns a region that reads a value into regions that read what that value's own regions read. */
public final class Inlining {
    /** Why no regions can do a reader's work. */
    public enum Obstacle {
        /** The value's regions interleave. */
        GAPS,
        /** The reader takes no grid of the value's indices. */
        RESHAPED,
        HALF_BYTES,
        STEPS,
        SCALES
    }

    /** With more regions, a reader finds those that it touches by a binary search. */
    private static final int FEW = 16;

    private final Layout dense;
    private final int valueBits;
    private final List<Region> writers;
    private final Dims loops = new Dims();

    /** Null if one region writes all of the value from the same positions of its source, whatever their shapes. */
    private final Box[] written;

    /** The axis along which the writers lie in order, as those of a join do, or -1. */
    private final int axis;

    private Obstacle obstacle;

    /** For a dense value, and the strided regions and fills that write it. */
    public Inlining(View value, List<Region> writers) {
        dense = value.layout();
        valueBits = value.spec().type().bits();
        this.writers = writers;
        boolean inOrder = writers.size() == 1
                && writers.getFirst().rank() == 0
                && !writers.getFirst().isFill();
        written = inOrder ? null : new Box[writers.size()];
        for (int i = 0; !inOrder && i < written.length; i++) {
            written[i] = Box.written(writers.get(i), dense, valueBits);
            obstacle = written[i] == null ? Obstacle.GAPS : obstacle;
        }
        int ordered = writers.size() <= FEW || obstacle != null ? -1 : dense.rank() - 1;
        while (ordered >= 0 && !isOrderedOn(ordered)) {
            ordered--;
        }
        axis = ordered;
    }

    /** For a value that lies in a layout of some operand, and is not made by regions. */
    public static Inlining of(View value, int operand, Layout place) {
        Dims loops = new Dims();
        for (int axis = 0; axis < place.rank(); axis++) {
            loops.add(place.shape()[axis], place.strides()[axis], value.layout().strides()[axis], 0);
        }
        int bits = value.spec().type().bits();
        return new Inlining(
                value, List.of(loops.toRegion("run", new Source.Strided(operand), List.of(), operand, bits)));
    }

    private boolean isOrderedOn(int along) {
        for (int i = 1; i < written.length; i++) {
            if (written[i].start()[along] < written[i - 1].start()[along]
                    || written[i].last(along) < written[i - 1].last(along)) {
                return false;
            }
        }
        return written[0].last(along) < written[written.length - 1].start()[along];
    }

    /** Why a reader could not be inlined, or null if all so far were. */
    public Obstacle obstacle() {
        return obstacle;
    }

    /** The regions that do the work of a reader whose target's elements have so many bits. They are of no use once there is an {@link #obstacle}. */
    public List<Region> inline(Region reader, int bits) {
        List<Region> parts = new ArrayList<>(1);
        if (written == null) {
            Region writer = writers.getFirst();
            loops.from(reader, bits);
            loops.sourceOffset += writer.inElements(writer.sourceOffset(), valueBits);
            loops.firstEntry += writer.firstEntry();
            reader.dims(bits).forEach(loops::add);
            add(writer, reader, bits, parts);
        } else if (obstacle == null) {
            Box read = Box.read(reader, dense, bits);
            obstacle = read == null ? Obstacle.RESHAPED : null;
            for (int i = obstacle == null ? firstTouched(read) : 0;
                    obstacle == null
                            && i < written.length
                            && (axis < 0 || written[i].start()[axis] <= read.last(axis));
                    i++) {
                Region writer = writers.get(i);
                Box box = written[i];
                read.clip(box, 0, part -> {
                    part.through(box, writer.isFill(), loops);
                    add(writer, reader, bits, parts);
                });
            }
        }
        return parts;
    }

    /** How many writers a reader is compared with, besides those that it touches. */
    public int searched() {
        return axis < 0 ? writers.size() : 0;
    }

    private int firstTouched(Box read) {
        int from = 0;
        for (int end = axis < 0 ? 0 : written.length; from < end; ) {
            int middle = (from + end) >>> 1;
            if (written[middle].last(axis) < read.start()[axis]) {
                from = middle + 1;
            } else {
                end = middle;
            }
        }
        return from;
    }

    private void add(Region writer, Region reader, int bits, List<Region> parts) {
        List<Step> steps = Step.chained(writer.steps(), reader.steps());
        // Only steps can read half a byte, and nothing can write one.
        boolean wholeBytes =
                bits >= Byte.SIZE || (steps.isEmpty() ? written == null : !writer.isFill() && loops.writesPairs());
        if (!wholeBytes) {
            obstacle = Obstacle.HALF_BYTES;
        } else if (steps.size() > Step.MAX_CHAIN) {
            obstacle = Obstacle.STEPS;
        } else if (Step.withEntries(steps) > 1) {
            obstacle = Obstacle.SCALES;
        } else {
            parts.add(loops.toRegion("run", writer.source(), steps, reader.target(), bits));
        }
    }
}
