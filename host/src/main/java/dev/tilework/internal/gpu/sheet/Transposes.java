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
    /** The most units that stay together, such as the channels of a pixel. */
    private static final int MAX_RUN = 16;

    /** A warp that goes straight to so few planes still finds most of its sectors in the L1 cache. */
    private static final int FEW_PLANES = 4;

    private Transposes() {}

    /** A lone member in units, with its run as the only inner loop, if it should pass through tiles. */
    static Optional<Member> of(Member member, int unit) {
        int depth = member.region().targetBytes(member.region().run()) > unit ? 1 : 0;
        if (member.region().isFill() || member.inner().size() <= depth) {
            return Optional.empty();
        }
        Member split = member.withDepth(depth);
        long run = Member.count(split.inner());
        Dim walk = split.outer().get(closest(split));
        boolean pays = run <= MAX_RUN
                && run * unit < Kernel.SECTOR
                && closest(split) > 0
                && walk.extent() > FEW_PLANES
                && Math.abs(walk.source()) < Kernel.SECTOR
                && split.outer().getFirst().extent() > GpuPolicy.MAX_LINES_READ;
        return pays ? Optional.of(split) : Optional.empty();
    }

    /** The outer loop whose neighbours lie closest in the source. */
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

    /** For a member that {@link #of} gave, with four outer loops at most. A thread loads {@code batch} units at a time. */
    static Sheet sheet(Member member, int unit, int batch, Walks.Sizing sizing) {
        List<Dim> loops = new ArrayList<>(member.outer());
        loops.add(1, loops.remove(closest(member)));
        loops.addAll(Collections.nCopies(Kernel.AXES - 1 - loops.size(), Dim.ONE));
        long rows = loops.get(0).extent();
        long lines = loops.get(1).extent();
        int run = (int) Member.count(member.inner());
        int lanes = powerOfTwo(Math.min(lines, run == 1 ? Kernel.WARP : Kernel.WARP / 2) * run, 8, Kernel.FEW_THREADS);
        while (lanes < lines * run && (long) Kernel.FEW_THREADS / lanes / 2 * batch >= rows) {
            lanes *= 2;
        }
        int rowsAtOnce = Kernel.FEW_THREADS / lanes * batch;
        // Longer lines have fewer partial sectors, but take a second round of loads.
        boolean large = sizing.policy().isLarge(sizing.bytes());
        int room = large && rows > rowsAtOnce && (long) rowsAtOnce * run * unit < GpuPolicy.TILE_LINE_BYTES
                ? 2 * rowsAtOnce
                : rowsAtOnce;
        long lineUnits = Math.min(room, rows) * run;
        // Where most multiprocessors would get no tile, twice as many tiles are written sooner.
        boolean few = 2 * sizing.bytes()
                < lineUnits * unit * (lanes / run) * sizing.policy().multiprocessors();
        int steps = Math.clamp(lines, 1, Math.ceilDiv(lanes / run, few ? 2 : 1));
        int writers = powerOfTwo(lineUnits * unit / Integer.BYTES, 4, Kernel.WARP);
        int linesAtOnce = 4 * Kernel.FEW_THREADS / writers;
        // An odd count of words starts each line in another bank.
        int pitch = room * run * unit + Integer.BYTES;
        Sheet.TileLayout tile = new Sheet.TileLayout(
                pitch,
                pitch * Math.ceilDiv(steps, linesAtOnce) * linesAtOnce,
                Integer.numberOfTrailingZeros(lanes),
                Integer.numberOfTrailingZeros(writers));
        Member columns = member.with(member.inner().isEmpty() ? List.of(Dim.ONE) : member.inner(), loops);
        return new Sheet(
                Kernel.Path.TILES,
                unit,
                List.of(columns),
                Math.ceilDiv(rows, room),
                lineUnits,
                (rows * run - 1) % lineUnits + 1,
                steps,
                0,
                tile);
    }

    /** The least that is at least {@code count}, within limits. */
    private static int powerOfTwo(long count, int least, int most) {
        return Math.clamp(Long.highestOneBit(Math.max(2 * count - 1, 1)), least, most);
    }
}
