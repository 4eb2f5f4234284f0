package dev.tilework.internal.gpu;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.SortedSet;
import java.util.TreeSet;

/**
 * Regions that share their outer loops, and whose inner loops together write one run of the target, a cell. A padded map can
 * be a cell, or a row with its two sides, or one element of a lone region.
 *
 * @param depth the count of outer loops
 * @param bytes the size of a cell
 */
record Cells(List<Member> members, int depth, long bytes) {
    /** As many as sheet.cuh's record has room for. */
    static final int MAX_MEMBERS = 16;

    static Cells lone(Member member) {
        return new Cells(List.of(member), member.loops().size(), member.toBytes());
    }

    /** Cells that are this far apart and start with the first candidate. The candidates are those that start in the first cell. */
    static Optional<Cells> of(List<Member> candidates, long stride) {
        Member first = candidates.getFirst();
        List<Member> alike = new ArrayList<>();
        SortedSet<Long> strides = new TreeSet<>();
        for (Member member : candidates) {
            if (outerCount(member, stride) == outerCount(first, stride)) {
                alike.add(member);
                for (Member.Loop loop : member.loops()) {
                    strides.add(Math.max(loop.target(), stride));
                }
            }
        }
        if (alike.size() < 2 || alike.size() > MAX_MEMBERS) {
            return Optional.empty();
        }
        List<Member> members = new ArrayList<>();
        for (Member member : alike) {
            member.cutAt(strides).ifPresent(members::add);
        }
        return members.size() < alike.size() ? Optional.empty() : ifWhole(members, stride);
    }

    private static long outerCount(Member member, long stride) {
        long count = 1;
        for (Member.Loop loop : member.loops()) {
            count *= loop.target() >= stride ? loop.extent() : 1;
        }
        return count;
    }

    private static Optional<Cells> ifWhole(List<Member> members, long stride) {
        Member first = members.getFirst();
        int depth = 0;
        while (depth < first.loops().size() && first.loops().get(depth).target() >= stride) {
            depth++;
        }
        long bytes = 0;
        long end = 0;
        for (Member member : members) {
            long own = member.toBytes();
            long reach = member.targetOffset() - first.targetOffset() + own;
            for (int i = 0; i < Math.max(member.loops().size(), depth); i++) {
                Member.Loop loop = i < member.loops().size() ? member.loops().get(i) : null;
                if (i >= depth) {
                    own *= loop.extent();
                    reach += (loop.extent() - 1) * loop.target();
                } else if (loop == null
                        || loop.extent() != first.loops().get(i).extent()
                        || loop.target() != first.loops().get(i).target()) {
                    return Optional.empty();
                }
            }
            bytes += own;
            end = Math.max(end, reach);
        }
        // Regions never overlap, so if they lie within as many bytes as they write, they leave no gap.
        return end == bytes && bytes <= stride ? Optional.of(new Cells(members, depth, bytes)) : Optional.empty();
    }

    Member.Loop outer(int index) {
        return members.getFirst().loops().get(index);
    }

    List<Member.Loop> inner(Member member) {
        return member.loops().subList(depth, member.loops().size());
    }
}
