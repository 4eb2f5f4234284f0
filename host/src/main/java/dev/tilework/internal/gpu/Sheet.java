package dev.tilework.internal.gpu;

import static java.lang.Math.ceilDiv;

import dev.tilework.internal.move.Region;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * Regions that share their outer loops, cut into tiles that all look alike, as sheet.cuh runs them.
 *
 * @param axes the outer loops, the innermost first
 * @param panes the target, and then the sources
 */
public record Sheet(List<Axis> axes, long cellBytes, List<Pane> panes, List<Part> parts, int sharedBytes) {
    /** Shared memory starts with the record, and an origin for each pane. */
    static final int FIRST_PLACE = Geometry.SHEET_BYTES + 80;

    /** A loop, and the turns of it that a tile takes. */
    public record Axis(long extent, long side) {
        public long tiles() {
            return ceilDiv(extent, side);
        }
    }

    /**
     * A window with its place in an operand, in shared memory, and among the threads that load.
     *
     * @param offset where the first tile's first line starts in the operand
     * @param low with {@code high}, the bounds of what may be read
     * @param strides for each axis, as are {@code entryStrides}
     */
    public record Pane(
            int operand,
            long offset,
            long low,
            long high,
            Window window,
            long[] strides,
            long[] entryStrides,
            int place,
            int firstThread,
            int endThread) {}

    /**
     * One region's part of a tile.
     *
     * @param pane the source that it reads, or 0 for a fill
     * @param source its first element in shared memory, but for the tile's phase; so is {@code target}
     * @param unit the bytes that a strand copies at a time, or 0 if it converts
     */
    public record Part(
            Region region,
            List<Instruction> program,
            int pane,
            int source,
            int target,
            int unit,
            Strands strands,
            int firstStrand) {
        public int endStrand() {
            return firstStrand + strands.size();
        }
    }

    /** Empty if the tile has more loops than the kernel takes. */
    static Optional<Sheet> of(SheetTile tile, Programs programs) {
        List<Axis> axes = new ArrayList<>();
        int tiled = 0;
        for (int loop = tile.sides.length - 1; loop >= 0; loop--) {
            axes.add(new Axis(tile.cells.outer(loop).extent(), tile.sides[loop]));
            tiled += axes.getLast().tiles() > 1 ? 1 : 0;
            if (axes.getLast().extent() > Integer.MAX_VALUE) {
                return Optional.empty();
            }
        }
        List<Pane> panes = panes(tile);
        List<Part> parts = parts(tile, panes, programs);
        // A shifted row reads one word past its end.
        int end = panes.getLast().place + (int) panes.getLast().window.sharedBytes() + Integer.BYTES;
        return tiled > Geometry.MAX_SHEET_RANK || parts.isEmpty()
                ? Optional.empty()
                : Optional.of(new Sheet(axes, tile.cells.bytes(), panes, parts, end));
    }

    /** Each source gets a warp, and the other warps go by the sources' sizes. */
    private static List<Pane> panes(SheetTile tile) {
        int sources = tile.windows.length - 1;
        long slots = 0;
        for (int i = 1; i <= sources; i++) {
            slots += tile.windows[i].lines() * tile.windows[i].vectors();
        }
        List<Pane> panes = new ArrayList<>();
        int place = FIRST_PLACE;
        long dealt = 0;
        for (int i = 0, thread = 0; i <= sources; i++) {
            Side side = tile.operands.get(i);
            Window window = tile.windows[i];
            long low = Long.MAX_VALUE;
            long high = Long.MIN_VALUE;
            for (Member member : side.members) {
                low = Math.min(low, member.region().sourceBytes(member.region().sourceStart()));
                high = Math.max(
                        high, member.region().sourceBytes(member.region().sourceEnd()));
            }
            dealt += i == 0 ? 0 : window.lines() * window.vectors();
            int end = i == 0
                    ? Geometry.THREADS
                    : Geometry.WARP
                            * (i
                                    + (int) Math.round(
                                            (Geometry.THREADS / Geometry.WARP - sources) * (double) dealt / slots));
            panes.add(new Pane(
                    side.operand,
                    side.start() + window.offset(),
                    low,
                    high,
                    window,
                    reversed(side.strides),
                    reversed(side.entryStrides),
                    place,
                    thread,
                    end));
            place += (int) window.sharedBytes();
            thread = i == 0 ? 0 : end;
        }
        return panes;
    }

    private static long[] reversed(long[] strides) {
        long[] reversed = new long[strides.length];
        Arrays.setAll(reversed, i -> strides[strides.length - 1 - i]);
        return reversed;
    }

    /** The largest come first, since a thread looks for its part from there. Empty if one has too many loops. */
    private static List<Part> parts(SheetTile tile, List<Pane> panes, Programs programs) {
        List<Member> members = new ArrayList<>(tile.cells.members());
        members.sort(Comparator.comparingLong(
                member -> -member.region().targetBytes(member.region().size())));
        Pane target = panes.getFirst();
        List<Part> parts = new ArrayList<>();
        for (Member member : members) {
            int index = panes.size() - 1;
            while (index > 0 && !tile.operands.get(index).members.contains(member)) {
                index--;
            }
            Pane source = panes.get(index);
            int batch = member.unit() == 0 ? programs.batch() : 0;
            long elements =
                    target.window.lines() * target.window.bytes() / (batch == 0 ? member.unit() : member.toBytes());
            int quantum = batch == 0 ? 4 : batch;
            List<Member.Loop> loops = stagedLoops(tile, member, source.window, target.window);
            int wanted = (int) ceilDiv(elements, Geometry.THREADS * quantum) * quantum;
            Strands strands = Strands.of(loops, wanted, batch, index > 0 && member.unit() == 1);
            if (strands == null) {
                return List.of();
            }
            int first = parts.isEmpty() ? 0 : parts.getLast().endStrand();
            // A warp would run the programs of several parts one after another.
            first = programs.wordBits() == 0 ? first : ceilDiv(first, Geometry.WARP) * Geometry.WARP;
            parts.add(new Part(
                    member.region(),
                    programs.of(member.region()),
                    index,
                    index == 0 ? 0 : (int) (source.place + member.sourceOffset() - source.offset),
                    (int) (target.place + member.targetOffset() - target.offset),
                    member.unit(),
                    strands,
                    first));
        }
        return parts;
    }

    /** A member's loops within a tile, with their strides in shared memory. */
    private static List<Member.Loop> stagedLoops(SheetTile tile, Member member, Window source, Window target) {
        List<Member.Loop> loops = new ArrayList<>();
        for (int i = 0; i < member.loops().size(); i++) {
            Member.Loop loop = member.loops().get(i);
            long extent = i < tile.sides.length ? tile.sides[i] : loop.extent();
            if (extent > 1) {
                loops.add(new Member.Loop(
                        extent, source.staged(loop.source()), target.staged(loop.target()), loop.entry()));
            }
        }
        if (member.unit() > 0 && member.toBytes() > member.unit()) {
            loops.add(new Member.Loop(member.toBytes() / member.unit(), member.unit(), member.unit(), 0));
        }
        return loops;
    }
}
