package dev.tilework.internal.gpu;

import static java.lang.Math.ceilDiv;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/**
 * How threads share one region's part of a tile. Each takes a strand: {@code count} elements a step apart. Strides are in
 * shared memory.
 *
 * @param dims what tells one strand from the next, the fastest first
 * @param shared the dim of the strands that take turns along the step's loop, or -1
 * @param longer how many of those have one more element
 * @param lanes if not 0, so many adjacent strands are a team, which copies a row of {@code count} bytes as shifted words
 */
public record Strands(int count, Step step, List<Step> dims, int shared, int longer, int lanes) {
    /** A dim of strands or, with an extent of 1, the step along one. */
    public record Step(int extent, int source, int target, int entry) {}

    private static final int MAX_SHIFTED_BYTES = 4096;

    /** In instructions. Shared memory is seldom what limits a tile, so a pass counts for less than its time. */
    private static final double COST_OF_A_PASS = 0.75;

    /**
     * Tries each loop as the strands' own, with lanes in the target's order and in the source's, and with one strand a thread or two.
     *
     * @param wanted the elements in a strand that would give every thread one strand
     * @param batch the elements that go through a program at once, or 0 for a copy
     * @param readsBytes whether it copies a source in units of one byte
     * @return null if the loops are too many
     */
    static Strands of(List<Member.Loop> loops, int wanted, int batch, boolean readsBytes) {
        List<Member.Loop> merged = merged(loops);
        List<Strands> candidates = readsBytes ? inTeams(merged) : new ArrayList<>();
        for (int own = 0; own < merged.size(); own++) {
            for (int variant = 0; variant < (merged.size() == 1 ? 1 : 4); variant++) {
                candidates.add(along(merged, own, variant < 2 ? wanted : wanted / 2, variant % 2 == 1));
            }
        }
        Strands best = null;
        double least = Double.MAX_VALUE;
        for (Strands tried : candidates) {
            double cost = tried.dims.size() > Geometry.MAX_STRAND_RANK ? Double.MAX_VALUE : tried.cost(batch);
            best = cost < least ? tried : best;
            least = Math.min(cost, least);
        }
        return best;
    }

    /** Teams on the rows of a copy that can only move as bytes. */
    private static List<Strands> inTeams(List<Member.Loop> loops) {
        Member.Loop row = loops.getFirst();
        List<Strands> tried = new ArrayList<>();
        // A longer row would leave most of the block's warps idle.
        if (row.source() == 1 && row.target() == 1 && row.extent() <= MAX_SHIFTED_BYTES) {
            for (int lanes = Integer.BYTES; lanes <= Geometry.WARP && lanes * 16L <= row.extent(); lanes *= 2) {
                List<Step> dims = new ArrayList<>(List.of(new Step(lanes, 0, 0, 0)));
                for (Member.Loop loop : loops.subList(1, loops.size())) {
                    dims.add(new Step((int) loop.extent(), (int) loop.source(), (int) loop.target(), 0));
                }
                tried.add(new Strands((int) row.extent(), new Step(1, 0, 0, 0), dims, -1, 0, lanes));
            }
        }
        return tried;
    }

    /** In the target's order, the innermost first. There is at least one. */
    private static List<Member.Loop> merged(List<Member.Loop> loops) {
        List<Member.Loop> sorted = new ArrayList<>(loops);
        sorted.sort(Comparator.comparingLong(Member.Loop::target));
        List<Member.Loop> merged = new ArrayList<>();
        for (Member.Loop loop : sorted) {
            if (!merged.isEmpty() && merged.getLast().continuesIn(loop)) {
                Member.Loop inner = merged.removeLast();
                merged.add(
                        new Member.Loop(inner.extent() * loop.extent(), inner.source(), inner.target(), inner.entry()));
            } else {
                merged.add(loop);
            }
        }
        return merged.isEmpty() ? List.of(new Member.Loop(1, 0, 0, 0)) : merged;
    }

    private static Strands along(List<Member.Loop> loops, int own, int wanted, boolean inSourceOrder) {
        int length = (int) loops.get(own).extent();
        int sharers = ceilDiv(length, wanted);
        List<Step> dims = new ArrayList<>();
        Step turns = null;
        for (int i = 0; i < loops.size(); i++) {
            Member.Loop loop = loops.get(i);
            Step dim =
                    new Step(i == own ? sharers : (int) loop.extent(), (int) loop.source(), (int) loop.target(), (int)
                            loop.entry());
            turns = i == own ? dim : turns;
            if (dim.extent > 1) {
                dims.add(dim);
            }
        }
        if (inSourceOrder) {
            dims.sort(Comparator.comparingInt(dim -> Math.abs(dim.source)));
        }
        Step step = new Step(1, sharers * turns.source, sharers * turns.target, sharers * turns.entry);
        return new Strands(length / sharers, step, dims, dims.indexOf(turns), length % sharers, 0);
    }

    public int size() {
        int size = 1;
        for (Step dim : dims) {
            size *= dim.extent;
        }
        return size;
    }

    /** The instructions, as counted in the PTX, and the passes of all its warps. */
    private double cost(int batch) {
        int longest = lanes > 0 ? ceilDiv(count, Integer.BYTES * lanes) + 2 : count + Math.min(longer, 1);
        double moving = batch == 0
                ? (lanes > 0 ? 9 : 4.4) * longest
                : ceilDiv(longest, batch) * (80 + batch * (step.entry == 0 ? 7 : 16))
                        + (count < batch ? 4 * longest : 0);
        double passes = size() < Geometry.WARP ? 2 : (lanes > 0 ? 2 : 1) * passes(true) + passes(false);
        return ceilDiv(size(), Geometry.WARP) * (45 + 12 * dims.size() + moving + COST_OF_A_PASS * longest * passes);
    }

    /** The most words of one bank that the first warp's strands start in. */
    private int passes(boolean inSource) {
        int[] lastWord = new int[Geometry.WARP];
        int[] words = new int[Geometry.WARP];
        int most = 0;
        for (int lane = 0; lane < Geometry.WARP; lane++) {
            int offset = lanes > 0 ? lane % lanes * Integer.BYTES : 0;
            int rest = lane;
            for (Step dim : dims) {
                offset += rest % dim.extent * (inSource ? dim.source : dim.target);
                rest /= dim.extent;
            }
            int word = offset >> 2;
            int bank = word & (Geometry.WARP - 1);
            words[bank] += words[bank] > 0 && lastWord[bank] == word ? 0 : 1;
            lastWord[bank] = word;
            most = Math.max(most, words[bank]);
        }
        return most;
    }
}
