package dev.tilework.compare;

import dev.tilework.bench.Inputs;
import dev.tilework.bench.PlainCopy;
import dev.tilework.bench.Workload;
import dev.tilework.bench.job.Job;
import java.lang.foreign.MemorySegment;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.commons.math3.distribution.NormalDistribution;

/** A library in the comparison. */
public interface Contender {
    String NATIVE_ACCESS = "--enable-native-access=ALL-UNNAMED";
    String OURS = "Tilework";
    String OURS_WITH_FLAG = "with the flag";
    String OURS_BY_VALUE = "one value at a time";

    /** One case, ready to be timed. */
    interface Trial extends AutoCloseable {
        /** One call. An allocating call also frees its result. */
        void run() throws Exception;

        /** The result of one more call, in row-major order. */
        MemorySegment result() throws Exception;

        /** How far a job's float32 results may be from the hand loop's, on average. 0 asks for the same bits. */
        default double tolerance() {
            return 0;
        }

        @Override
        default void close() {}
    }

    /** Whether it has a call for this case: one that allocates, or one that writes into an output made earlier. */
    boolean supports(Workload workload, boolean intoOut);

    Trial prepare(Inputs inputs, int threads, boolean intoOut) throws Exception;

    /** A whole job, if it has a way to do this one. Its result is the job's first. */
    default Optional<Trial> prepare(Job job, int threads, boolean intoOut) {
        return Optional.empty();
    }

    /** Whether it is a rival, and not Tilework or a baseline. */
    default boolean isPeer() {
        return true;
    }

    /** What its process starts with. */
    default List<String> jvmFlags() {
        return List.of(NATIVE_ACCESS);
    }

    /** Brings the process to the state of a program that has run for a while. */
    default void beforeWarmCases() {}

    /** The contenders in the table's order. The heavy peers are there only when built with the {@code peers} profile. */
    static Map<String, Contender> all() {
        Map<String, Contender> all = new LinkedHashMap<>();
        all.put("copy", new OwnContenders.Copying(PlainCopy.WHOLE));
        all.put("pieces", new OwnContenders.Copying(PlainCopy.PIECE_BYTES));
        all.put(OURS, new OwnContenders.Tilework(List.of()));
        all.put(OURS_WITH_FLAG, new OwnContenders.Tilework(List.of(NATIVE_ACCESS)));
        all.put(OURS_BY_VALUE, new OwnContenders.ByValue());
        all.put("hand loop", new OwnContenders.HandLoop());
        addPeer(all, "PyTorch", "PyTorchPeer");
        addPeer(all, "OpenCV", "OpenCvPeer");
        addPeer(all, "Pillow", "PillowPeer");
        addPeer(all, "ONNX Runtime", "OnnxRuntimePeer");
        addPeer(all, "ND4J", "Nd4jPeer");
        addPeer(all, "Commons Statistics", "CommonsStatisticsPeer");
        addPeer(all, "finmath", "FinmathPeer");
        all.put("Commons Math", new ScalarNdtri(new NormalDistribution()::inverseCumulativeProbability));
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
