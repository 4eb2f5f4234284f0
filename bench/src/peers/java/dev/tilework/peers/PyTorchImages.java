package dev.tilework.peers;

import dev.tilework.bench.job.ImageJob;
import dev.tilework.compare.Contender;
import dev.tilework.examples.Letterbox;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import org.bytedeco.javacpp.BytePointer;
import org.bytedeco.javacpp.PointerScope;
import org.bytedeco.pytorch.Scalar;
import org.bytedeco.pytorch.Tensor;
import org.bytedeco.pytorch.global.torch;

/** The image job with no temporary: each channel is cast into its place, and normalised there. The frames are in native memory already. */
final class PyTorchImages implements Contender.Trial {
    private final List<Tensor> frames = new ArrayList<>();
    private final long side;
    private final Tensor batch;

    PyTorchImages(ImageJob job) {
        side = job.side();
        for (Letterbox.BgrFrame frame : job.frames()) {
            Tensor pixels = torch.empty(frame.height(), frame.width(), 3).to(torch.ScalarType.Byte);
            new BytePointer(pixels.data_ptr()).put(frame.bgr());
            frames.add(pixels);
        }
        batch = torch.empty(frames.size(), 3, side, side);
    }

    @Override
    public void run() {
        try (PointerScope _ = new PointerScope()) {
            for (int i = 0; i < frames.size(); i++) {
                Tensor frame = frames.get(i);
                Tensor inside = centre(centre(batch.select(0, i), 1, frame.size(0)), 2, frame.size(1));
                for (int channel = 0; channel < 3; channel++) {
                    inside.select(0, channel)
                            .copy_(frame.select(2, 2 - channel))
                            .sub_(new Scalar(ImageJob.mean(channel)))
                            .mul_(new Scalar(ImageJob.inverseStd(channel)));
                }
            }
        }
    }

    /** Zeroes both margins of an axis, and returns what is between them. */
    private Tensor centre(Tensor planes, int axis, long length) {
        long before = (side - length) / 2;
        planes.narrow(axis, 0, before).zero_();
        planes.narrow(axis, before + length, side - before - length).zero_();
        return planes.narrow(axis, before, length);
    }

    @Override
    public MemorySegment result() {
        run();
        return PyTorchPeer.bytesOf(batch);
    }

    @Override
    public void close() {
        frames.forEach(Tensor::close);
        batch.close();
    }
}
