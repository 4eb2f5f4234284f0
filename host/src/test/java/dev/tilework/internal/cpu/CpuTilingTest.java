package dev.tilework.internal.cpu;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import dev.tilework.DType;
import dev.tilework.Device;
import dev.tilework.Padding;
import dev.tilework.conformance.Cases;
import dev.tilework.internal.backend.HostBuffer;
import dev.tilework.internal.backend.Operands;
import dev.tilework.internal.bridge.Internals;
import dev.tilework.internal.layout.Layout;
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
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.BitSet;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class CpuTilingTest {
    /** The inputs are zeros, so no result has this byte: not even ndtri's, which is minus infinity. */
    private static final byte UNWRITTEN = 0x55;

    @Property(tries = 300, seed = "1")
    void eachByteIsWrittenByTheOneTaskThatThePictureShows(@ForAll long seed) {
        Cases cases = new Cases(Device.cpu(), seed);
        ElementType type = Internals.access().type(cases.oneIn(2) ? DType.FLOAT32 : DType.FLOAT16);
        long[] shape = cases.shape(cases.pick(1, 2, 2, 3), cases.pick(300, 30_000));
        int axis = cases.random.nextInt(shape.length);
        Spec[] inputs = IntStream.range(0, cases.pick(1, 1, 2, 5))
                .mapToObj(_ -> new Spec(type, Shapes.with(shape, axis, 1 + cases.random.nextLong(shape[axis] + 1)), 0))
                .toArray(Spec[]::new);
        Padding padding = Padding.lastAxisFirst(
                cases.random.longs(2L * shape.length, 0, 3).toArray());
        Transform op = inputs.length > 1
                ? new Join(false, inputs, axis)
                : cases.oneIn(2)
                        ? Elementwise.ndtri(inputs[0])
                        : new Pad(inputs[0], Internals.access().amounts(padding), null);
        View[] views = new View[inputs.length + 1];
        Operands operands = new Operands(views.length, RunArguments.NONE);
        byte[][] memory = new byte[views.length][];
        for (int i = 0; i < views.length; i++) {
            Spec spec = i < inputs.length ? inputs[i] : op.results().getFirst();
            views[i] =
                    i < inputs.length && cases.oneIn(3) ? new View(spec, transposed(spec.shape())) : View.dense(spec);
            memory[i] = new byte[(int) type.bytes(views[i].layout().count())];
            operands.buffers()[i] = new HostBuffer(MemorySegment.ofArray(memory[i]), null);
        }
        Move move = op.work(views, new int[views.length], RunArguments.NONE);
        CpuTiling tiling =
                CpuPlanner.plan(move, new CpuPolicy(3, 256, 2, false)).tiling();

        byte[] output = memory[inputs.length];
        BitSet all = new BitSet();
        for (int task = 0; task < tiling.tasks(); task++) {
            Arrays.fill(output, UNWRITTEN);
            tiling.run(task, operands);
            BitSet written = new BitSet();
            IntStream.range(0, output.length)
                    .filter(i -> output[i] != UNWRITTEN)
                    .forEach(written::set);
            BitSet shown = new BitSet();
            tiling.written(task).forEach(part -> shown.set((int) part.offset(), (int) (part.offset() + part.bytes())));
            shown.xor(written);
            assertEquals(-1, shown.nextSetBit(0), "the first byte that is shown wrongly, in " + tiling.routine());
            assertFalse(all.intersects(written), tiling.routine());
            all.or(written);
        }
        assertEquals(output.length, all.cardinality());
    }

    private static Layout transposed(long[] shape) {
        int[] axes = IntStream.range(0, shape.length)
                .map(axis -> shape.length - 1 - axis)
                .toArray();
        return Layout.dense(IntStream.of(axes).mapToLong(axis -> shape[axis]).toArray())
                .permute(axes);
    }
}
