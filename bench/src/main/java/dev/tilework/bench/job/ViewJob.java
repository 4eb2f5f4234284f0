package dev.tilework.bench.job;

import dev.tilework.Device;
import dev.tilework.Ops;
import dev.tilework.Tensor;
import dev.tilework.TensorScope;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.function.Supplier;

/** A job that is some ops on views of Java arrays. */
public abstract class ViewJob implements Job {
    /** Host views, which hold no memory. */
    public abstract List<Tensor> inputs();

    /** The results for these inputs, which are on any one device. {@code out} is null, or has a tensor for each result. */
    public abstract List<Tensor> apply(List<Tensor> inputs, List<Tensor> out);

    /** Those that the job must read and write. */
    public abstract long bytesTouched();

    @Override
    public List<Tensor> run(Device device) {
        try (TensorScope scope = TensorScope.open()) {
            return apply(device.isCuda() ? Ops.upload(inputs(), device) : inputs(), null).stream()
                    .map(scope::keep)
                    .toList();
        }
    }

    @Override
    public Optional<Runnable> intoKeptOutput() {
        List<Tensor> inputs = inputs();
        List<Tensor> out = new ArrayList<>();
        for (Tensor result : run(Device.cpu())) {
            int bytes = Math.toIntExact(result.size() * result.dtype().bits() / Byte.SIZE);
            out.add(Tensor.viewOf(Job.direct(bytes), result.dtype(), result.shape()));
            result.close();
        }
        return Optional.of(() -> {
            try (TensorScope _ = TensorScope.open()) {
                apply(inputs, out);
            }
        });
    }

    @Override
    public Optional<Supplier<Tensor>> resident(Device device) {
        List<Tensor> there = Ops.upload(inputs(), device);
        return Optional.of(() -> {
            try (TensorScope scope = TensorScope.open()) {
                return scope.keep(apply(there, null).getFirst());
            }
        });
    }

    static float[] floats(Random random, int count) {
        float[] values = new float[count];
        for (int i = 0; i < count; i++) {
            values[i] = (float) random.nextGaussian();
        }
        return values;
    }
}
