package dev.tilework.internal.cpu;

import dev.tilework.internal.backend.Backend;
import dev.tilework.internal.backend.Executable;
import dev.tilework.internal.backend.Operands;
import dev.tilework.internal.backend.Verdict;
import dev.tilework.internal.cpu.loop.Recording;
import java.util.List;
import java.util.function.Consumer;

/** A program's launches, one after another. */
record CpuSequence(List<Executable> steps) implements Backend.Sequence {
    /** While a row has no fast code yet, a recording is made again after so many runs. */
    private static final int RUNS_PER_RECORDING = 256;

    @Override
    public void run(List<Operands> operands, Consumer<Verdict> checks) {
        for (int i = 0; i < steps.size(); i++) {
            steps.get(i).run(operands.get(i));
        }
    }

    @Override
    public Runnable bind(List<Operands> operands, Consumer<Verdict> checks) {
        return new Runnable() {
            private Runnable[] calls;
            private long runsLeft;

            @Override
            public void run() {
                if (runsLeft == 0) {
                    Recording recording = record(operands);
                    calls = recording.calls();
                    runsLeft = recording.isProvisional() ? RUNS_PER_RECORDING : Long.MAX_VALUE;
                }
                runsLeft--;
                for (Runnable call : calls) {
                    call.run();
                }
            }
        };
    }

    private Recording record(List<Operands> operands) {
        Recording recording = new Recording();
        for (int i = 0; i < steps.size(); i++) {
            Executable step = steps.get(i);
            Operands own = operands.get(i);
            if (step instanceof CpuBackend.Prepared prepared
                    && prepared.checks().isEmpty()
                    && prepared.plan().tiling().isSmall()) {
                prepared.plan().tiling().record(own, recording);
            } else {
                recording.add(() -> step.run(own));
            }
        }
        return recording;
    }
}
