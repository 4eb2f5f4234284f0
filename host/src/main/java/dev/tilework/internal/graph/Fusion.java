package dev.tilework.internal.graph;

import dev.tilework.internal.layout.Layout;
import dev.tilework.internal.move.Inlining;
import dev.tilework.internal.move.Move;
import dev.tilework.internal.move.Region;
import dev.tilework.internal.move.RowAlignment;
import dev.tilework.internal.move.Source;
import dev.tilework.internal.move.Work;
import dev.tilework.internal.op.Transform;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Decides which values exist in memory. It starts with the regions that write the outputs, and visits the values from last to first. A
 * value is fused by inlining it into the regions that read it. Otherwise it is stored, and its own regions become readers.
 */
final class Fusion {
    /** Each region of the trace pays for this many attempts to inline a value, which keeps the pass linear. */
    private static final int CREDIT_PER_REGION = 16;

    /** Planners look for patterns among neighbouring regions, so an op's order is kept, and the parts of each region go by position. */
    private static final Comparator<Reader> IN_ORDER = Comparator.comparingInt(Reader::order)
            .thenComparingLong(reader -> reader.region.targetBytes(reader.region.targetOffset()));

    /** The jobs, in an order in which they can run, and what became of each value that is needed, by its number. */
    record Result(List<WriteJob> jobs, Fate[] fates) {
        /** That of the value in which an operand lies. */
        Location location(Trace trace, int operand) {
            return fates[trace.value(operand).number()].location;
        }
    }

    /**
     * What became of a value. A fused one has no location.
     *
     * @param unplaced why it is not placed, if that was tried
     * @param users the value that it is placed in, or those that it is fused into
     */
    record Fate(Location location, Reason reason, Reason unplaced, List<Value> users) {}

    /** Where a stored value lies: in the memory of a run's tensor or of another value, or in its own in the workspace. */
    record Location(Value block, Layout layout) {}

    /** The writing of one stored value or one output: the op's own work, or a move with all that was fused into it. */
    record WriteJob(Trace.RecordedOp op, Value value, Work work, boolean runsAlone) {}

    /** A region of a job, which descends from the job's own region of this number. */
    private record Reader(OpenJob job, int order, Region region) {}

    /** A job whose regions are still being replaced. */
    private static final class OpenJob {
        final Trace.RecordedOp op;
        final Value value;
        final boolean runsAlone;
        final List<Reader> settled = new ArrayList<>();
        Work work;

        /** Whether only views have been fused into it. */
        boolean plain = true;

        boolean isCut;

        OpenJob(Trace.RecordedOp op, Value value, boolean runsAlone) {
            this.op = op;
            this.value = value;
            this.runsAlone = runsAlone;
        }
    }

    private final Trace trace;
    private final FusionCost costs;
    private final boolean fuses;
    private final Fate[] fates;
    private final List<List<Reader>> readers = new ArrayList<>();

    /** The values that work other than a strided region reads. */
    private final BitSet readInMemory = new BitSet();

    private final List<OpenJob> jobs = new ArrayList<>();
    private long credit;

    private Fusion(Trace trace, boolean fuses, boolean onGpu) {
        this.trace = trace;
        this.fuses = fuses;
        costs = new FusionCost(trace, onGpu);
        fates = new Fate[trace.operands().size()];
        trace.operands().forEach(_ -> readers.add(new ArrayList<>(2)));
    }

    static Result of(Trace trace, boolean fuses, boolean onGpu) {
        Fusion pass = new Fusion(trace, fuses, onGpu);
        for (Value tensor : trace.tensors()) {
            pass.fates[tensor.number()] =
                    new Fate(new Location(tensor, tensor.view().layout()), null, null, List.of());
        }
        trace.ops().reversed().forEach(pass::visit);
        return new Result(pass.jobs.reversed().stream().map(pass::finish).toList(), pass.fates);
    }

    private void visit(Trace.RecordedOp op) {
        // A batch's mask checks the offsets for its values too.
        boolean whole = op.results().size() > 1
                && !trace.isStrided(op.results().getFirst())
                && op.results().stream().anyMatch(this::isRead);
        for (Value value : op.results().reversed()) {
            if (value.call() == null) {
                open(new OpenJob(op, value, false), fates[value.number()]);
            } else if (whole || isRead(value)) {
                decide(op, value);
            }
        }
    }

    private boolean isRead(Value value) {
        return readInMemory.get(value.number()) || !readers.get(value.number()).isEmpty();
    }

    /** Starts a job with the op's own work, for a value that lies as its fate says. */
    private void open(OpenJob job, Fate fate) {
        jobs.add(job);
        fates[job.value.number()] = fate;
        job.work = trace.work(job.op, job.value, fate.location.layout);
        if (job.work instanceof Move move) {
            for (int i = 0; i < move.regions().size(); i++) {
                add(new Reader(job, i, move.regions().get(i)));
            }
        } else {
            IntStream.of(job.op.numbers()).limit(job.op.firstResult()).forEach(this::readInMemory);
        }
    }

    private void add(Reader reader) {
        Source source = reader.region.source();
        if (!(source instanceof Source.Strided(int operand))) {
            source.forEachOperand(this::readInMemory);
        } else if (trace.value(operand).call() != null) {
            readers.get(operand).add(reader);
            return;
        }
        reader.job.settled.add(reader);
    }

