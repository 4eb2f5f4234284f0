package dev.tilework.internal.gpu;

import dev.tilework.internal.backend.Plan;
import dev.tilework.internal.backend.Template;
import dev.tilework.internal.move.Move;
import dev.tilework.internal.move.Region;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;

/** Plans regions with short runs, with or without steps, as sheets: tiles that pass through shared memory. */
final class SheetPlanner {
    /** Regions that are smaller than this, on average, would take longer to plan and to describe than to move. */
    private static final int MIN_REGION_BYTES = 512;

    /** Cells with no more traffic than this, over a copy's, are taken without looking further. */
    private static final double GOOD_TRAFFIC = 1.15;

    /** However little a tile holds, its instructions take as long as copying this many bytes. */
    private static final int COST_OF_A_TILE = 8192;

    /** With no tile, each run takes a sector of its own on one side. */
    private static final int COST_OF_A_RUN = Geometry.SECTOR / 2;

    /** And it pays this much for each byte, so tiles of a few KiB always win. */
    private static final int COST_OF_A_BYTE = 4;

    private final int[] phases;
    private final int tileBytes;

    /** With more tiles than this, beyond one for each region, the tiles are so small that none at all is faster. */
    private final long mostTiles;

    /** Those that are in no sheet yet, by their place in the targets. */
    private final Deque<Member> open;

    private SheetPlanner(Move move, GpuPolicy policy) {
        phases = move.phases();
        List<Member> members = new ArrayList<>();
        long read = 0;
        long runs = 0;
        for (Region region : move.regions()) {
            members.add(Member.of(region, phases));
            runs += region.runs();
            read += region.isFill() ? 0 : region.sourceBytes(region.size());
        }
        members.sort(Comparator.<Member>comparingInt(member -> member.region().target())
                .thenComparingLong(Member::targetOffset));
        open = new ArrayDeque<>(members);
        long bytes = (read + move.outputBytes()) / 2;
        tileBytes = policy.tileBytes(bytes);
        mostTiles = Math.max(COST_OF_A_RUN * runs, COST_OF_A_BYTE * bytes) / COST_OF_A_TILE;
    }

    static Optional<Plan<GpuTiling>> plan(Move move, Template template, Programs programs, GpuPolicy policy) {
        if (!takes(move)) {
            return Optional.empty();
        }
        SheetPlanner planner = new SheetPlanner(move, policy);
        List<Sheet> sheets = new ArrayList<>();
        int[] tiles = new int[move.regions().size()];
        int sharedBytes = 0;
        for (long all = 0; !planner.open.isEmpty(); ) {
            SheetTile tile = planner.nextTile();
            Optional<Sheet> sheet = Sheet.of(tile, programs);
            all += tile.tiles();
            if (sheet.isEmpty()
                    || all
                            > Math.min(
                                    Geometry.MAX_SLOTS,
                                    planner.mostTiles + move.regions().size())) {
                return Optional.empty();
            }
            tiles[sheets.size()] = (int) tile.tiles();
            sheets.add(sheet.get());
            sharedBytes = Math.max(sharedBytes, sheet.get().sharedBytes());
        }
        Chunks chunks = Chunks.of(Arrays.copyOf(tiles, sheets.size()), policy);
        String reason = template == Template.STRIDED_COPY
                ? "the runs are short, so they are rearranged in a tile"
                : template.reason();
        return Optional.of(new Plan<>(
                template,
                reason,
                new GpuTiling.Sheets(sheets, programs.wordBits(), chunks),
                chunks.blocks(),
                Geometry.THREADS,
                sharedBytes));
    }

    private static boolean takes(Move move) {
        for (Region region : move.regions()) {
            if (Math.min(region.sourceBits(), region.targetBits()) < Byte.SIZE || region.rank() > Short.SIZE) {
                return false;
            }
        }
        // Tiles overlap, so a conversion in place would convert some elements twice.
        Region first = move.regions().getFirst();
        boolean mayBeInPlace = move.regions().size() == 1
                && move.converts()
                && first.sourceBits() == first.targetBits()
                && Arrays.equals(first.sourceStrides(), first.targetStrides());
        return !mayBeInPlace
                && move.outputBytes()
                        >= (long) MIN_REGION_BYTES * move.regions().size();
    }

    /** The tile of the first open member, with those others that it is best moved with. */
    private SheetTile nextTile() {
        Member first = open.getFirst();
        SheetTile best = null;
        for (Member.Loop loop : first.loops()) {
            if (loop.target() <= Math.min(GpuPolicy.MAX_TILE_BYTES, 3 * tileBytes / 2)
                    && (best == null || best.traffic() > GOOD_TRAFFIC)) {
                SheetTile tile = Cells.of(startingWithin(loop.target()), loop.target())
                        .flatMap(cells -> SheetTile.of(cells, phases, tileBytes))
                        .orElse(null);
                best = tile != null && (best == null || tile.traffic() < best.traffic()) ? tile : best;
            }
        }
        if (best == null
                || (best.traffic() > GOOD_TRAFFIC
                        && best.traffic() > lone(largest(best.cells)).traffic() + 0.25)) {
            best = lone(first);
        }
        List<Member> taken = best.cells.members();
        // A member that was cut is another record, with the same place.
        Iterator<Member> rest = open.iterator();
        for (Member member : taken) {
            Member next;
            do {
                next = rest.next();
            } while (next.targetOffset() != member.targetOffset());
            rest.remove();
        }
        return best;
    }

    private List<Member> startingWithin(long bytes) {
        Member first = open.getFirst();
        List<Member> near = new ArrayList<>();
        for (Member member : open) {
            if (member.region().target() != first.region().target()
                    || member.targetOffset() >= first.targetOffset() + bytes
                    || near.size() > 2 * Cells.MAX_MEMBERS) {
                break;
            }
            near.add(member);
        }
        return near;
    }

    private static Member largest(Cells cells) {
        return Collections.max(
                cells.members(),
                Comparator.comparingLong(member -> member.region().size()));
    }

    private SheetTile lone(Member member) {
        return SheetTile.of(Cells.lone(member), phases, tileBytes).orElseThrow();
    }
}
