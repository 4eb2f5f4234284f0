package dev.tilework.internal.inspect;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.tilework.DType;
import dev.tilework.Device;
import dev.tilework.Padding;
import dev.tilework.conformance.Cases;
import dev.tilework.internal.ascend.AscendPlanner;
import dev.tilework.internal.backend.Plan;
import dev.tilework.internal.bridge.Internals;
import dev.tilework.internal.gpu.GpuPlanner;
import dev.tilework.internal.gpu.common.GpuPolicy;
import dev.tilework.internal.gpu.common.GpuTiling;
import dev.tilework.internal.gpu.copy.CopyTiling;
import dev.tilework.internal.layout.Layout;
import dev.tilework.internal.layout.Overlap;
import dev.tilework.internal.layout.Shapes;
import dev.tilework.internal.layout.Spec;
import dev.tilework.internal.move.Move;
import dev.tilework.internal.move.RunArguments;
import dev.tilework.internal.move.View;
import dev.tilework.internal.number.ElementType;
import dev.tilework.internal.op.Elementwise;
import dev.tilework.internal.op.Join;
import dev.tilework.internal.op.Pad;
import dev.tilework.internal.op.Transform;
import java.util.BitSet;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

/** Limits that a plan must keep on devices, and at sizes, that no test can run. {@code PolicyTest} checks what plans write. */
class PlanPropertyTest {
    @Property(tries = 1000, seed = "1")
    void aPlanFitsItsDeviceAndCannsPlanKeepsItsBlocksOnCuda(@ForAll long seed) {
        Cases cases = new Cases(Device.cpu(), seed);
        int cores = cases.pick(1, 2, 7, 64, 132);

        int kind = cases.random.nextInt(6);
        ElementType type =
                Internals.access().type(kind == 0 ? cases.oneIn(2) ? DType.FLOAT16 : DType.FLOAT64 : cases.dtype());
        int count = kind < 3 ? 1 : cases.pick(1, 2, 3, 9, 40, 300, 2000);
        long[] shape = cases.shape(
                cases.pick(1, 2, 2, 3, 4), cases.pick(3000, 400_000, 1_500_000) / type.wholeBytes() / count);
        int axis = cases.random.nextInt(shape.length);
        Spec[] inputs = IntStream.range(0, count)
                .mapToObj(_ -> new Spec(
                        type,
                        kind == 3 ? Shapes.with(shape, axis, cases.random.nextLong(2 * shape[axis] + 2)) : shape,
                        0))
                .toArray(Spec[]::new);
        long[] amounts = IntStream.range(0, 2 * shape.length)
                .mapToLong(i -> Math.max(cases.pick(-1, 0, 0, 0, 1, 4), -shape[shape.length - 1 - i / 2] / 2))
                .toArray();
        Transform operation = kind == 0
                ? Elementwise.ndtri(inputs[0])
                : kind < 3
                        ? new Pad(inputs[0], Internals.access().amounts(Padding.lastAxisFirst(amounts)), null)
                        : new Join(kind == 4, inputs, axis);
        boolean strided = cases.oneIn(3);
        Layout[] layouts = Stream.concat(Stream.of(inputs), operation.results().stream())
                .map(spec -> layout(cases, spec.shape(), strided))
                .toArray(Layout[]::new);
        boolean offset = cases.oneIn(2);
        int[] phases = IntStream.rangeClosed(0, count)
                .map(_ -> offset ? cases.random.nextInt(16) * type.wholeBytes() % 16 : 0)
                .toArray();

        Move move = fold(operation, inputs, layouts, phases);

        Plan<?> canns = new AscendPlanner(move).plan(cores);
        assertTrue(canns.sharedBytes() <= 253_952 && canns.blocks() <= Math.min(cores, 72), canns.toString());
        GpuPolicy policy = GpuPolicy.of(cases.pick(70, 75, 80, 86, 89, 90), cores);
        Plan<?> own = GpuPlanner.plan(move, policy);
        assertTrue(own.sharedBytes() <= policy.blockBytes(), own.toString());
        Plan<?> mapped = GpuPlanner.plan(move, policy.withAscend(true));
        assertTrue(mapped.sharedBytes() <= policy.blockBytes(), mapped.toString());
        assertEquals(canns.template(), mapped.template());
        assertEquals(canns.blocks(), mapped.blocks(), mapped.toString());
    }

