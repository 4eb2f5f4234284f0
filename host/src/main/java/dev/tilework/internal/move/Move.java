package dev.tilework.internal.move;

import dev.tilework.internal.image.Taps;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Regions that do not overlap in their targets. Operands are numbered, inputs first.
 *
 * @param phases the address of each operand's first element modulo 16, which is all that planning knows of addresses
 */
public record Move(List<Region> regions, int[] phases, Origin origin) implements Work {

    /**
     * Facts about the op that CANN's rules need, and that the regions do not show.
     *
     * @param rows the product of a join's dims before its axis; 1 for other ops
     */
    public record Origin(boolean stack, long rows, int elementBytes) {}

    public long outputBytes() {
        long bytes = 0;
        for (Region region : regions) {
            bytes += region.targetBytes(region.size());
        }
        return bytes;
    }

    public boolean converts() {
        for (Region region : regions) {
            if (region.converts()) {
                return true;
            }
        }
        return false;
    }

    public boolean resamples() {
        return reads(Source.Resampled.class);
    }

    public boolean isIndexed() {
        return reads(Source.Indexed.class);
    }

    /** Whether it has only strided regions and fills. */
    public boolean isStrided() {
        for (Region region : regions) {
            if (!region.isStrided()) {
                return false;
            }
        }
        return true;
    }

    private boolean reads(Class<? extends Source> kind) {
        for (Region region : regions) {
            if (kind.isInstance(region.source())) {
                return true;
            }
        }
        return false;
    }

    public boolean onlyFills() {
        for (Region region : regions) {
            if (!region.isFill()) {
                return false;
            }
        }
        return true;
    }

    /** Whether this is ndtri of one operand, with no other step. */
    public boolean isOnlyNdtri() {
        if (regions.size() != 1) {
            return false;
        }
        Region region = regions.getFirst();
        return switch (region.source()) {
            case Source.Strided _ ->
                region.steps().size() == 1 && region.steps().getFirst() instanceof Step.Ndtri;
            case Source.Filled _, Source.Resampled _, Source.Indexed _ -> false;
        };
    }

    @Override
    public long weight() {
        long tapBytes = 0;
        Set<Taps> counted = new HashSet<>();
        for (Region region : regions) {
            if (region.source() instanceof Source.Resampled resampled) {
                tapBytes += counted.add(resampled.down()) ? resampled.down().bytes() : 0;
                tapBytes += counted.add(resampled.across()) ? resampled.across().bytes() : 0;
            }
        }
        return regions.size() + 4L * counted.size() + tapBytes / WEIGHT_BYTES;
    }
}
