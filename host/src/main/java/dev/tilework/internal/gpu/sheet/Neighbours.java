package dev.tilework.internal.gpu.sheet;

import dev.tilework.internal.move.Move;
import dev.tilework.internal.move.Region;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeMap;

/** Finds the regions that lie side by side in a target, such as the inputs of a concat, or a padded box and its two sides. */
final class Neighbours {
    /** With fewer rows a thread's loop would be too short, so each region becomes a sheet of its own. */
    private static final int MIN_ROWS = 8;

    private Neighbours() {}

    /** Each group is in the target's order, and its members have outer dims of the same extents. */
    static List<List<Member>> in(Move move) {
        Map<Integer, TreeMap<Long, Member>> targets = new TreeMap<>();
        for (Region region : move.regions()) {
            Member member = Member.of(region);
            targets.computeIfAbsent(region.target(), _ -> new TreeMap<>()).put(member.target(), member);
        }
        List<List<Member>> groups = new ArrayList<>();
        for (TreeMap<Long, Member> open : targets.values()) {
            while (!open.isEmpty()) {
                groups.add(takeGroup(open));
            }
        }
        return groups;
    }

    private static List<Member> takeGroup(NavigableMap<Long, Member> open) {
        Member first = open.pollFirstEntry().getValue();
        List<Member> group = new ArrayList<>(List.of(first));
        if (Member.count(first.outer()) < MIN_ROWS) {
            return group;
        }
        List<Long> rows = first.rowsInTarget();
        NavigableSet<Long> cuts = first.cuts();
        while (true) {
            Member next = open.get(group.getLast().target() + group.getLast().width());
            if (next == null || !next.rowsInTarget().equals(rows) || !nest(cuts, next.cuts())) {
                group.replaceAll(member -> member.cutAt(cuts));
                return group;
            }
            cuts.addAll(next.cuts());
            group.add(open.remove(next.target()));
        }
    }

    /** Whether one set of dims can end at all these counts of rows, which needs each count to divide the larger ones. */
    private static boolean nest(Set<Long> cuts, Set<Long> others) {
        for (long cut : cuts) {
            for (long other : others) {
                if (Math.max(cut, other) % Math.min(cut, other) != 0) {
                    return false;
                }
            }
        }
        return true;
    }
}
