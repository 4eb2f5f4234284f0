package dev.tilework.compare;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;

import dev.tilework.DType;
import dev.tilework.bench.Inputs;
import dev.tilework.bench.Workload;
import java.lang.foreign.MemorySegment;
import java.util.function.DoubleUnaryOperator;
import java.util.stream.IntStream;

/** A library's ndtri of one value, in a loop over arrays that are made in advance. */
public class ScalarNdtri implements Contender {
    /** Fewer values are done before a second thread would start. */
    private static final int MIN_SHARED = 1 << 14;

    private final DoubleUnaryOperator ndtri;

    public ScalarNdtri(DoubleUnaryOperator ndtri) {
        this.ndtri = ndtri;
    }

    @Override
    public boolean supports(Workload workload, boolean intoOut) {
        return workload.op().equals("ndtri") && workload.dtype().bits() >= 32 && intoOut;
    }

    @Override
    public Trial prepare(Inputs inputs, int threads, boolean intoOut) {
        boolean single = inputs.workload().dtype() == DType.FLOAT32;
        float[] floats = single ? inputs.memory(0).toArray(JAVA_FLOAT) : new float[0];
        double[] doubles = single ? new double[0] : inputs.memory(0).toArray(JAVA_DOUBLE);
        float[] floatsOut = new float[floats.length];
        double[] doublesOut = new double[doubles.length];
        int shares = floats.length + doubles.length < MIN_SHARED ? 1 : threads;
        return new Trial() {
            @Override
            public void run() {
                if (shares == 1) {
                    share(0);
                } else {
                    IntStream.range(0, shares).parallel().forEach(this::share);
                }
            }

            private int cut(long length, int index) {
                return (int) (length * index / shares);
            }

            private void share(int index) {
                for (int i = cut(floats.length, index), end = cut(floats.length, index + 1); i < end; i++) {
                    floatsOut[i] = (float) ndtri.applyAsDouble(floats[i]);
                }
                for (int i = cut(doubles.length, index), end = cut(doubles.length, index + 1); i < end; i++) {
                    doublesOut[i] = ndtri.applyAsDouble(doubles[i]);
                }
            }

            @Override
            public MemorySegment result() {
                run();
                return single ? MemorySegment.ofArray(floatsOut) : MemorySegment.ofArray(doublesOut);
            }
        };
    }
}
