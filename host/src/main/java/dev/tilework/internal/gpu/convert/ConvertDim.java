package dev.tilework.internal.gpu.convert;

/**
 * One dim of a {@link ConvertRegion}.
 *
 * @param positionStride 0, except in the dim that counts the parts of a row that has been cut. There it is a part's elements
 */
public record ConvertDim(long extent, long sourceStride, long targetStride, long entryStride, int positionStride) {}
