package dev.tilework.conformance;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;

import dev.tilework.DType;
import dev.tilework.Device;
import dev.tilework.Tensor;
import dev.tilework.TensorScope;
import dev.tilework.internal.backend.Backend;
import dev.tilework.internal.bridge.Internals;
import dev.tilework.internal.cpu.CpuBackend;
import dev.tilework.internal.cpu.CpuPolicy;
import dev.tilework.internal.gpu.GpuBackend;
import dev.tilework.internal.gpu.common.GpuPolicy;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Seeded random shapes, and tensors that hold given values behind random strides and offsets. */
public final class Cases {
    private static final List<DType> WHOLE_BYTES =
            Stream.of(DType.values()).filter(dtype -> dtype.bits() >= 8).toList();

    /** Scales the number of seeds: down under a sanitizer, or up for a long hunt. */
    private static final double EFFORT = Double.parseDouble(System.getProperty("tilework.test.effort", "1"));

    static final boolean ASCEND = "ascend".equals(System.getProperty("tilework.cuda.tiling"));

    public static final boolean FULL_EFFORT = EFFORT >= 1;

    public final Random random;
    private final Device device;

    /** A view, and the tensor that owns all of its memory. */
    public record Sample(Oracle values, Tensor view, Tensor storage, int[] positions) {}

    public Cases(Device device, long seed) {
        this.device = device;
        random = new Random(seed * 0x9E3779B97F4A7C15L);
    }

    /** Runs a body under a policy by which small cases span many tiles, tasks and turns of a persistent block. */
    public static void onTinyDevice(Device device, Runnable body) {
        Backend backend = Internals.access().engine(device).backend();
        if (backend instanceof GpuBackend gpu) {
            GpuPolicy usual = gpu.policy();
            GpuPolicy tiny = new GpuPolicy(
                    1,
                    256,
                    usual.residentBytes(),
                    usual.longRunBytes(),
                    usual.shareBytes(),
                    usual.waves(),
                    usual.ascend());
            under(gpu::setPolicy, tiny, usual, body);
        } else if (backend instanceof CpuBackend cpu) {
            under(cpu::setPolicy, new CpuPolicy(3, 16 << 10, 2, true), cpu.policy(), body);
        }
    }

    static <T> void under(Consumer<T> setter, T policy, T usual, Runnable body) {
        setter.accept(policy);
        try {
            body.run();
        } finally {
            setter.accept(usual);
        }
    }

    /** Runs a body once for each seed, every other one on a tiny device, and names the seed that fails. */
    public static void forSeeds(Device device, int seeds, Consumer<Cases> body) {
        int count = (int) Math.ceil(seeds * EFFORT);
        for (int seed = Integer.getInteger("tilework.test.firstSeed", 0); seed < count; seed++) {
            Cases cases = new Cases(device, seed);
            try (TensorScope _ = TensorScope.open()) {
                if (seed % 2 == 0) {
                    body.accept(cases);
                } else {
                    onTinyDevice(device, () -> body.accept(cases));
                }
            } catch (RuntimeException | AssertionError e) {
                throw new AssertionError("seed " + seed + ": " + e, e);
            }
        }
    }

    public int pick(int... choices) {
        return choices[random.nextInt(choices.length)];
    }

    public boolean oneIn(int odds) {
        return random.nextInt(odds) == 0;
    }

    /** Each element size is about as likely as another. */
    public DType dtype() {
        int bits = pick(8, 8, 16, 32, 32, 64, 128);
        List<DType> sized =
                WHOLE_BYTES.stream().filter(dtype -> dtype.bits() == bits).toList();
        return sized.get(random.nextInt(sized.size()));
    }

    public long dim() {
        return oneIn(40) ? 0 : oneIn(3) ? pick(4, 8, 16, 32, 64) : 1 + random.nextInt(pick(3, 3, 7, 20, 70, 300, 1500));
    }

    /** A shape of at most {@code most} elements; often one dim grows to make it nearly that many. */
    public long[] shape(int rank, long most) {
        long[] shape = new long[rank];
        long left = Math.max(most, 1);
        for (int axis = rank - 1; axis >= 0; axis--) {
            shape[axis] = Math.min(dim(), left);
            left /= Math.max(shape[axis], 1);
        }
        if (rank > 0 && !oneIn(3)) {
            shape[oneIn(3) ? random.nextInt(rank) : 0] *= Math.max(left - random.nextInt(3), 1);
        }
        return shape;
    }

