package dev.tilework.conformance;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import dev.tilework.DType;
import dev.tilework.Ops;
import dev.tilework.Padding;
import dev.tilework.Tensor;
import dev.tilework.internal.backend.Backend;
import dev.tilework.internal.bridge.Internals;
import dev.tilework.internal.cpu.CpuBackend;
import dev.tilework.internal.cpu.CpuPolicy;
import dev.tilework.internal.gpu.GpuBackend;
import dev.tilework.internal.gpu.common.GpuPolicy;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

/** However a policy cuts a move among blocks or tasks, the real kernels and loops write all of the output and no other byte. */
class PolicyTest extends OnDevice {
    /** Elements of the target's storage on each side of the output. */
    private static final int GUARD = 64;

    @Test
    void joins() {
        Cases.forSeeds(device, 150, cases -> {
            DType dtype = cases.dtype();
            int count = cases.pick(1, 2, 3, 9, 40, 300);
            long[] shape = cases.shape(cases.pick(1, 2, 2, 3), elements(cases, dtype) / count);
            int axis = cases.random.nextInt(shape.length);
            boolean equal = cases.oneIn(2);
            boolean strided = cases.oneIn(3);
            List<Oracle> values = new ArrayList<>();
            List<Tensor> inputs = new ArrayList<>();
            for (int i = 0; i < count; i++) {
                long[] own = shape.clone();
                own[axis] = equal ? own[axis] : cases.random.nextLong(2 * own[axis] + 2);
                Cases.Sample input = cases.sample(dtype, own, strided);
                values.add(input.values());
                inputs.add(input.view());
            }
            check(cases, Oracle.concat(values, axis), dtype, out -> Ops.concat(inputs, axis, out));
        });
    }

    /** Only from about 512 KiB on does a block of a direct copy take several tiles, even on one multiprocessor. */
    @Test
    void joinsOfLongRuns() {
        Cases.forSeeds(device, 30, cases -> {
            long rows = cases.pick(1, 3, 7);
            List<Cases.Sample> parts = new ArrayList<>();
            for (int i = 0; i < 2; i++) {
                long width = cases.random.nextLong(60_000, 90_000) / rows;
                parts.add(cases.sample(DType.INT64, new long[] {rows, width}, false));
            }
            List<Tensor> inputs = parts.stream().map(Cases.Sample::view).toList();
            Oracle expected =
                    Oracle.concat(parts.stream().map(Cases.Sample::values).toList(), 1);
            check(cases, expected, DType.INT64, out -> Ops.concat(inputs, 1, out));
        });
    }

    @Test
    void pads() {
        Cases.forSeeds(device, 100, cases -> {
            DType dtype = cases.dtype();
            long[] shape = cases.shape(cases.pick(1, 2, 2, 3), elements(cases, dtype) / 8);
            long[] amounts = new long[2 * shape.length];
            for (int i = 0; i < amounts.length; i++) {
                long length = shape[shape.length - 1 - i / 2];
                amounts[i] = Math.clamp(cases.pick(-1, 0, 0, 1, 4), -length / 2, length);
            }
            Cases.Sample input = cases.sample(dtype, shape, cases.oneIn(3));
            Oracle expected = input.values().pad(amounts, Padding.Mode.CONSTANT, new byte[dtype.bits() / 8]);
            check(cases, expected, dtype, out -> Ops.pad(input.view(), Padding.lastAxisFirst(amounts), out));
        });
    }

    /** The values are NdtriTest's concern. Here they need only be the same under every policy. */
    @Test
    void ndtri() {
        Cases.forSeeds(device, 40, cases -> {
            DType dtype = cases.oneIn(2) ? DType.FLOAT16 : DType.FLOAT64;
            long[] shape = cases.shape(cases.pick(1, 2, 3), elements(cases, dtype));
            Tensor input = cases.sample(dtype, shape, cases.oneIn(2)).view();
            input = input.nanAs(0.5).clamped(0.01, 0.99).copy();
            Tensor view = cases.oneIn(2) ? input : input.flip(-1);
            Oracle expected =
                    new Oracle(shape, dtype.bits() / 8, Ops.ndtri(view).toByteArray());
            check(cases, expected, dtype, out -> Ops.ndtri(view, out));
        });
    }

    private static long elements(Cases cases, DType dtype) {
        return cases.pick(3000, 100_000, 300_000) / (dtype.bits() / 8);
    }

    /** The target starts as random bytes, so one that is skipped shows as well as one that is overrun. */
    private void check(Cases cases, Oracle expected, DType dtype, Consumer<Tensor> op) {
        int first = GUARD + cases.pick(0, 0, 1, 3, 8);
        int count = Oracle.count(expected.shape());
        byte[] bytes = new byte[(first + count + GUARD) * expected.size()];
        cases.random.nextBytes(bytes);
        Tensor storage = Tensor.of(bytes, dtype, first + count + GUARD).to(device);
        underDrawnPolicy(
                cases, () -> op.accept(storage.slice(0, first, first + count).reshape(expected.shape())));
        System.arraycopy(expected.bytes(), 0, bytes, first * expected.size(), count * expected.size());
        assertArrayEquals(bytes, storage.toByteArray());
    }

    private void underDrawnPolicy(Cases cases, Runnable body) {
        int cores = cases.pick(1, 2, 7, 64, 132);
        Backend backend = Internals.access().engine(device).backend();
        if (backend instanceof GpuBackend gpu) {
            GpuPolicy drawn = new GpuPolicy(
                    cores,
                    cases.pick(256, 1024, 2048),
                    Math.min(cases.pick(64, 100, 228) << 10, gpu.policy().residentBytes()),
                    cases.pick(1024, 4096, 32_768),
                    cases.pick(16, 32, 128) << 10,
                    cases.pick(1, 2, 4),
                    cases.oneIn(3));
            Cases.under(gpu::setPolicy, drawn, gpu.policy(), body);
        } else {
            CpuBackend cpu = (CpuBackend) backend;
            CpuPolicy drawn = new CpuPolicy(cores, cases.pick(4096, 1 << 19), cases.pick(1, 4), cases.oneIn(2));
            Cases.under(cpu::setPolicy, drawn, cpu.policy(), body);
        }
    }
}
