package dev.tilework.peers;

import dev.tilework.bench.job.ArgmaxJob;
import dev.tilework.bench.job.HistoryJob;
import dev.tilework.bench.job.LookupJob;
import dev.tilework.bench.job.SoundJob;
import dev.tilework.bench.job.ViewJob;
import dev.tilework.compare.Contender;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.Supplier;
import org.bytedeco.javacpp.BytePointer;
import org.bytedeco.javacpp.PointerScope;
import org.bytedeco.pytorch.LongOptional;
import org.bytedeco.pytorch.Scalar;
import org.bytedeco.pytorch.Tensor;
import org.bytedeco.pytorch.TensorArrayRef;
import org.bytedeco.pytorch.TensorVector;
import org.bytedeco.pytorch.global.torch;

/** The lookup, sound and output jobs. The inputs are in native memory already, with int64 indices and with bitmaps as bools. */
final class PyTorchViews implements Contender.Trial {
    private final Supplier<Tensor> work;
    private final double tolerance;

    PyTorchViews(ViewJob job) {
        List<Tensor> inputs = job.inputs().stream().map(PyTorchViews::copyOf).toList();
        // PyTorch rounds between a multiply and an add.
        tolerance = job instanceof LookupJob ? 1e-8 : 0;
        work = switch (job) {
            case LookupJob _ -> lookups(inputs);
            case HistoryJob _ -> histories(inputs.getFirst(), inputs.getLast());
            case SoundJob sound -> frames(inputs.getFirst(), copyOf(dev.tilework.Tensor.viewOf(sound.taper())));
            case ArgmaxJob argmax -> () -> inputs.getFirst().argmax(new LongOptional(argmax.axis()), false);
            default -> pooling(inputs.getFirst(), inputs.getLast());
        };
    }

    private static Tensor copyOf(dev.tilework.Tensor input) {
        torch.ScalarType type =
                switch (input.dtype()) {
                    case UINT8 -> torch.ScalarType.Byte;
                    case INT16 -> torch.ScalarType.Short;
                    case INT32 -> torch.ScalarType.Int;
                    case INT64 -> torch.ScalarType.Long;
                    case FLOAT32 -> torch.ScalarType.Float;
                    default -> torch.ScalarType.Double;
                };
        Tensor copy = torch.empty(input.shape()).to(type);
        new BytePointer(copy.data_ptr()).put(input.toByteArray());
        return type == torch.ScalarType.Int ? copy.to(torch.ScalarType.Long) : copy;
    }

    private static Supplier<Tensor> lookups(List<Tensor> inputs) {
        Iterator<Tensor> next = inputs.iterator();
        List<Supplier<Tensor>> columns = new ArrayList<>();
        long rows = inputs.getFirst().size(0);
        Tensor shifts = torch.arange(new Scalar(Byte.SIZE));
        for (int i = 0; i < LookupJob.NUMBERS; i++) {
            Tensor numbers = next.next();
            Tensor bits = next.next().unsqueeze(1).bitwise_right_shift(shifts).bitwise_and(new Scalar(1));
            Tensor nulls = bits.reshape(-1, 1).narrow(0, 0, rows).logical_not();
            columns.add(() -> numbers.to(torch.ScalarType.Float)
                    .masked_fill_(nulls, new Scalar(LookupJob.IF_NULL))
                    .mul_(new Scalar(LookupJob.SCALE))
                    .add_(new Scalar(LookupJob.SHIFT)));
        }
        for (int depth : LookupJob.DEPTHS) {
            Tensor codes = next.next();
            Tensor identity = torch.eye(depth);
            columns.add(() -> identity.index_select(0, codes));
        }
        while (next.hasNext()) {
            Tensor table = next.next();
            Tensor ids = next.next();
            columns.add(() -> table.index_select(0, ids));
        }
        Tensor out = torch.empty(0);
        return () -> torch.cat_out(
                out,
                new TensorArrayRef(
                        new TensorVector(columns.stream().map(Supplier::get).toArray(Tensor[]::new))),
                1);
    }

    private static Supplier<Tensor> histories(Tensor values, Tensor offsets) {
        long rows = offsets.size(0) - 1;
        Tensor positions = torch.arange(new Scalar(HistoryJob.LENGTH));
        return () -> {
            Tensor ends = offsets.narrow(0, 1, rows).unsqueeze(1);
            Tensor places = torch.maximum(
                            offsets.narrow(0, 0, rows).unsqueeze(1), ends.sub(new Scalar(HistoryJob.LENGTH)))
                    .add(positions);
            Tensor mask = places.lt(ends);
            return values.take(places.mul_(mask)).mul_(mask);
        };
    }

    private static Supplier<Tensor> frames(Tensor sound, Tensor taper) {
        Tensor out = torch.empty(0);
        return () ->
                torch.mul_out(out, sound.to(torch.ScalarType.Float).unfold(0, SoundJob.FRAME, SoundJob.HOP), taper);
    }

    /** A product with the mask needs no temporary of the hidden state's size. */
    private static Supplier<Tensor> pooling(Tensor hidden, Tensor mask) {
        return () -> {
            Tensor sums = torch.bmm(mask.to(torch.ScalarType.Float).unsqueeze(1), hidden)
                    .squeeze(1);
            return sums.div_(sums.square().sum(1).sqrt_().unsqueeze(1));
        };
    }

    @Override
    public void run() {
        try (PointerScope _ = new PointerScope()) {
            Tensor _ = work.get();
        }
    }

    @Override
    public MemorySegment result() {
        try (PointerScope _ = new PointerScope()) {
            return PyTorchPeer.bytesOf(work.get());
        }
    }

    @Override
    public double tolerance() {
        return tolerance;
    }
}
