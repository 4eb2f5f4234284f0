package dev.tilework.peers;

import dev.tilework.bench.InputShape;
import dev.tilework.bench.Inputs;
import dev.tilework.bench.Workload;
import dev.tilework.bench.job.CropJob;
import dev.tilework.bench.job.ImageJob;
import dev.tilework.bench.job.Job;
import dev.tilework.bench.job.ViewJob;
import dev.tilework.compare.Contender;
import java.lang.foreign.MemorySegment;
import java.util.Optional;
import java.util.function.Supplier;
import org.bytedeco.javacpp.BytePointer;
import org.bytedeco.pytorch.Tensor;
import org.bytedeco.pytorch.TensorArrayRef;
import org.bytedeco.pytorch.TensorOptions;
import org.bytedeco.pytorch.TensorVector;
import org.bytedeco.pytorch.global.torch;

/** PyTorch's C++ API through JavaCPP. Its list of inputs is built once, outside the timed call. */
public final class PyTorchPeer implements Contender {
    @Override
    public boolean supports(Workload workload, boolean intoOut) {
        boolean casts = workload.op().equals("ndtri") && workload.dtype().bits() == 16;
        return !intoOut || !(casts || workload.op().equals("collate"));
    }

    @Override
    public Trial prepare(Inputs inputs, int threads, boolean intoOut) {
        torch.set_num_threads(threads);
        Workload workload = inputs.workload();

        torch.ScalarType type =
                switch (workload.dtype()) {
                    case UINT8 -> torch.ScalarType.Byte;
                    case INT64 -> torch.ScalarType.Long;
                    case FLOAT16 -> torch.ScalarType.Half;
                    case BFLOAT16 -> torch.ScalarType.BFloat16;
                    case FLOAT32 -> torch.ScalarType.Float;
                    default -> torch.ScalarType.Double;
                };
        Tensor[] tensors = new Tensor[workload.inputs().size()];
        for (int i = 0; i < tensors.length; i++) {
            InputShape input = workload.inputs().get(i);
            BytePointer data = new BytePointer(inputs.memory(i).asByteBuffer());
            tensors[i] = torch.from_blob(data, input.shape(), input.strides(), new TensorOptions(type));
        }
        TensorVector vector = new TensorVector(tensors);
        TensorArrayRef list = new TensorArrayRef(vector);
        Supplier<Tensor> allocating = call(workload, list, tensors[0], type, null);
        Tensor out = allocating.get();
        Supplier<Tensor> timed = intoOut ? call(workload, list, tensors[0], type, out) : allocating;
        return new Trial() {
            @Override
            public void run() {
                timed.get().close();
            }

            @Override
            public MemorySegment result() {
                try (Tensor result = timed.get()) {
                    return bytesOf(result);
                }
            }

            @Override
            public void close() {
                out.close();
                vector.close();
            }
        };
    }

    @Override
    public Optional<Trial> prepare(Job job, int threads, boolean intoOut) {
        torch.set_num_threads(threads);
        if (intoOut && job instanceof ViewJob views) {
            return Optional.of(new PyTorchViews(views));
        }
        if (intoOut && job instanceof CropJob crop) {
            return Optional.of(new PyTorchCrop(crop));
        }
        return intoOut && job instanceof ImageJob images ? Optional.of(new PyTorchImages(images)) : Optional.empty();
    }

    static MemorySegment bytesOf(Tensor tensor) {
        byte[] bytes = new byte[Math.toIntExact(tensor.nbytes())];
        new BytePointer(tensor.data_ptr()).get(bytes);
        return MemorySegment.ofArray(bytes);
    }

    private static Supplier<Tensor> call(
            Workload workload, TensorArrayRef list, Tensor first, torch.ScalarType type, Tensor out) {
        long[] numbers = workload.numbers();
        return switch (workload.op()) {
            case "concat" ->
                out == null ? () -> torch.cat(list, numbers[0]) : () -> torch.cat_out(out, list, numbers[0]);
            case "stack" ->
                out == null ? () -> torch.stack(list, numbers[0]) : () -> torch.stack_out(out, list, numbers[0]);
            case "pad" ->
                out == null
                        ? () -> torch.constant_pad_nd(first, numbers)
                        : () -> torch.constant_pad_nd_out(out, first, numbers);
            case "collate" -> () -> torch.pad_sequence(list, true, 0, "right");
            default -> {
                if (workload.dtype().bits() > 16) {
                    yield out == null ? () -> torch.special_ndtri(first) : () -> torch.special_ndtri_out(out, first);
                }
                yield () -> {
                    try (Tensor wide = first.to(torch.ScalarType.Float);
                            Tensor result = torch.special_ndtri(wide)) {
                        return result.to(type);
                    }
                };
            }
        };
    }
}
