package dev.tilework.internal.cpu.fused;

import dev.tilework.internal.move.Region;
import dev.tilework.internal.move.RunArguments;
import dev.tilework.internal.move.Source;
import dev.tilework.internal.move.Step;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The fills and scales of some rows, numbered as longs. Each run stages their values, so that no generated code holds one. */
final class RowConstants {
    private record Entry(Step.Scale scale, int index, int at) {}

    private final Map<Source.Filled, Integer> fills = new HashMap<>();
    private final List<Entry> entries = new ArrayList<>();
    private int longs;

    /** The first long of the constants that one element of a region takes. */
    int add(Region region, int entry) {
        int first = longs;
        if (region.isFill()) {
            Integer known = fills.putIfAbsent(region.fill(), first);
            longs += known == null ? 2 : 0;
            return known == null ? first : known;
        }
        for (Step step : region.steps()) {
            if (step instanceof Step.Scale scale) {
                entries.add(new Entry(scale, scale.entries() == 1 ? 0 : entry, longs));
                longs += 3;
            }
        }
        return first;
    }

    int longs() {
        return longs;
    }

    void stage(RunArguments arguments, long[] words, int first) {
        for (Map.Entry<Source.Filled, Integer> fill : fills.entrySet()) {
            words[first + fill.getValue()] = fill.getKey().in(arguments).low();
            words[first + fill.getValue() + 1] = fill.getKey().in(arguments).high();
        }
        for (Entry entry : entries) {
            for (int i = 0; i < 3; i++) {
                words[first + entry.at + i] =
                        entry.scale.scaling(arguments).bits(3 * entry.index + i, entry.scale.isWide());
            }
        }
    }
}