    private static Move fold(Transform operation, Spec[] inputs, Layout[] layouts, int[] phases) {
        View[] views = IntStream.range(0, layouts.length)
                .mapToObj(i -> new View(
                        i < inputs.length ? inputs[i] : operation.results().getFirst(), layouts[i]))
                .toArray(View[]::new);
        return operation.work(views, phases, RunArguments.NONE);
    }

    private static Layout layout(Cases cases, long[] shape, boolean mayStride) {
        int rank = shape.length;
        if (!mayStride || cases.oneIn(2)) {
            return Layout.dense(shape);
        }
        if (cases.oneIn(2)) {
            return Layout.dense(Shapes.with(shape, rank - 1, shape[rank - 1] + cases.pick(1, 16)))
                    .narrow(rank - 1, 0, shape[rank - 1]);
        }
        int[] reversed = IntStream.range(0, rank).map(axis -> rank - 1 - axis).toArray();
        return Layout.dense(
                        IntStream.of(reversed).mapToLong(axis -> shape[axis]).toArray())
                .permute(reversed);
    }

    private static BitSet bytesOf(Layout layout, int size) {
        BitSet bytes = new BitSet();
        for (long flat = 0; flat < layout.count(); flat += layout.run()) {
            long position = 0;
            long rest = flat;
            for (int axis = layout.rank() - 1; axis >= 0; rest /= layout.shape()[axis--]) {
                position += rest % layout.shape()[axis] * layout.strides()[axis];
            }
            bytes.set((int) position * size, (int) (position + layout.run()) * size);
        }
        return bytes;
    }

    @Property(tries = 2000, seed = "2")
    void theOverlapTestIsExactForSlicesOfOneTensor(@ForAll long seed) {
        Random random = new Random(seed);
        Layout whole = Layout.dense(random.longs(3, 1, 9).toArray());
        Layout[] views = {whole, whole};
        for (int i = 0; i < 6; i++) {
            long length = whole.shape()[i / 2];
            long from = random.nextLong(length);
            views[i % 2] = views[i % 2].slice(i / 2, from, random.nextLong(from, length) + 1, 1 + random.nextInt(3));
        }
        assertEquals(bytesAt(views[0]).intersects(bytesAt(views[1])), Overlap.between(views[0], 32, views[1], 32, 0));
        assertFalse(Overlap.within(views[0]));
    }

    private static BitSet bytesAt(Layout layout) {
        BitSet moved = new BitSet();
        bytesOf(layout, 1).stream().forEach(position -> moved.set(position + (int) layout.offset()));
        return moved;
    }

    @Property(tries = 60, seed = "3")
    void hugeProblemsGetValidLaunchesQuickly(@ForAll long seed) {
        Cases cases = new Cases(Device.cpu(), seed);
        long width = cases.pick(1, 3, 100, 5001, 1 << 30);
        Spec input = new Spec(
                Internals.access().type(DType.UINT8),
                new long[] {(1L << cases.pick(31, 33, 35)) / width + 1, width},
                0);
        Transform operation = cases.oneIn(2)
                ? new Join(false, new Spec[] {input}, 1)
                : new Pad(input, Internals.access().amounts(Padding.lastAxisFirst(0, 1)), null);
        Layout[] layouts = {
            layout(cases, input.shape(), true), operation.results().getFirst().denseLayout()
        };
        Plan<GpuTiling> plan =
                GpuPlanner.plan(fold(operation, new Spec[] {input}, layouts, new int[2]), GpuPolicy.of(90, 132));
        assertTrue(plan.blocks() > 0 && plan.blocks() <= Integer.MAX_VALUE, plan.toString());
        if (plan.tiling() instanceof CopyTiling copies) {
            assertTrue(copies.copies().stream()
                    .allMatch(copy -> copy.region().run() < Integer.MAX_VALUE - 32 && copy.items() > 0));
            assertEquals(
                    layouts[1].count(),
                    copies.copies().stream()
                            .mapToLong(copy -> copy.region().size())
                            .sum());
        }
    }
}