    public Sample sample(DType dtype, long[] shape, boolean strided) {
        return sample(dtype, shape, strided, true);
    }

    /** Somewhere to write a result: never broadcast. */
    public Sample target(DType dtype, long[] shape) {
        return sample(dtype, shape, !oneIn(3), false);
    }

    private Sample sample(DType dtype, long[] shape, boolean strided, boolean mayBroadcast) {
        int rank = shape.length;
        int size = dtype.bits() / 8;
        List<Integer> order = new ArrayList<>(IntStream.range(0, rank).boxed().toList());
        if (strided && oneIn(3)) {
            Collections.shuffle(order, random);
        }
        long[] stored = new long[rank];
        long[] first = new long[rank];
        long[] step = new long[rank];
        for (int axis = 0; axis < rank; axis++) {
            boolean changed = strided && shape[axis] > 0 && oneIn(rank);
            step[axis] = changed ? pick(1, 1, 1, 1, 2, -1, mayBroadcast ? 0 : 3) : 1;
            long span = shape[axis] == 0 ? 0 : (shape[axis] - 1) * Math.abs(step[axis]) + 1;
            long margin = changed ? pick(0, 1, 3, 16) : 0;
            first[axis] = margin + (step[axis] < 0 ? span - 1 : 0);
            stored[order.indexOf(axis)] = margin + span + (changed ? pick(0, 1, 16) : 0);
        }
        int lead = oneIn(2) ? 0 : random.nextInt(16);
        byte[] bytes = new byte[(lead + Oracle.count(stored)) * size];
        random.nextBytes(bytes);
        Tensor storage = hostTensor(bytes, dtype).to(device);
        Tensor view = storage.slice(0, lead, storage.size())
                .reshape(stored)
                .permute(IntStream.range(0, rank).map(order::indexOf).toArray());
        for (int axis = 0; axis < rank; axis++) {
            long end = step[axis] < 0
                    ? first[axis] - shape[axis] - view.shape()[axis]
                    : step[axis] == 0 ? first[axis] + 1 : first[axis] + Math.max((shape[axis] - 1) * step[axis] + 1, 0);
            view = view.slice(axis, first[axis], end, step[axis] == 0 ? 1 : step[axis]);
        }
        int[] positions = new int[Oracle.count(shape)];
        int[] next = {0};
        Oracle values = Oracle.generate(shape, size, index -> {
            long flat = 0;
            for (int axis : order) {
                flat = flat * stored[order.indexOf(axis)] + first[axis] + index[axis] * step[axis];
            }
            int position = (int) (lead + flat) * size;
            positions[next[0]++] = position;
            return Arrays.copyOfRange(bytes, position, position + size);
        });
        return new Sample(values, view.broadcastTo(shape), storage, positions);
    }

    /** Owned, or borrowed from the heap or from native memory at any address. */
    private Tensor hostTensor(byte[] bytes, DType dtype) {
        long count = bytes.length / (dtype.bits() / 8);
        return switch (pick(0, 0, 0, 1, 2)) {
            case 0 -> Tensor.of(bytes, dtype, count);
            case 1 -> Tensor.wrap(MemorySegment.ofArray(bytes.clone()), dtype, count);
            default ->
                Tensor.wrap(
                        Arena.ofAuto().allocate(bytes.length + 1L).asSlice(1).copyFrom(MemorySegment.ofArray(bytes)),
                        dtype,
                        count);
        };
    }

    /** Checks an op that allocates or, given a tensor, writes there and to no byte around it. */
    public void check(Oracle expected, DType dtype, Function<Tensor, Tensor> op) {
        if (oneIn(2)) {
            Tensor result = op.apply(null);
            assertArrayEquals(expected.shape(), result.shape());
            assertEquals(dtype, result.dtype());
            assertArrayEquals(expected.bytes(), result.toByteArray());
            return;
        }
        Sample out = target(dtype, expected.shape());
        byte[] whole = out.storage().toByteArray();
        for (int i = 0; i < out.positions().length; i++) {
            System.arraycopy(expected.bytes(), i * expected.size(), whole, out.positions()[i], expected.size());
        }
        assertSame(out.view(), op.apply(out.view()));
        assertArrayEquals(whole, out.storage().toByteArray());
    }
}
