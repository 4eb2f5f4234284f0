package dev.tilework.peers;

import dev.tilework.bench.Inputs;
import dev.tilework.bench.Workload;
import dev.tilework.compare.Contender;

/** A peer that has calls for whole jobs only. */
abstract class JobPeer implements Contender {
    @Override
    public boolean supports(Workload workload, boolean intoOut) {
        return false;
    }

    @Override
    public Trial prepare(Inputs inputs, int threads, boolean intoOut) {
        throw new UnsupportedOperationException("this peer runs only whole jobs");
    }
}
