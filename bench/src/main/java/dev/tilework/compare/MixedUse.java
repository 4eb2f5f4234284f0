package dev.tilework.compare;

import dev.tilework.DType;
import dev.tilework.Device;
import dev.tilework.Ops;
import dev.tilework.Padding;
import dev.tilework.Scalar;
import dev.tilework.Tensor;
import dev.tilework.TensorScope;
import dev.tilework.bench.Inputs;
import java.util.List;

/** Runs every dtype and template, on native and on heap memory, as a real program's JVM would have before it is timed. */
final class MixedUse {
    private static boolean done;

    private MixedUse() {}

    static synchronized void ensure() {
        if (done) {
            return;
        }
        done = true;

        for (int round = 0; round < 3; round++) {
            for (DType dtype : DType.values()) {
                for (int width : new int[] {2, 6, 20, 64, 2000}) {
                    exercise(dtype, width, round == 1);
                }
            }
        }
    }

    private static void exercise(DType dtype, int width, boolean onHeap) {
        try (TensorScope _ = TensorScope.open()) {
            long rows = 64_000 / width;
            Tensor x = onHeap ? Inputs.onHeap(dtype, rows, width) : Tensor.zeros(Device.cpu(), dtype, rows, width);
            Ops.concat(List.of(x, x), 0);
            Ops.concat(List.of(x, x.slice(1, 0, 2), x), 1);
            Ops.pad(x, Padding.lastAxisFirst(2, 4, 1, 0));
            if (dtype.bits() >= 8) {
                Ops.stack(List.of(x, x, x), -1);
                x.permute(1, 0).contiguous();
            }
            if (dtype.name().contains("FLOAT") && dtype.bits() >= 16) {
                x.copyFrom(Tensor.full(Device.cpu(), dtype, Scalar.of(0.3), rows, width));
                Ops.ndtri(x);
            }
        }
    }
}
