package dev.tilework.peers;

import dev.tilework.bench.job.CropJob;
import dev.tilework.compare.Contender;
import java.lang.foreign.MemorySegment;
import org.bytedeco.javacpp.BytePointer;
import org.bytedeco.javacpp.PointerScope;
import org.bytedeco.pytorch.InterpolateFuncOptions;
import org.bytedeco.pytorch.LongVector;
import org.bytedeco.pytorch.Scalar;
import org.bytedeco.pytorch.Tensor;
import org.bytedeco.pytorch.global.torch;
import org.bytedeco.pytorch.kBicubic;

/** The crop job by torchvision's fast path, which resizes channels-last bytes with 16-bit weights. Its bits are not Pillow's. */
final class PyTorchCrop implements Contender.Trial {
    private final CropJob job;
    private final Tensor frame;
    private final Tensor planes;
    private final InterpolateFuncOptions bicubic = new InterpolateFuncOptions();

    PyTorchCrop(CropJob job) {
        this.job = job;
        bicubic.size().put(new LongVector(job.side(), job.columns()));
        bicubic.mode().put(new kBicubic());
        bicubic.align_corners().put(false);
        bicubic.antialias().put(true);
        Tensor pixels = torch.empty(1, job.height(), job.width(), 3).to(torch.ScalarType.Byte);
        new BytePointer(pixels.data_ptr())
                .capacity(pixels.nbytes())
                .asByteBuffer()
                .put(job.pixels());
        frame = pixels.permute(0, 3, 1, 2);
        planes = torch.empty(3, job.side(), job.side());
    }

    @Override
    public void run() {
        try (PointerScope _ = new PointerScope()) {
            Tensor resized = torch.interpolate(frame, bicubic);
            planes.copy_(resized.select(0, 0).narrow(2, job.left(), job.side()));
            for (int channel = 0; channel < 3; channel++) {
                planes.select(0, channel)
                        .sub_(new Scalar(CropJob.mean(channel)))
                        .mul_(new Scalar(CropJob.inverseStd(channel)));
            }
        }
    }

    @Override
    public MemorySegment result() {
        run();
        return PyTorchPeer.bytesOf(planes);
    }

    @Override
    public double tolerance() {
        return CropJob.inverseStd(0) / 4;
    }
}
