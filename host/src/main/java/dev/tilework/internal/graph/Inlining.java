package dev.tilework.internal.graph;

import dev.tilework.internal.move.Dims;
import dev.tilework.internal.move.Region;
import dev.tilework.internal.move.Step;
import java.util.ArrayList;
import java.util.List;

/** Fuses two ops: it turns a region that reads a value into regions that read what that value's own regions read. */
final class Inlining {
    /** With more regions, a reader finds those that it touches by a binary search. */
    private static final int FEW = 16;

    private final Trace trace;
    private final Value value;
    private final List<Region> writers;
    private final Dims loops = new Dims();

    /** Null if one region writes all of the value from the same positions of its source, whatever their shapes. */
    private final Box[] written;

    /** The axis along which the writers lie in order, as those of a join do, or -1. */
    private final int axis;

    private Reason obstacle;

    /** The regions must be strided or fills. */
    Inlining(Trace trace, Value value, List<Region> writers) {
        this.trace = trace;
        this.value = value;
        this.writers = writers;
        boolean inOrder = writers.size() == 1
                && writers.getFirst().rank() == 0
                && !writers.getFirst().isFill();
        written = inOrder ? null : new Box[writers.size()];
        for (int i = 0; !inOrder && i < written.length; i++) {
            written[i] = Box.written(writers.get(i), value);
            obstacle = written[i] == null ? Reason.GAPS : obstacle;
        }
        int ordered = writers.size() <= FEW || obstacle != null
                ? -1
                : value.view().layout().rank() - 1;
        while (ordered >= 0 && !isOrderedOn(ordered)) {
            ordered--;
        }
        axis = ordered;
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
    Reason obstacle() {
        return obstacle;
    }

    /** The regions that do the reader's work. They are of no use once there is an {@link #obstacle}. */
    List<Region> inline(Region reader) {
        List<Region> parts = new ArrayList<>(1);
        int bits = trace.bits(reader);
        if (written == null) {
            Region writer = writers.getFirst();
            long source = writer.inElements(writer.sourceOffset(), value.bits())
                    + reader.inElements(reader.sourceOffset(), bits);
            loops.from(
                    source, reader.inElements(reader.targetOffset(), bits), writer.firstEntry() + reader.firstEntry());
            reader.dims(bits).forEach(dim -> loops.add(dim.extent(), dim.source(), dim.target(), dim.entry()));
            add(writer, reader, parts);
        } else if (obstacle == null) {
            Box read = Box.read(reader, value, bits);
            obstacle = read == null ? Reason.RESHAPED : null;
            for (int i = obstacle == null ? firstTouched(read) : 0;
                    obstacle == null
                            && i < written.length
                            && (axis < 0 || written[i].start()[axis] <= read.last(axis));
                    i++) {
                Region writer = writers.get(i);
                Box box = written[i];
                read.clip(box, 0, part -> {
                    part.through(box, writer.isFill(), loops);
                    add(writer, reader, parts);
                });
            }
        }
        return parts;
    }

    /** How many writers a reader is compared with, besides those that it touches. */
    int searched() {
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

    private void add(Region writer, Region reader, List<Region> parts) {
        List<Step> steps = Step.chained(writer.steps(), reader.steps());
        int bits = trace.bits(reader);
        // Only steps can read half a byte, and nothing can write one.
        boolean wholeBytes =
                bits >= Byte.SIZE || (steps.isEmpty() ? written == null : !writer.isFill() && loops.writesPairs());
        if (!wholeBytes) {
            obstacle = Reason.HALF_BYTES;
        } else if (steps.size() > Step.MAX_CHAIN) {
            obstacle = Reason.STEPS;
        } else if (Step.withEntries(steps) > 1) {
            obstacle = Reason.SCALES;
        } else {
            parts.add(loops.toRegion("run", writer.source(), steps, reader.target(), bits));
        }
    }
}
