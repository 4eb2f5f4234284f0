package dev.tilework.examples;

import dev.tilework.DType;
import dev.tilework.Ops;
import dev.tilework.Padding;
import dev.tilework.Scalar;
import dev.tilework.Tensor;
import dev.tilework.TensorScope;
import java.util.ArrayList;
import java.util.List;

/** Images of different sizes become one NCHW batch: each is centred on grey, and the batch is turned to planes. */
public final class Letterbox {
    private static final Scalar GREY = Scalar.of(114);

    private Letterbox() {}

    /** Takes uint8 images of shape [height, width, 3]. One that is larger than the frame loses its edges. */
    public static Tensor batch(List<Tensor> images, long height, long width) {
        try (TensorScope scope = TensorScope.open()) {
            List<Tensor> framed = new ArrayList<>();
            for (Tensor image : images) {
                long rows = height - image.shape()[0];
                long columns = width - image.shape()[1];
                framed.add(Ops.pad(
                        image,
                        Padding.numpy(rows / 2, rows - rows / 2, columns / 2, columns - columns / 2, 0, 0),
                        GREY));
            }
            return scope.keep(Ops.cast(Ops.stack(framed, 0).permute(0, 3, 1, 2), DType.FLOAT32));
        }
    }
}
