package dev.tilework.graph;

import dev.tilework.internal.layout.Layout;
import dev.tilework.internal.move.Demand;
import dev.tilework.internal.move.Patch;
import dev.tilework.internal.move.Patches;
import dev.tilework.internal.move.Step;
import dev.tilework.internal.move.View;
import dev.tilework.internal.op.Join;
import dev.tilework.internal.op.Reshape;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/**
 * Decides which values exist in memory. It starts with a request for each output, and visits the values from last to first. A value is
 * fused by handing its requests on to its inputs. Otherwise it is stored, and becomes a job with requests of its own.
 */
final class Fusion {
    /** Each patch of the graph pays for this many attempts to hand a request on, which keeps the pass linear. */
    private static final int CREDIT_PER_PATCH = 16;

    private final boolean fuses;
    private final FusionCost costs;
    private final boolean explains;
    private final List<Job> jobs = new ArrayList<>();
    private final List<Demand> scratch = new ArrayList<>();
    private long credit;

    /** What a request asks of one of a value's inputs. */
    record Part(Request whole, Demand demand, Value source) {}

    private Fusion(Dataflow flow, boolean explains) {
        fuses = flow.fuses();
        costs = flow.costs();
        this.explains = explains;
    }

    /** The jobs, in an order in which they can run. The views are of the run's inputs, and then of its outputs. */
    static List<Job> jobs(Dataflow flow, Value[] values, View[] views, boolean explains) {
        Fusion pass = new Fusion(flow, explains);
        for (Value value : values) {
            if (value != null) {
                value.cost = pass.costs.ofMaking(value);
            }
        }
        for (int i = flow.outputs().size() - 1; i >= 0; i--) {
            int tensor = flow.inputs().size() + i;
            pass.copy(
                    values[flow.outputs().get(i).id],
                    new Location(Block.ofTensor(tensor), views[tensor].fromFirstByte()),
                    i);
        }
        for (int id = values.length - 1; id >= 0; id--) {
            Value value = values[id];
            if (value != null && (value.mustBeDense || !value.requests.isEmpty())) {
                pass.decide(value);
            }
        }
        for (Value value : values) {
            if (value != null && value.op instanceof Reshape && value.stored != null) {
                Value input = value.inputs[0];
                value.location = new Location(
                        input.location.block(),
                        input.location.view().reshaped(value.spec.shape()).orElseThrow());
                value.job = input.job;
            }
        }
        pass.jobs.forEach(Bands::align);
        return pass.jobs.reversed();
    }

    private void copy(Value value, Location target, int output) {
        if (value.size() > 0) {
            jobs.add(new Job(value, target, output));
            jobs.getLast().add(Demand.whole(target.layout()), value);
        }
    }

    private void decide(Value value) {
        credit += CREDIT_PER_PATCH * (value.patches.size() + 1L);
        if (value.op == null) {
            read(value);
        } else if (value.op instanceof Reshape) {
            reshape(value);
        } else {
            List<Part> parts = new ArrayList<>();
            value.stored = obstacle(value, parts);
            if (value.stored == null) {
                handOn(value, parts);
            } else {
                store(value);
            }
        }
    }

    /** An input is read where it lies, unless that cannot be done. */
    private void read(Value input) {
        Location given = input.location;
        input.stored = input.mustBeDense && !given.view().isContiguous() ? Reason.RESHAPED : null;
        for (int i = 0; i < input.requests.size() && given.view().isConverted(); i++) {
            List<Step> steps = input.requests.get(i).demand.steps();
            if (!given.view().hasRoomFor(steps)) {
                input.stored = tooLong(Step.chained(given.view().steps(), steps));
            }
        }
        for (int i = 0; i < input.requests.size() && input.spec.type().bits() >= Byte.SIZE; i++) {
            Request request = input.requests.get(i);
            if (!request.keepsBytesWhole(request.demand) && !given.view().isContiguous()) {
                input.stored = Reason.HALF_BYTES;
            }
        }
        if (input.stored != null) {
            NoTaskPass.storeApart(input);
            input.job.add(Demand.whole(input.dense.layout()), Value.given(input.node, given));
            jobs.add(input.job);
        }
    }

