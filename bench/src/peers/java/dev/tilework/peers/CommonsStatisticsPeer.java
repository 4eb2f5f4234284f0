package dev.tilework.peers;

import dev.tilework.compare.ScalarNdtri;
import org.apache.commons.statistics.distribution.NormalDistribution;

/** The standard normal distribution of Apache Commons Statistics. */
public final class CommonsStatisticsPeer extends ScalarNdtri {
    public CommonsStatisticsPeer() {
        super(NormalDistribution.of(0, 1)::inverseCumulativeProbability);
    }
}
