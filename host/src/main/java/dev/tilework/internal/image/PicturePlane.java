package dev.tilework.internal.image;

/** Where the samples of one plane lie. Strides count bytes. A shift is 1 on an axis where two pixels share a sample. */
public record PicturePlane(long rowStride, long columnStride, int rowShift, int columnShift) {
    PicturePlane transposed() {
        return new PicturePlane(columnStride, rowStride, columnShift, rowShift);
    }
}
