package dev.tilework.internal.ascend;

import static java.lang.Math.ceilDiv;

import dev.tilework.internal.move.Region;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Core {@code c} takes the regions from {@code starts[c]} up to {@code starts[c + 1]}. */
public record Batches(List<Region> regions, int[] starts) {
    public int cores() {
        return starts.length - 1;
    }

    public List<Region> ofCore(int core) {
        return regions.subList(starts[core], starts[core + 1]);
    }

    @Override
    public String toString() {
        return regions.size() + " regions in " + cores() + " batches";
    }

    /** Cuts large regions and groups small ones into at most {@code shares} batches of about equal size. */
    public static Batches of(List<Region> regions, long shares) {
        if (shares == 1) {
            return new Batches(regions, new int[] {0, regions.size()});
        }
        long total = 0;
        for (Region region : regions) {
            total += region.size();
        }
        long share = ceilDiv(total, shares);
        List<Region> parts = new ArrayList<>(regions.size() + (int) shares);
        for (Region region : regions) {
            region.splitInto(parts, share);
        }
        int[] starts = new int[(int) shares + 1];
        int batches = 0;
        long dealt = 0;
        for (int i = 0; i < parts.size(); i++) {
            long size = parts.get(i).size();
            if (batches == 0 || (batches < shares && dealt + size / 2 >= batches * share)) {
                starts[batches++] = i;
            }
            dealt += size;
        }
        starts[batches] = parts.size();
        return new Batches(parts, Arrays.copyOf(starts, batches + 1));
    }
}
