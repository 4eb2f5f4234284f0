package dev.tilework.compare;

import dev.tilework.bench.Inputs;
import dev.tilework.bench.ResultCheck;
import dev.tilework.bench.Workload;
import java.lang.foreign.MemorySegment;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** One contender on one case, under JMH. Its result is checked first. */
@State(Scope.Benchmark)
public class CaseBenchmark {
    @Param("tiny")
    public String workload;

    @Param("Tilework")
    public String contender;

    @Param("1")
    public int threads;

    @Param("false")
    public boolean intoOut;

    private Inputs inputs;
    private Contender.Trial trial;

    @Setup
    public void prepare() throws Exception {
        inputs = new Inputs(
                Workload.all(Workload.Size.CPU, 1).stream()
                        .filter(known -> known.name().equals(workload))
                        .findFirst()
                        .orElseThrow(),
                false);
        trial = Contender.all().get(contender).prepare(inputs, threads, intoOut);
        MemorySegment result = trial.result();
        if (result != null) {
            new ResultCheck(inputs).verify(contender, result);
        }
    }

    @Benchmark
    public void call() throws Exception {
        trial.run();
    }

    @TearDown
    public void release() {
        trial.close();
        inputs.close();
    }
}
