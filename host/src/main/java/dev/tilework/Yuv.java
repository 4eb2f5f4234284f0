package dev.tilework;

import dev.tilework.internal.image.YuvMatrix;
import dev.tilework.internal.layout.Arguments;
import dev.tilework.internal.layout.Shapes;
import dev.tilework.internal.runtime.Handle;
import dev.tilework.internal.runtime.Pictures;

/**
 * The colour standard of a video frame. Each method gives a converted view of uint8 [height, width, 3], in RGB order. No work
 * is done until an op reads it, and a resize of it converts only the pixels that it needs.
 */
public enum Yuv {
    /** Standard-definition video, with Y from 16 to 235. It has the bits of OpenCV's {@code COLOR_YUV2RGB_NV12}. */
    BT601,
    /** JPEG and most phone cameras, with Y from 0 to 255. It rounds down, as Pillow's {@code YCbCr} does. */
    BT601_FULL,
    /** High-definition video, with Y from 16 to 235. */
    BT709,
    /** High-definition video, with Y from 0 to 255. */
    BT709_FULL;

    /**
     * From three uint8 matrices on one device, which may be any views. On each axis U and V are as long as Y, or half as long,
     * rounded up. Their samples are then repeated.
     */
    public Tensor toRgb(Tensor y, Tensor u, Tensor v) {
        String op = "toRgb";
        long[] size = plane("Y", y, y);
        if (!Shapes.isOpen(size)) {
            Resize.requireSides(op, "Y", size[0], size[1]);
        }
        long[] chroma = plane("U", u, y);
        long[] ofV = plane("V", v, y);
        boolean fits = true;
        for (int axis = 0; axis < 2; axis++) {
            fits &= Shapes.agree(chroma[axis], ofV[axis])
                    && (Shapes.agree(chroma[axis], size[axis]) || chroma[axis] == half(size[axis]));
        }
        if (!fits) {
            throw new IllegalArgumentException(op + ": U has shape " + Shapes.text(chroma) + " and V "
                    + Shapes.text(v.shape()) + ", but with Y of " + Shapes.text(size) + " they must be alike, with "
                    + size[0] + " or " + half(size[0]) + " rows and " + size[1] + " or " + half(size[1]) + " columns");
        }
        return y.own(Pictures.rgb(op, matrix(), y.handle, u.handle, v.handle));
    }

    /** From a uint8 frame that has Y and then pairs of U and V at half size: a vector, or OpenCV's [height * 3 / 2, width]. */
    public Tensor nv12ToRgb(Tensor frame, long height, long width) {
        return packed("nv12ToRgb", frame, height, width, 2, 1);
    }

    /** As {@link #nv12ToRgb}, from a frame that has Y, then all of U and then all of V. */
    public Tensor i420ToRgb(Tensor frame, long height, long width) {
        return packed("i420ToRgb", frame, height, width, 1, half(height) * half(width));
    }

    private Tensor packed(String op, Tensor frame, long height, long width, long chromaStride, long fromUToV) {
        requireBytes(op, "the frame", frame);
        Resize.requireSides(op, "the size", height, width);
        long[] chroma = {half(height), half(width)};
        long bytes = height * width + 2 * chroma[0] * chroma[1];
        if (!Shapes.agree(frame.size(), bytes)) {
            throw new IllegalArgumentException(op + ": a frame of " + height + " x " + width + " has " + bytes
                    + " bytes, but shape " + Shapes.text(frame.shape()) + " has " + frame.size()
                    + "; if its rows are padded, give toRgb the planes as strided views");
        }
        long[] strides = {chroma[1] * chromaStride, chromaStride};
        try (Handle vector = frame.handle.reshape(op, new long[] {bytes});
                Handle y =
                        vector.restrided(op, all -> all.strided(0, new long[] {height, width}, new long[] {width, 1}));
                Handle u = vector.restrided(op, all -> all.strided(height * width, chroma, strides));
                Handle v = vector.restrided(op, all -> all.strided(height * width + fromUToV, chroma, strides))) {
            return frame.own(Pictures.rgb(op, matrix(), y, u, v));
        }
    }

    private static long[] plane(String name, Tensor plane, Tensor y) {
        requireBytes("toRgb", name, plane);
        if (plane.rank() != 2) {
            throw new IllegalArgumentException(
                    "toRgb: " + name + " has shape " + Shapes.text(plane.shape()) + "; a plane is [height, width]");
        }
        if (plane.device() != y.device()) {
            throw new IllegalArgumentException("toRgb: " + name + " is on " + plane.device() + ", but Y is on "
                    + y.device() + "; call to(device) first");
        }
        return plane.shape();
    }

    private static void requireBytes(String op, String name, Tensor tensor) {
        Arguments.given(op, name, tensor).handle.spec().requirePlain(op);
        if (tensor.dtype() != DType.UINT8) {
            throw new IllegalArgumentException(op + ": " + name + " has dtype " + tensor.dtype()
                    + ", not uint8; give DType.UINT8 when you make it");
        }
    }

    private static long half(long length) {
        return (length + 1) / 2;
    }

    private YuvMatrix matrix() {
        return switch (this) {
            case BT601 -> YuvMatrix.BT601;
            case BT601_FULL -> YuvMatrix.BT601_FULL;
            case BT709 -> YuvMatrix.BT709;
            case BT709_FULL -> YuvMatrix.BT709_FULL;
        };
    }
}
