package dev.tilework.graph;

import dev.tilework.Device;
import dev.tilework.internal.bridge.Internals;
import dev.tilework.internal.layout.Layout;
import dev.tilework.internal.layout.Spec;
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
import java.util.Arrays;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;

/**
 * Fills that were fused with the steps after them. The CPU converts each, once for a program, and gives the bits that any device would.
 */
final class Constants implements AutoCloseable {
    private static final String OP = "compile";

    private final Engine engine;
    private final Map<List<Object>, Table> tables = new HashMap<>();
    private final IdentityHashMap<Handle, Handle> uploaded = new IdentityHashMap<>();

    /** The fill after its steps, for each entry of their scale. */
    record Table(Handle vector, byte[] bytes) {
        Fill at(long entry) {
            int size = vector.spec().type().wholeBytes();
            int from = Math.toIntExact(entry * size);
            byte[] code = Arrays.copyOf(Arrays.copyOfRange(bytes, from, from + size), Long.BYTES);
            return Fill.repeating(
                    ByteBuffer.wrap(code).order(ByteOrder.LITTLE_ENDIAN).getLong(), Byte.SIZE * size);
        }
    }

    Constants(Engine engine) {
        this.engine = engine;
    }

    /** The steps must end in a type of whole bytes. */
    Table after(Fill fill, List<Step> steps) {
        return tables.computeIfAbsent(List.of(fill, steps), _ -> convert(fill, steps));
    }

    /** The table where a launch can read it. */
    Handle onDevice(Table table) {
        return uploaded.computeIfAbsent(table.vector, vector -> Transfers.to(OP, vector, engine, vector.engine()));
    }

    private Table convert(Fill fill, List<Step> steps) {
        long[] shape = {steps.stream().mapToLong(Step::entries).max().orElseThrow()};
        // Two elements are whole bytes in every type.
        Spec pair = new Spec(steps.getFirst().from(), new long[] {2}, 0);
        View converted =
                new View(pair.withShape(shape), new Layout(shape, new long[1], 0)).then(steps, shape[0] > 1 ? 0 : -1);
        Engine host = Internals.access().engine(Device.cpu());
        try (Handle filled = host.run(new FillAll(pair, fill))[0];
                Handle repeated = filled.with(OP, converted);
                Handle vector = repeated.dense(OP)) {
            byte[] bytes = Transfers.memory(vector).toArray(ValueLayout.JAVA_BYTE);
            return new Table(vector.dense(OP), bytes);
        }
    }

    @Override
    public void close() {
        tables.values().forEach(table -> table.vector.close());
        tables.clear();
        uploaded.values().forEach(Handle::close);
        uploaded.clear();
    }
}
