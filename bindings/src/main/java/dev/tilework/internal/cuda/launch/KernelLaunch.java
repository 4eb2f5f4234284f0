package dev.tilework.internal.cuda.launch;

import dev.tilework.internal.backend.Executable;
import dev.tilework.internal.backend.Operands;
import dev.tilework.internal.backend.Plan;
import dev.tilework.internal.backend.Verdict;
import dev.tilework.internal.gpu.common.GpuTiling;
import dev.tilework.internal.move.Work;

/**
 * A plan with its kernel's parameters, which lack only a run's addresses and constants. They are null for a plan with
 * no work.
 */
record KernelLaunch(Launcher launcher, Plan<GpuTiling> plan, String kernel, Parameters parameters)
        implements Executable {
    @Override
    public void run(Operands operands) {
        Verdict _ = start(operands);
    }

    @Override
    public Verdict start(Operands operands) {
        return launcher.launch(this, operands);
    }

    /** A table counts twice, since its array may be twice as long as its contents. */
    @Override
    public long weight() {
        return parameters == null || parameters.table() == null
                ? 0
                : 2L * Long.BYTES * parameters.table().size() / Work.WEIGHT_BYTES;
    }
}
