package dev.tilework.internal.cpu;

import dev.tilework.internal.move.Convert;
import dev.tilework.internal.move.Move;
import dev.tilework.internal.move.Region;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Writes a region, or a part of it, by the code that its conversion needs. */
public interface Mover {
    void move(Region region, Task task);

    /** One for each region. Those with equal steps share their passes. */
    static List<Mover> of(List<Region> regions) {
        Map<Convert, Mover> converters = new HashMap<>();
        List<Mover> movers = new ArrayList<>(regions.size());
        for (Region region : regions) {
            movers.add(
                    switch (region.convert()) {
                        case Convert.Bits _, Convert.Filled _ -> StridedCopy::run;
                        case Convert.Steps steps -> converters.computeIfAbsent(steps, _ -> new Converter(steps));
                    });
        }
        return movers;
    }

    /** The bytes of a plain copy that would take as long as a move. */
    static long cost(Move move) {
        long bytes = 0;
        for (Region region : move.regions()) {
            bytes += region.size() * (region.convert() instanceof Convert.Steps ? CpuPolicy.BYTES_PER_CONVERTED : 1);
        }
        return bytes;
    }
}