    private void readInMemory(int operand) {
        readInMemory.set(trace.value(operand).number());
    }

    private void decide(Trace.RecordedOp op, Value value) {
        List<Reader> own = readers.get(value.number());
        List<Region> regions = regionsOf(own);
        List<List<Region>> parts = new ArrayList<>(own.size());
        List<Value> users = new ArrayList<>(own.size());
        boolean isView = trace.isView(value);
        Reason reason = own.size() == 1 && !isView && isOutput(value, own.getFirst())
                ? Reason.OUTPUT
                : obstacle(value, regions, parts);
        if (reason != null) {
            store(op, value, reason);
            return;
        }
        for (int i = 0; i < own.size(); i++) {
            Reader reader = own.get(i);
            reader.job.plain &= isView;
            users.add(reader.job.value);
            reader.job.isCut |= parts.get(i).size() > 1;
            parts.get(i).forEach(part -> add(new Reader(reader.job, reader.order, part)));
        }
        Reason why = trace.elements(regions) > (double) value.size() ? Reason.CHEAP : Reason.READ_ONCE;
        fates[value.number()] = new Fate(null, isView ? Reason.VIEW : why, null, users);
    }

    private static List<Region> regionsOf(List<Reader> readers) {
        List<Region> regions = new ArrayList<>(readers.size());
        readers.forEach(reader -> regions.add(reader.region));
        return regions;
    }

    /** Why the value cannot be fused. If it can, this is null, and the list has what each reader becomes. */
    private Reason obstacle(Value value, List<Region> regions, List<List<Region>> parts) {
        if (!fuses && !trace.isView(value)) {
            return Reason.FUSION_OFF;
        }
        if (!trace.isStrided(value) || readInMemory.get(value.number())) {
            return trace.isStrided(value) ? Reason.READ_IN_MEMORY : Reason.COMPUTED;
        }
        credit += CREDIT_PER_REGION * (trace.regions(value).size() + 1L);
        Inlining inlining = new Inlining(value.view(), trace.regions(value));
        for (Region region : regions) {
            if (credit <= 0) {
                return Reason.PIECES;
            }
            parts.add(inlining.inline(region, trace.bits(region)));
            credit -= Math.max(parts.getLast().size(), inlining.searched());
            if (inlining.obstacle() != null) {
                return Reason.valueOf(inlining.obstacle().name());
            }
        }
        return fuses ? costs.against(value, regions, parts) : null;
    }

    /** Whether the reader writes an output that is this value, perhaps reshaped. */
    private static boolean isOutput(Value value, Reader reader) {
        OpenJob job = reader.job;
        Layout place = job.value.call() == null && job.plain ? reader.region.placeOf(value.view(), 0) : null;
        return place != null
                && (place.isDense() || (job.op.numbers()[0] == value.number() && job.op.views()[0].isContiguous()));
    }

    private void store(Trace.RecordedOp op, Value value, Reason reason) {
        OpenJob job = new OpenJob(op, value, reason != Reason.OUTPUT && costs.wantsOwnLaunch(value));
        boolean dense = job.runsAlone || readInMemory.get(value.number()) || !(op.operation() instanceof Transform);
        List<Reader> own = readers.get(value.number());
        Reason unplaced = fuses ? Reason.NOT_WHOLE : null;
        for (int chosen = 0; chosen < own.size(); chosen++) {
            Reader host = own.get(chosen);
            boolean output = isOutput(value, host);
            Location around = fates[host.job.value.number()].location;
            Layout place = fuses || output ? host.region.placeOf(value.view(), around.layout.offset()) : null;
            unplaced = place == null ? unplaced : NoTaskPass.obstacle(value, place, output, dense);
            if (place == null || unplaced != null) {
                continue;
            }
            List<Region> moved = NoTaskPass.readFrom(place, trace, value, regionsOf(own));
            if (moved == null) {
                unplaced = Reason.NOT_DENSE;
                break;
            }
            for (int i = 0; i < own.size(); i++) {
                if (i != chosen) {
                    own.get(i).job.settled.add(new Reader(own.get(i).job, own.get(i).order, moved.get(i)));
                }
            }
            open(job, new Fate(new Location(around.block, place), reason, null, List.of(host.job.value)));
            return;
        }
        own.forEach(reader -> reader.job.settled.add(reader));
        open(job, new Fate(new Location(value, value.view().layout()), reason, unplaced, List.of()));
    }

    private WriteJob finish(OpenJob job) {
        if (!(job.work instanceof Move own)) {
            return new WriteJob(job.op, job.value, job.work, true);
        }
        job.settled.sort(IN_ORDER);
        int bits = job.value.bits();
        List<Region> regions = job.isCut ? RowAlignment.aligned(regionsOf(job.settled), bits) : regionsOf(job.settled);
        Move.Origin origin = job.plain ? own.origin() : new Move.Origin(false, 1, Math.max(bits / Byte.SIZE, 1));
        return new WriteJob(job.op, job.value, new Move(regions, own.phases(), origin), job.runsAlone);
    }
}
