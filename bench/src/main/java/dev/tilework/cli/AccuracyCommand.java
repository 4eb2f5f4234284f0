package dev.tilework.cli;

import static java.lang.Math.ceilDiv;

import dev.tilework.DType;
import dev.tilework.Device;
import dev.tilework.Ops;
import dev.tilework.Tensor;
import dev.tilework.TensorScope;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "accuracy", description = "Check float32 ndtri on every float in (0, 1), against float64 on the CPU.")
final class AccuracyCommand extends Printing {
    private static final int BATCH = 1 << 20;
    private static final double MAX_ULPS = 3;

    @Mixin
    DeviceOption deviceOption;

    @Option(names = "--every", paramLabel = "N", description = "Check only every Nth float.")
    int every = 1;

    @Override
    public Integer call() {
        if (every < 1) {
            throw new IllegalArgumentException("--every is " + every + "; use 1 or more");
        }
        Device device = deviceOption.device();
        long count = ceilDiv(Float.floatToRawIntBits(1) - 1, every);
        double worst = 0;
        float worstInput = 0;
        for (long done = 0; done < count; done += BATCH) {
            float[] inputs = new float[(int) Math.min(BATCH, count - done)];
            for (int i = 0; i < inputs.length; i++) {
                inputs[i] = Float.intBitsToFloat((int) (1 + (done + i) * every));
            }
            try (TensorScope _ = TensorScope.open()) {
                Tensor p = Tensor.of(inputs);
                float[] got = Ops.ndtri(p.to(device)).toFloatArray();
                double[] exact = Ops.ndtri(Ops.cast(p, DType.FLOAT64)).toDoubleArray();
                for (int i = 0; i < inputs.length; i++) {
                    double ulps = Math.abs(got[i] - exact[i]) / Math.scalb(1.0, Math.getExponent(exact[i]) - 23);
                    if (got[i] != exact[i] && !(ulps <= worst)) {
                        worst = Double.isNaN(ulps) ? Double.POSITIVE_INFINITY : ulps;
                        worstInput = inputs[i];
                    }
                }
            }
        }
        print("%d floats on %s: the largest error is %.3f ulp, at %s", count, device, worst, worstInput);
        return worst <= MAX_ULPS ? 0 : 1;
    }
}
