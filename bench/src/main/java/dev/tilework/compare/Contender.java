package dev.tilework.compare;

import dev.tilework.bench.Inputs;
import dev.tilework.bench.PlainCopy;
import dev.tilework.bench.Workload;
import java.lang.foreign.MemorySegment;
import java.util.LinkedHashMap;
import java.util.Map;

/** A library in the comparison. */
public interface Contender {
    /** One case, ready to be timed. */
    interface Trial extends AutoCloseable {
        /** One call. An allocating call also frees its result. */
        void run() throws Exception;

        /** The result of one more call, in row-major order. */
        MemorySegment result() throws Exception;

        @Override
        default void close() {}
    }

    /** Whether it has a call for this case: one that allocates, or one that writes into an output made earlier. */
    boolean supports(Workload workload, boolean intoOut);

    Trial prepare(Inputs inputs, int threads, boolean intoOut) throws Exception;

    /** The contenders in the table's order. The heavy peers are there only when built with the {@code peers} profile. */
    static Map<String, Contender> all() {
        Map<String, Contender> all = new LinkedHashMap<>();
        all.put("copy", new OwnContenders.Copying(PlainCopy.WHOLE));
        all.put("pieces", new OwnContenders.Copying(PlainCopy.PIECE_BYTES));
        all.put("Tilework", new OwnContenders.Tilework());
        addPeer(all, "PyTorch", "PyTorchPeer");
        addPeer(all, "ONNX Runtime", "OnnxRuntimePeer");
        addPeer(all, "ND4J", "Nd4jPeer");
        all.put("Commons Math", new OwnContenders.CommonsMath());
        return all;
    }

    private static void addPeer(Map<String, Contender> all, String name, String className) {
        try {
            all.put(
                    name,
                    Class.forName("dev.tilework.peers." + className)
                            .asSubclass(Contender.class)
                            .getConstructor()
                            .newInstance());
        } catch (ReflectiveOperationException | NoClassDefFoundError absent) {
            // The table then has no column for it.
        }
    }
}
