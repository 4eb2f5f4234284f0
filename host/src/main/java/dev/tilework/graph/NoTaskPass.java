package dev.tilework.graph;

import dev.tilework.internal.layout.Layout;
import dev.tilework.internal.move.View;

/**
 * Finds the memory of a value that must be stored. If a consumer would only copy it somewhere, it is made there, and the consumer has that
 * much less to do. Only where the bytes land decides, so this holds for nested joins and for FRACTAL_NZ alike.
 */
final class NoTaskPass {
    /** A producer that writes shorter runs than this loses more than the copy would cost. */
    static final long MIN_STRIDED_RUN_BYTES = 256;

    private NoTaskPass() {}

    /** Gives the value its location and its job, which has no requests yet. Unless {@code anywhere}, only an output takes it. */
    static void store(Value value, boolean anywhere) {
        value.unplaced = anywhere ? Reason.NOT_WHOLE : null;
        for (Request request : value.requests) {
            value.mustBeDense |= !request.keepsBytesWhole(request.demand) && !isOutput(value, request);
        }
        for (Request request : value.requests) {
            Layout place = anywhere || isOutput(value, request) ? place(value, request) : null;
            Reason obstacle = place == null ? value.unplaced : obstacle(value, place, isOutput(value, request));
            if (place != null && obstacle == null) {
                settle(value, new Location(request.job.target.block(), new View(value.spec, place)));
                value.job.host = request.job;
                request.demand = null;
                return;
            }
            value.unplaced = obstacle;
        }
        storeApart(value);
    }

    static void storeApart(Value value) {
        settle(value, new Location(Block.inWorkspace(value.spec.bytes()), value.dense));
    }

    private static void settle(Value value, Location location) {
        value.location = location;
        value.job = new Job(value, location, -1);
    }

    /** Whether the request is for an output that is this value, perhaps reshaped. */
    static boolean isOutput(Value value, Request request) {
        if (request.job.output < 0 || request.job.absorbed) {
            return false;
        }
        Layout place = place(value, request);
        return place != null && (request.job.value == value || place.isDense());
    }

    private static Layout place(Value value, Request request) {
        return request.demand.asLayout(value.dense.layout().shape()).orElse(null);
    }

    private static Reason obstacle(Value value, Layout place, boolean output) {
        boolean halves = value.spec.type().bits() < Byte.SIZE;
        if (place.isDense()) {
            return halves && place.offset() % 2 != 0 ? Reason.SPLIT_BYTE : null;
        }
        if (value.mustBeDense || (halves && !output)) {
            return Reason.NOT_DENSE;
        }
        return output || place.run() * value.spec.type().wholeBytes() >= MIN_STRIDED_RUN_BYTES
                ? null
                : Reason.SHORT_RUNS;
    }
}
