package dev.tilework.bench;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import dev.tilework.DType;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.commons.math3.special.Erf;

/** Checks a result by plain index arithmetic: at both ends, and at positions drawn from all over it. */
public final class ResultCheck {
    private static final int END_POSITIONS = 4096;
    private static final int RANDOM_POSITIONS = 50_000;

    private final Inputs inputs;
    private final Workload workload;
    private final long[] numbers;
    private final long[] shape;
    private final DType dtype;

    /** Where each input starts on the axis of a concat. */
    private final TreeMap<Long, Integer> starts = new TreeMap<>();

    public ResultCheck(Inputs inputs) {
        this.inputs = inputs;
        workload = inputs.workload();
        numbers = workload.numbers();
        dtype = workload.op().equals("cast") ? DType.named(workload.argument()) : workload.dtype();
        shape = resultShape();
    }

    private long[] resultShape() {
        List<InputShape> parts = workload.inputs();
        long[] first = parts.getFirst().shape();
        return switch (workload.op()) {
            case "concat" -> {
                long length = 0;
                int axis = workload.axis();
                for (int i = 0; i < parts.size(); length += parts.get(i++).shape()[axis]) {
                    starts.put(length, i);
                }
                long[] joined = first.clone();
                joined[axis] = length;
                yield joined;
            }
            case "stack" ->
                LongStream.concat(
                                LongStream.concat(
                                        Arrays.stream(first, 0, workload.axis()), LongStream.of(parts.size())),
                                Arrays.stream(first, workload.axis(), first.length))
                        .toArray();
            case "collate" ->
                new long[] {
                    parts.size(),
                    parts.stream().mapToLong(part -> part.shape()[0]).max().orElseThrow()
                };
            case "permute" ->
                Arrays.stream(numbers).map(axis -> first[(int) axis]).toArray();
            default ->
                IntStream.range(0, first.length)
                        .mapToLong(axis -> first[axis] + amount(axis, 0) + amount(axis, 1))
                        .toArray();
        };
    }

    public long[] shape() {
        return shape;
    }

    public long outputBytes() {
        return InputShape.count(shape) * dtype.bits() / 8;
    }

    /** The bytes that the op must read and write. */
    public long movedBytes() {
        long read = 0;
        for (InputShape input : workload.inputs()) {
            long kept = workload.elementBytes();
            for (int axis = 0; axis < input.shape().length; axis++) {
                kept *= input.shape()[axis]
                        + (workload.op().equals("pad")
                                ? Math.min(amount(axis, 0), 0) + Math.min(amount(axis, 1), 0)
                                : 0);
            }
            read += kept;
        }
        return read + outputBytes();
    }

    private long amount(int axis, int side) {
        int at = 2 * (workload.inputs().getFirst().shape().length - 1 - axis) + side;
        return at < numbers.length ? numbers[at] : 0;
    }

    /** Throws unless the row-major bytes are the right result. */
    public void verify(String who, MemorySegment result) {
        long count = InputShape.count(shape);
        if (result.byteSize() != outputBytes()) {
            throw new IllegalStateException(
                    who + " gave " + result.byteSize() + " bytes for " + workload.name() + ", not " + outputBytes());
        }
        LongStream ends =
                LongStream.range(0, Math.min(count, END_POSITIONS)).flatMap(i -> LongStream.of(i, count - 1 - i));
        LongStream.concat(ends, new Random(3).longs(Math.min(count, RANDOM_POSITIONS), 0, count))
                .forEach(position -> {
                    if (!isRight(source(position), code(result, position, dtype))) {
                        throw new IllegalStateException(
                                who + " gave a wrong result for " + workload.name() + " at element " + position);
                    }
                });
    }

    private boolean isRight(long source, long got) {
        if (!workload.op().equals("ndtri") && !workload.op().equals("cast")) {
            return source == got;
        }
        double value = valueOf(source, workload.dtype());
        double expected = workload.op().equals("cast") ? value : Math.sqrt(2) * Erf.erfInv(2 * value - 1);
        // Commons Math forms 2p - 1, which costs it digits near 0.
        double tolerance =
                switch (dtype) {
                    case BFLOAT16 -> 0x1p-7;
                    case FLOAT16 -> 0x1p-10;
                    case FLOAT32 -> 0x1p-20;
                    default -> 1e-9;
                };
        // Subnormals are as far apart as the least normal numbers.
        double magnitude = Math.max(Math.abs(expected), dtype == DType.FLOAT16 ? 0x1p-14 : Float.MIN_NORMAL);
        return valueOf(got, dtype) == expected || Math.abs(valueOf(got, dtype) - expected) <= tolerance * magnitude;
    }

    private static double valueOf(long code, DType type) {
        return switch (type) {
            case BFLOAT16 -> Float.intBitsToFloat((int) code << 16);
            case FLOAT16 -> Float.float16ToFloat((short) code);
            case FLOAT32 -> Float.intBitsToFloat((int) code);
            case FLOAT64 -> Double.longBitsToDouble(code);
            default -> (double) code;
        };
    }

    /** The input element behind a position of the result, or 0 for fill. */
    private long source(long position) {
        long[] index = new long[shape.length];
        long rest = position;
        for (int axis = shape.length - 1; axis >= 0; rest /= shape[axis--]) {
            index[axis] = rest % shape[axis];
        }
        int input = 0;
        switch (workload.op()) {
            case "concat" -> {
                int axis = Math.floorMod(numbers[0], shape.length);
                Map.Entry<Long, Integer> start = starts.floorEntry(index[axis]);
                input = start.getValue();
                index[axis] -= start.getKey();
            }
            case "stack", "collate" -> {
                int axis = numbers.length == 0 ? 0 : Math.floorMod(numbers[0], shape.length);
                input = (int) index[axis];
                index = LongStream.concat(Arrays.stream(index, 0, axis), Arrays.stream(index, axis + 1, index.length))
                        .toArray();
            }
            case "permute" -> {
                long[] permuted = index.clone();
                for (int axis = 0; axis < index.length; axis++) {
                    index[(int) numbers[axis]] = permuted[axis];
                }
            }
            default -> {
                for (int axis = 0; axis < index.length; axis++) {
                    index[axis] = repeated(
                            index[axis] - amount(axis, 0),
                            workload.inputs().getFirst().shape()[axis]);
                }
            }
        }
        InputShape part = workload.inputs().get(input);
        long flat = 0;
        for (int axis = 0; axis < index.length; axis++) {
            if (index[axis] < 0 || index[axis] >= part.shape()[axis]) {
                return 0;
            }
            flat = flat * part.stored()[axis] + index[axis];
        }
        return code(inputs.memory(input), flat, workload.dtype());
    }

    private long repeated(long index, long length) {
        return switch (workload.op()) {
            case "edge" -> Math.clamp(index, 0, length - 1);
            case "wrap" -> Math.floorMod(index, length);
            case "reflect" -> length - 1 - Math.abs(length - 1 - Math.abs(index));
            default -> index;
        };
    }

    private static long code(MemorySegment memory, long index, DType type) {
        byte[] bytes = new byte[8];
        MemorySegment.copy(memory, JAVA_BYTE, index * type.bits() / 8, bytes, 0, type.bits() / 8);
        return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN).getLong();
    }
}
