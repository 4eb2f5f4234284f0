package dev.tilework.peers;

import dev.tilework.compare.ScalarNdtri;
import net.finmath.functions.NormalDistribution;

/** finmath's form of Wichura's algorithm AS 241. */
public final class FinmathPeer extends ScalarNdtri {
    public FinmathPeer() {
        super(NormalDistribution::inverseCumulativeDistribution);
    }
}
