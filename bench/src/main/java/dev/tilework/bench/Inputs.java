package dev.tilework.bench;

import dev.tilework.DType;
import dev.tilework.Device;
import dev.tilework.Ops;
import dev.tilework.Tensor;
import dev.tilework.TensorScope;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** A case's input values in host memory: uniform in [0, 1) for floats, and random bits for integers. */
public final class Inputs implements AutoCloseable {
    /** The values repeat after a prime count, so that no stride of a case lines up with them. */
    private static final int PERIOD = 1_000_003;

    private static final Map<DType, byte[]> PATTERNS = new EnumMap<>(DType.class);

    private final Workload workload;
    private final List<Tensor> stored = new ArrayList<>();
    private final List<MemorySegment> memory = new ArrayList<>();

    /** With {@code onHeap} the values lie in Java arrays that the tensors wrap. */
    public Inputs(Workload workload, boolean onHeap) {
        this.workload = workload;
        int size = workload.elementBytes();
        MemorySegment pattern = MemorySegment.ofArray(PATTERNS.computeIfAbsent(workload.dtype(), Inputs::pattern));
        long position = 0;
        for (InputShape input : workload.inputs()) {
            long bytes = InputShape.count(input.stored()) * size;
            Tensor tensor = onHeap
                    ? onHeap(workload.dtype(), input.stored())
                    : Tensor.empty(Device.cpu(), workload.dtype(), input.stored());
            MemorySegment target = tensor.segment();
            for (long done = 0; done < bytes; ) {
                long length = Math.min(bytes - done, pattern.byteSize() - position);
                MemorySegment.copy(pattern, position, target, done, length);
                done += length;
                position = (position + length) % pattern.byteSize();
            }
            stored.add(tensor);
            memory.add(target);
        }
    }

    private static byte[] pattern(DType dtype) {
        Random random = new Random(7);
        if (!dtype.name().contains("FLOAT")) {
            byte[] bytes = new byte[PERIOD * dtype.bits() / 8];
            random.nextBytes(bytes);
            return bytes;
        }
        try (TensorScope _ = TensorScope.open()) {
            return Ops.cast(Tensor.of(random.doubles(PERIOD).toArray()), dtype).toByteArray();
        }
    }

    public Workload workload() {
        return workload;
    }

    /** All the stored bytes of an input. */
    public MemorySegment memory(int input) {
        return memory.get(input);
    }

    /** New handles on the inputs, copied if the device is a GPU. */
    public List<Tensor> on(Device device) {
        List<Tensor> views = new ArrayList<>();
        for (int i = 0; i < stored.size(); i++) {
            Tensor view = stored.get(i).to(device);
            InputShape input = workload.inputs().get(i);
            for (int axis = 0; axis < input.shape().length; axis++) {
                if (input.shape()[axis] != input.stored()[axis]) {
                    try (Tensor whole = view) {
                        view = whole.slice(axis, 0, input.shape()[axis]);
                    }
                }
            }
            views.add(view);
        }
        return views;
    }

    @Override
    public void close() {
        stored.forEach(Tensor::close);
    }

    /** Zeros in the kind of Java array that holds the dtype. */
    public static Tensor onHeap(DType dtype, long... shape) {
        int bytes = Math.toIntExact(InputShape.count(shape) * dtype.bits() / Byte.SIZE);
        MemorySegment array =
                switch (dtype) {
                    case INT16, UINT16, FLOAT16, BFLOAT16 -> MemorySegment.ofArray(new short[bytes / Short.BYTES]);
                    case INT32, UINT32 -> MemorySegment.ofArray(new int[bytes / Integer.BYTES]);
                    case INT64, UINT64 -> MemorySegment.ofArray(new long[bytes / Long.BYTES]);
                    case FLOAT32 -> MemorySegment.ofArray(new float[bytes / Float.BYTES]);
                    case FLOAT64 -> MemorySegment.ofArray(new double[bytes / Double.BYTES]);
                    default -> MemorySegment.ofArray(new byte[bytes]);
                };
        return Tensor.wrap(array, dtype, shape);
    }
}
