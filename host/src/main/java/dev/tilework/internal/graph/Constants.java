package dev.tilework.internal.graph;

import dev.tilework.Device;
import dev.tilework.Tensor;
import dev.tilework.internal.backend.Buffer;
import dev.tilework.internal.bridge.Internals;
import dev.tilework.internal.layout.Layout;
import dev.tilework.internal.layout.Spec;
import dev.tilework.internal.move.ConvertedFills;
import dev.tilework.internal.move.Region;
import dev.tilework.internal.move.RunArguments;
import dev.tilework.internal.move.Step;
import dev.tilework.internal.move.View;
import dev.tilework.internal.number.Fill;
import dev.tilework.internal.op.FillAll;
import dev.tilework.internal.runtime.Engine;
import dev.tilework.internal.runtime.Handle;
import dev.tilework.internal.runtime.Transfers;
import java.lang.foreign.ValueLayout;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToIntFunction;

/** Fills that were fused with the steps after them. The CPU converts each once, and gives the bits that any device would. */
final class Constants implements AutoCloseable {
    private static final String OP = "compile";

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
        ConvertedFills.add(fill, table, () -> operandOf.applyAsInt(onDevice(table)), regions);
    }

    private Buffer onDevice(byte[] table) {
        Handle host = Tracer.handleOf(Tensor.viewOf(table));
        return uploaded.computeIfAbsent(table, _ -> Transfers.to(OP, host, engine, host.engine()))
                .storage()
                .buffer();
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
