package dev.tilework.internal.gpu;

import static java.lang.Math.ceilDiv;

import dev.tilework.internal.backend.Plan;
import dev.tilework.internal.backend.Template;
import dev.tilework.internal.move.Matrix;
import java.util.Optional;

/** The rules of the gather template. */
public final class Gather {
    private static final int MAX_PLANES = 4;

    private Gather() {}

    /** Two to four dense, aligned planes of single elements interleave in registers. */
    static Optional<Plan<GpuTiling>> inRegisters(Matrix matrix) {
        int phases = matrix.targetPhase();
        for (int input = 0; input < matrix.inputs(); input++) {
            phases |= matrix.phase(input);
        }
        boolean fits = matrix.inputs() >= 2
                && matrix.inputs() <= MAX_PLANES
                && phases == 0
                && Long.BYTES % matrix.width(0) == 0
                && matrix.denseInputs()
                && matrix.targetStride() == matrix.rowBytes();
        int blockBytes = matrix.inputs() * Geometry.THREADS * Geometry.VECTOR;
        return fits
                ? Optional.of(new Plan<>(
                        Template.GATHER,
                        "there are a few planes, whose vectors interleave in registers",
                        new GpuTiling.Planes(matrix),
                        ceilDiv(matrix.outputBytes(), blockBytes),
                        Geometry.THREADS,
                        blockBytes))
                : Optional.empty();
    }

    /** The rows after which a thread's word has the same pattern again: whole words, and a word for every thread. */
    public static int rowStep(int pitch) {
        int whole = Integer.BYTES / Integer.lowestOneBit(pitch | Integer.BYTES);
        return whole * Math.max(Geometry.THREADS * Integer.BYTES / (whole * pitch), 1);
    }

    /** For each output vector, as counted in the PTX. */
    static double instructions(int pitch, int unit, long rows) {
        int units = Integer.BYTES / Math.min(unit, Integer.BYTES);
        return 4 * (4 + 3 * units + (8 + 30.0 * units) / Math.max((double) rows / rowStep(pitch), 1));
    }
}
