package dev.tilework.internal.gpu;

import static java.lang.Math.ceilDiv;

import dev.tilework.internal.backend.Plan;
import dev.tilework.internal.backend.Template;
import dev.tilework.internal.move.Border;
import java.util.Optional;

/** Plans a bordered box whose runs are all aligned, in output order. */
final class PadPlanner {
    private PadPlanner() {}

    static Optional<Plan<GpuTiling>> aligned(Border border, GpuPolicy policy) {
        long vectors = border.outputBytes() / Geometry.VECTOR;
        long sourceVectors = (border.box().sourceEnd() - border.box().sourceStart()) / Geometry.VECTOR;
        boolean fits = border.unit() == Geometry.VECTOR
                && border.axes().size() > 1
                && border.axes().size() <= Geometry.MAX_PAD_AXES
                && border.row().extent() < 2 * policy.longRunBytes()
                && (border.row().kept() > Geometry.VECTOR || border.box().closerInSource() < 0)
                && Math.max(vectors, sourceVectors) < 2 * Geometry.MAX_SLOTS - Geometry.CHUNK_SLOTS;
        return fits
                ? Optional.of(new Plan<>(
                        Template.PAD_WIDE,
                        "every run is aligned, so each output vector is all input or all fill",
                        new GpuTiling.PadAligned(border),
                        ceilDiv(vectors, Geometry.CHUNK_SLOTS),
                        Geometry.THREADS,
                        0))
                : Optional.empty();
    }
}
