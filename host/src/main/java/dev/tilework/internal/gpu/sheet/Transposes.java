package dev.tilework.internal.gpu.sheet;

import dev.tilework.internal.gpu.common.GpuPolicy;
import dev.tilework.internal.gpu.common.Kernel;
import dev.tilework.internal.move.Dim;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;

/** The rule for a region that a warp could read or write in adjacent bytes, but not both. */
final class Transposes {
    /** The most elements that stay together, such as the channels of a pixel. */
    private static final int MAX_RUN = 16;

    /** A warp that goes straight to so few planes still finds most of its sectors in the L1 cache. */
    private static final int FEW_PLANES = 4;

    private Transposes() {}

    /** If a lone member should pass through tiles, that member with its run as the only inner dim. */
    static Optional<Member> of(Member member, int elementBytes) {
        int depth = member.region().targetBytes(member.region().run()) > elementBytes ? 1 : 0;
        if (member.region().isFill() || member.inner().size() <= depth) {
            return Optional.empty();
        }
        Member split = member.withDepth(depth);
        long run = Member.count(split.inner());
        Dim loop = split.outer().get(closest(split));
        boolean pays = run <= MAX_RUN
                && run * elementBytes < Kernel.SECTOR
                && closest(split) > 0
                && loop.extent() > FEW_PLANES
                && Math.abs(loop.source()) < Kernel.SECTOR
                && split.outer().getFirst().extent() > GpuPolicy.MAX_CACHE_LINES_READ;
        return pays ? Optional.of(split) : Optional.empty();
    }

    /** The outer dim whose neighbours lie closest in the source. */
    static int closest(Member member) {
        int closest = 0;
        for (int dim = 1; dim < member.outer().size(); dim++) {
            long distance = Math.abs(member.outer().get(dim).source());
            closest = distance != 0
                            && distance < Math.abs(member.outer().get(closest).source())
                    ? dim
                    : closest;
        }
        return closest;
    }

    /** For a member that {@link #of} gave, with four outer dims at most. A thread loads {@code batch} elements at a time. */
    static Sheet sheet(Member member, int elementBytes, int batch, DirectSheets.Sizing sizing) {
        List<Dim> dims = new ArrayList<>(member.outer());
        dims.add(1, dims.remove(closest(member)));
        dims.addAll(Collections.nCopies(Kernel.AXES - 1 - dims.size(), Dim.ONE));
        long rows = dims.get(0).extent();
        long rowGroups = dims.get(1).extent();
        int run = (int) Member.count(member.inner());
        int lanes =
                powerOfTwo(Math.min(rowGroups, run == 1 ? Kernel.WARP : Kernel.WARP / 2) * run, 8, Kernel.FEW_THREADS);
        while (lanes < rowGroups * run && (long) Kernel.FEW_THREADS / lanes / 2 * batch >= rows) {
            lanes *= 2;
        }
        int rowsAtOnce = Kernel.FEW_THREADS / lanes * batch;
        // Longer row groups have fewer partial sectors, but take a second round of loads.
        boolean large = sizing.policy().isLarge(sizing.bytes());
        int room = large && rows > rowsAtOnce && (long) rowsAtOnce * run * elementBytes < GpuPolicy.TILE_ROW_BYTES
                ? 2 * rowsAtOnce
                : rowsAtOnce;
        long groupElements = Math.min(room, rows) * run;
        // If most multiprocessors would get no tile, halve the tiles to use more of them.
        boolean few = 2 * sizing.bytes()
                < groupElements * elementBytes * (lanes / run) * sizing.policy().multiprocessors();
        int iterations = Math.clamp(rowGroups, 1, Math.ceilDiv(lanes / run, few ? 2 : 1));
        int writers = powerOfTwo(groupElements * elementBytes / Integer.BYTES, 4, Kernel.WARP);
        int groupsAtOnce = 4 * Kernel.FEW_THREADS / writers;
        // An odd count of words starts each row group in another bank.
        int pitch = room * run * elementBytes + Integer.BYTES;
        Sheet.TileLayout tile = new Sheet.TileLayout(
                pitch,
                pitch * Math.ceilDiv(iterations, groupsAtOnce) * groupsAtOnce,
                Integer.numberOfTrailingZeros(lanes),
                Integer.numberOfTrailingZeros(writers));
        Member columns = member.with(member.inner().isEmpty() ? List.of(Dim.ONE) : member.inner(), dims);
        return new Sheet(
                Kernel.Path.TILES,
                elementBytes,
                List.of(columns),
                Math.ceilDiv(rows, room),
                groupElements,
                (rows * run - 1) % groupElements + 1,
                iterations,
                0,
                tile);
    }

    /** The least power of two that is at least {@code count}, within limits. */
    private static int powerOfTwo(long count, int least, int most) {
        return Math.clamp(Long.highestOneBit(Math.max(2 * count - 1, 1)), least, most);
    }
}
