package dev.tilework.bench.job;

import dev.tilework.DType;
import dev.tilework.Device;
import dev.tilework.Tensor;
import dev.tilework.TensorScope;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.function.Supplier;

/** One video frame, in a Java array, to a model's float32 planes. */
public abstract sealed class FrameJob implements Job permits LetterboxJob, CropJob {
    final byte[] pixels;
    final int height;
    final int width;
    final int side;
    final ByteBuffer planes;

    FrameJob(int bytes, int height, int width, int side) {
        this.height = height;
        this.width = width;
        this.side = side;
        pixels = new byte[bytes];
        new Random(1).nextBytes(pixels);
        planes = Job.direct(3 * side * side * Float.BYTES);
    }

    /** From the frame's bytes as a vector. With no {@code out} the result is new. */
    abstract Tensor prepare(Tensor frame, Tensor out);

    public ByteBuffer pixels() {
        return ByteBuffer.wrap(pixels).asReadOnlyBuffer();
    }

    public int height() {
        return height;
    }

    public int width() {
        return width;
    }

    public int side() {
        return side;
    }

    private Tensor scoped(Supplier<Tensor> frame, Tensor out) {
        try (TensorScope scope = TensorScope.open()) {
            Tensor result = prepare(frame.get(), out);
            return out == null ? scope.keep(result) : out;
        }
    }

    private Tensor on(Device device) {
        return Tensor.viewOf(pixels, DType.UINT8).to(device);
    }

    @Override
    public List<Tensor> run(Device device) {
        return List.of(scoped(() -> on(device), null));
    }

    @Override
    public Optional<Runnable> intoKeptOutput() {
        Tensor out = Tensor.viewOf(planes, DType.FLOAT32, 1, 3, side, side);
        return Optional.of(() -> scoped(() -> on(Device.cpu()), out));
    }

    @Override
    public Optional<Supplier<Tensor>> resident(Device device) {
        Tensor frame = on(device);
        return Optional.of(() -> scoped(() -> frame, null));
    }
}
