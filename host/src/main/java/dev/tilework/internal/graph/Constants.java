package dev.tilework.internal.graph;

import dev.tilework.Device;
import dev.tilework.Tensor;
import dev.tilework.internal.backend.Buffer;
import dev.tilework.internal.bridge.Internals;
import dev.tilework.internal.layout.Layout;
import dev.tilework.internal.layout.Spec;
import dev.tilework.internal.move.Dims;
import dev.tilework.internal.move.Region;
import dev.tilework.internal.move.RunArguments;
import dev.tilework.internal.move.Source;
import dev.tilework.internal.move.Step;
import dev.tilework.internal.move.View;
import dev.tilework.internal.number.Fill;
import dev.tilework.internal.op.FillAll;
import dev.tilework.internal.runtime.Engine;
import dev.tilework.internal.runtime.Handle;
import dev.tilework.internal.runtime.Transfers;
import java.lang.foreign.ValueLayout;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToIntFunction;

/** Fills that were fused with the steps after them. The CPU converts each once, and gives the bits that any device would. */
final class Constants implements AutoCloseable {
    private static final String OP = "compile";

    /** A fill that differs by entry becomes a fill for each, if they are this few or this large. Else it is read from a table. */
    private static final int FEW_FILLS = 16;

    private static final int LARGE_FILL_BYTES = 4096;

    private final Engine engine;

    /** Each fill after its steps, for each entry of their scale. */
    private final Map<List<Object>, byte[]> converted = new HashMap<>();

    private final IdentityHashMap<byte[], Handle> uploaded = new IdentityHashMap<>();

    Constants(Engine engine) {
        this.engine = engine;
    }

    /** Adds regions with no steps in the place of a fill that has some. The function gives the operand of a table. */
    void addConverted(Region fill, ToIntFunction<Buffer> operandOf, List<Region> regions) {
        Fill before = fill.fill().in(RunArguments.NONE);
        byte[] table = converted.computeIfAbsent(List.of(before, fill.steps()), _ -> convert(before, fill.steps()));
        int bits = fill.targetBits();
        long entries = 1;
        for (int dim = 0; dim < fill.rank(); dim++) {
            if (fill.entryStride(dim) != 0 && fill.extent(dim) > 1) {
                entries *= fill.extent(dim);
            }
        }
        boolean alongRows = fill.targetStride(fill.innermost()) == 1 && fill.entryStride(fill.innermost()) != 0;
        if (!alongRows && (entries <= FEW_FILLS || fill.targetBytes(fill.size() / entries) >= LARGE_FILL_BYTES)) {
            addFills(fill, table, regions);
            return;
        }
        Dims loops = new Dims().from(fill.firstEntry(), fill.targetOffset(), 0);
        fill.dims(bits).forEach(dim -> loops.add(dim.extent(), dim.entry(), dim.target(), 0));
        Buffer memory = uploaded.computeIfAbsent(table, this::upload).storage().buffer();
        regions.add(
                loops.toRegion(OP, new Source.Strided(operandOf.applyAsInt(memory)), List.of(), fill.target(), bits));
    }

    private static void addFills(Region fill, byte[] table, List<Region> regions) {
        for (int dim = 0; dim < fill.rank(); dim++) {
            if (fill.entryStride(dim) != 0 && fill.extent(dim) > 1) {
                for (long index = 0; index < fill.extent(dim); index++) {
                    addFills(fill.narrow(dim, index, 1), table, regions);
                }
                return;
            }
        }
        int bits = fill.targetBits();
        ByteBuffer code = ByteBuffer.allocate(Long.BYTES).order(ByteOrder.LITTLE_ENDIAN);
        code.put(0, table, Math.toIntExact(fill.targetBytes(fill.firstEntry())), bits / Byte.SIZE);
        Dims loops = new Dims().from(0, fill.targetOffset(), 0);
        fill.dims(bits).forEach(dim -> loops.add(dim.extent(), dim.target(), dim.target(), 0));
        regions.add(loops.toRegion(
                OP, new Source.Filled(Fill.repeating(code.getLong(), bits)), List.of(), fill.target(), bits));
    }

    private Handle upload(byte[] table) {
        Engine host = Internals.access().engine(Device.cpu());
        return Transfers.to(OP, Tracer.handleOf(Tensor.viewOf(table)), engine, host);
    }

    private static byte[] convert(Fill fill, List<Step> steps) {
        long[] shape = {steps.stream().mapToLong(Step::entries).max().orElseThrow()};
        // Two elements are whole bytes in every type.
        Spec pair = new Spec(steps.getFirst().from(), new long[] {2}, 0);
        View view =
                new View(pair.withShape(shape), new Layout(shape, new long[1], 0)).then(steps, shape[0] > 1 ? 0 : -1);
        try (Handle filled = Internals.access().engine(Device.cpu()).run(new FillAll(pair, fill))[0];
                Handle repeated = filled.with(OP, view);
                Handle vector = repeated.dense(OP)) {
            return Transfers.memory(vector).toArray(ValueLayout.JAVA_BYTE);
        }
    }

    @Override
    public void close() {
        uploaded.values().forEach(Handle::close);
        uploaded.clear();
    }
}
