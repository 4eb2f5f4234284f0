package dev.tilework.examples;

import dev.tilework.Collation;
import dev.tilework.DType;
import dev.tilework.Device;
import dev.tilework.Ops;
import dev.tilework.Resize;
import dev.tilework.Scalar;
import dev.tilework.Tensor;
import dev.tilework.TensorScope;
import java.util.List;

/** Camera frames of different sizes become one normalised float32 batch of RGB planes, each resized to fit and centred on grey. */
public final class Letterbox {
    /** ImageNet's statistics for red, green and blue, on the scale of a byte. */
    private static final double[] MEAN = {123.675, 116.28, 103.53};

    private static final double[] STD = {58.395, 57.12, 57.375};

    /** The fill is not normalised, so this is the mean colour. */
    private static final Scalar GREY = Scalar.of(0);

    /** Rows of pixels, each a byte of blue, green and red. */
    public record BgrFrame(byte[] bgr, int height, int width) {
        public Tensor pixels() {
            return Tensor.viewOf(bgr, DType.UINT8, height, width, 3);
        }
    }

    private Letterbox() {}

    /** A batch of shape [frames, 3, side, side]. On a GPU the pixels cross as bytes in one upload, and one launch does the rest. */
    public static Tensor batch(List<BgrFrame> frames, int side, Device device) {
        try (TensorScope scope = TensorScope.open()) {
            return scope.keep(
                    batch(Ops.upload(frames.stream().map(BgrFrame::pixels).toList(), device), side));
        }
    }

    /** The same, of pixels that are on their device already. */
    public static Tensor batch(List<Tensor> pixels, int side) {
        try (TensorScope scope = TensorScope.open()) {
            List<Tensor> planes = pixels.stream()
                    .map(image -> image.resized(Resize.within(side, side), Resize.Filter.OPENCV_LINEAR)
                            .flip(2)
                            .permute(2, 0, 1)
                            .as(DType.FLOAT32)
                            .normalized(0, MEAN, STD))
                    .toList();
            return scope.keep(Ops.padAndStack(
                    planes, Collation.toShape(3, side, side).centred().withValue(GREY)));
        }
    }
}
