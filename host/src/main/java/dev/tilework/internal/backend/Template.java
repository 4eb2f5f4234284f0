package dev.tilework.internal.backend;

import dev.tilework.internal.move.ConcatMatrix;
import dev.tilework.internal.move.Move;
import dev.tilework.internal.move.Region;
import java.util.Locale;

/** The families of plans. The first seven are CANN's concat templates. */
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
    PAD_WIDE,
    PAD_NARROW,
    NDTRI_ALIGNED,
    NDTRI_UNALIGNED,
    NDTRI_STRIDED,
    CONVERT,
    RESAMPLE,
    LOOKUP,
    REDUCE,
    PRODUCT;

    /** Rows under this many bytes are gathered, when they are equal and not aligned. */
    public static final int GATHER_BELOW_BYTES = 128;

    /** Which of the four tiled templates a concat gets, on any device. */
    public static Template tiled(ConcatMatrix matrix, boolean aligned) {
        if (aligned) {
            return ALIGNED;
        }
        if (!matrix.equalWidths()) {
            return SCATTER;
        }
        return matrix.width(0) < GATHER_BELOW_BYTES ? GATHER : UNALIGNED_EQUAL;
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    /** Which template a move with steps gets, on any device. */
    public static Template converting(Move move, int alignment) {
        if (!move.isOnlyNdtri()) {
            return move.isIndexed() ? LOOKUP : move.resamples() ? RESAMPLE : CONVERT;
        }
        Region region = move.regions().getFirst();
        if (region.rank() > 0) {
            return NDTRI_STRIDED;
        }
        long bits = move.outputBytes()
                | (move.phases()[region.operand()] + region.sourceBytes(region.sourceOffset()))
                | (move.phases()[region.target()] + region.targetBytes(region.targetOffset()));
        return bits % alignment == 0 ? NDTRI_ALIGNED : NDTRI_UNALIGNED;
    }

    /** Why a move gets this template, unless its planner has more to say. */
    public String reason() {
        return switch (this) {
            case EMPTY -> "the output has no elements";
            case SIMT -> "there are many small inputs, so each is moved whole by one worker";
            case PURE_COPY -> "the runs are long enough to pass straight through, with no staging";
            case ALIGNED -> "the rows are short and aligned, so each input lands at its column of a tile";
            case UNALIGNED_EQUAL ->
                "the rows are equal and short but not aligned, so a tile is staged and copied row by row";
            case GATHER -> "the rows are equal, unaligned and under 128 bytes, so a tile is staged and gathered";
            case SCATTER -> "the rows are short, unequal and not aligned, so a tile is staged and scattered";
            case STRIDED_COPY -> "the operands are not plain matrices, so each region is walked by its own strides";
            case PAD_FILL -> "nothing is read, so the output is all fill";
            case PAD_WIDE -> "the rows are long, so input and fill move as separate runs";
            case PAD_NARROW -> "the rows are short, so input and fill meet in a tile";
            case NDTRI_ALIGNED -> "both tensors are dense, and their addresses and length are aligned";
            case NDTRI_UNALIGNED -> "both tensors are dense, but an address or the length is not aligned";
            case NDTRI_STRIDED -> "a tensor is strided, so it is walked run by run";
            case CONVERT -> "elements are converted on their way from input to output";
            case RESAMPLE -> "an image is resized, or read from YUV, on its way to the output";
            case LOOKUP -> "indices or a bitmap choose the elements on their way to the output";
            case REDUCE -> "an axis is summed or searched";
            case PRODUCT -> "two matrices are multiplied";
        };
    }
}
