package dev.tilework.internal.plan;

import java.util.Locale;

/** The kernel variants that a planner chooses among. */
public enum Template {
    EMPTY,
    SIMT,
    PURE_COPY,
    ALIGNED,
    UNALIGNED_EQUAL,
    GATHER,
    SCATTER,
    STRIDED_COPY,
    PAD_FILL,
    PAD_COPY,
    PAD_WIDE,
    PAD_NARROW,
    NDTRI_ALIGNED,
    NDTRI_UNALIGNED,
    NDTRI_STRIDED,
    CAST,
    MATMUL;

    /** Rows under this many bytes are gathered, when they are equal and not aligned. */
    static final int GATHER_BELOW_BYTES = 128;

    /** Which of the four tiled templates a concat gets, on any profile. */
    static Template tiled(ConcatProblem problem, int alignment) {
        if (problem.unit(alignment) == alignment) {
            return ALIGNED;
        }
        if (!problem.equalWidths()) {
            return SCATTER;
        }
        return problem.width(0) < GATHER_BELOW_BYTES ? GATHER : UNALIGNED_EQUAL;
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