    /** A reshape is never copied. Requests that are no grid in the input's shape read it as a view of a dense input. */
    private void reshape(Value value) {
        Value input = value.inputs[0];
        List<Part> parts = new ArrayList<>();
        for (int i = 0; i < value.requests.size() && credit > 0; i++, credit--) {
            Request request = value.requests.get(i);
            Demand demand = request.demand
                    .reshaped(value.dense.layout(), input.dense.layout())
                    .orElse(null);
            if (demand != null
                    && (request.keepsBytesWhole(demand)
                            || demand.asLayout(input.spec.shape())
                                    .filter(Layout::isDense)
                                    .isPresent())) {
                parts.add(new Part(request, demand, input));
            }
        }
        if (value.mustBeDense || parts.size() < value.requests.size()) {
            value.stored = Reason.RESHAPED;
            input.mustBeDense = true;
        }
        handOn(value, parts);
    }

    /** Why the value cannot be fused. If it can, this is null, and the list has what each request becomes. */
    private Reason obstacle(Value value, List<Part> parts) {
        if (value.requests.size() == 1 && NoTaskPass.isOutput(value, value.requests.getFirst())) {
            return Reason.OUTPUT;
        }
        if (!fuses && !value.isView()) {
            return Reason.FUSION_OFF;
        }
        if (value.mustBeDense) {
            return Reason.RESHAPED;
        }
        Patches patches = new Patches(value.patches, value.dense.layout().rank());
        for (Request request : value.requests) {
            int first = parts.size();
            for (Patch patch : patches.near(request.demand)) {
                Reason reason =
                        addThrough(patch, request, patch.source() < 0 ? null : value.inputs[patch.source()], parts);
                if (reason != null) {
                    return reason;
                }
            }
            if (value.op instanceof Join && parts.size() > first + 1) {
                // Planners know a join by parts that lie side by side, and a flip would turn them around.
                parts.subList(first, parts.size()).sort(Comparator.comparingLong(part -> part.demand.lowestTarget()));
            }
        }
        return fuses ? costs.against(value, parts) : null;
    }

    private Reason addThrough(Patch patch, Request request, Value source, List<Part> parts) {
        if (!patch.isBox()) {
            return Reason.GAPS;
        }
        if (credit <= 0) {
            return Reason.PIECES;
        }
        scratch.clear();
        request.demand.addThrough(patch, scratch);
        credit -= Math.max(scratch.size(), 1);
        for (Demand demand : scratch) {
            Reason reason = request.keepsBytesWhole(demand) ? tooLong(demand.steps()) : Reason.HALF_BYTES;
            if (reason != null) {
                return reason;
            }
            parts.add(new Part(request, demand, source));
        }
        return null;
    }

    private static Reason tooLong(List<Step> steps) {
        return steps.size() > Step.MAX_CHAIN ? Reason.STEPS : Step.withEntries(steps) > 1 ? Reason.SCALES : null;
    }

    private void handOn(Value value, List<Part> parts) {
        if (explains) {
            value.noteFusion(parts.stream().map(part -> part.whole.job).toList());
        }
        Request latest = null;
        for (int i = 0; i < parts.size(); i++) {
            Part part = parts.get(i);
            boolean cuts = i > 0 && parts.get(i - 1).whole == part.whole;
            part.whole.job.isCut |= cuts;
            latest = cuts ? latest.insertAfter() : part.whole;
            latest.ask(part.demand, part.source);
            latest.job.absorbed |= !value.isView();
        }
    }

    private void store(Value value) {
        boolean alone = value.stored != Reason.OUTPUT && costs.wantsOwnLaunch(value);
        value.mustBeDense |= alone;
        NoTaskPass.store(value, fuses);
        value.job.runsAlone = alone;
        for (Patch patch : value.patches) {
            value.job.add(
                    patch.into(value.location.layout()), patch.source() < 0 ? null : value.inputs[patch.source()]);
        }
        jobs.add(value.job);
    }
}
