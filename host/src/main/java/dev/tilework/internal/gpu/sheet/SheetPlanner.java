package dev.tilework.internal.gpu.sheet;

import dev.tilework.internal.backend.Plan;
import dev.tilework.internal.backend.Template;
import dev.tilework.internal.gpu.common.Geometry;
import dev.tilework.internal.gpu.common.GpuPolicy;
import dev.tilework.internal.gpu.common.GpuTiling;
import dev.tilework.internal.gpu.common.Kernel;
import dev.tilework.internal.gpu.convert.Programs;
import dev.tilework.internal.move.Dim;
import dev.tilework.internal.move.Move;
import dev.tilework.internal.move.Region;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Plans regions, with or without steps, as sheets. */
public final class SheetPlanner {
    /** The kernel has strides of 32 bits, and multiplies them by up to 32. */
    static final long MAX_STRIDE = (1 << 26) - 1;

    /** The most columns or sheets that one loop of a region is unrolled into. */
    private static final int MAX_UNROLLED = 1024;

    /** A lone region's innermost loop is its row if it is no longer than this. */
    private static final int MAX_LONE_ROW_BYTES = 1024;

    private final Programs programs;
    private final Walks.Sizing sizing;
    private final List<Sheet> sheets = new ArrayList<>();

    private SheetPlanner(Move move, Programs programs, GpuPolicy policy) {
        this.programs = programs;
        sizing = new Walks.Sizing(move.phases(), move.outputBytes(), policy);
    }

    /** Empty for 4-bit elements, and for regions with too many dims. */
    public static Optional<Plan<GpuTiling>> plan(Move move, Template template, Programs programs, GpuPolicy policy) {
        for (Region region : move.regions()) {
            if (Math.min(region.sourceBits(), region.targetBits()) < Byte.SIZE) {
                return Optional.empty();
            }
        }
        SheetPlanner planner = new SheetPlanner(move, programs, policy);
        for (List<Member> group : Neighbours.in(move)) {
            if (!planner.add(group)) {
                return Optional.empty();
            }
        }
        // Tiles come first, so that each starts with a block.
        planner.sheets.sort((a, b) -> b.path().compareTo(a.path()));
        long warps = 0;
        int sharedBytes = 0;
        for (Sheet sheet : planner.sheets) {
            warps += sheet.warps();
            sharedBytes = Math.max(sharedBytes, sheet.tile().bytes());
        }
        String reason = sharedBytes > 0
                ? "the source is transposed, so it is turned in tiles"
                : "each thread keeps one place in the rows, and moves it straight from input to output";
        return warps > Geometry.MAX_SLOTS
                ? Optional.empty()
                : Optional.of(new Plan<>(
                        template,
                        reason,
                        new Sheets(planner.sheets, programs),
                        Math.ceilDiv(warps, Kernel.FEW_THREADS / Kernel.WARP),
                        Kernel.FEW_THREADS,
                        sharedBytes));
    }

    private boolean add(List<Member> group) {
        if (group.size() == 1) {
            return addLone(group.getFirst());
        }
        int unit = Kernel.VECTOR;
        for (Member member : group) {
            unit = Math.min(unit, member.unit(sizing.phases(), unit));
        }
        List<Member> columns = new ArrayList<>();
        boolean fits = true;
        boolean transposed = false;
        for (Member member : group) {
            fits = fits && member.unit(sizing.phases(), unit) == unit && addColumns(member.inUnits(unit), columns);
            transposed |= transposed(member).isPresent();
        }
        if (fits && (!transposed || inVectors(columns, unit).isPresent())) {
            return add(columns, unit, false);
        }
        for (Member member : group) {
            if (!addLone(member)) {
                return false;
            }
        }
        return true;
    }

    private Optional<Member> transposed(Member member) {
        int unit = member.unit(sizing.phases(), Integer.BYTES);
        return Transposes.of(member.inUnits(unit), unit);
    }

    private boolean addLone(Member whole) {
        Optional<Member> transposed = transposed(whole);
        if (transposed.isPresent()) {
            return add(List.of(transposed.get()), whole.unit(sizing.phases(), Integer.BYTES), true);
        }
        int unit = whole.unit(sizing.phases(), Kernel.VECTOR);
        Member member = whole.inUnits(unit);
        boolean hasRow = !member.inner().isEmpty()
                && member.inner().getFirst().extent() * unit <= MAX_LONE_ROW_BYTES
                && member.inner().size() + member.outer().size() > 1;
        List<Member> columns = new ArrayList<>();
        return addColumns(member.withDepth(hasRow ? 1 : 0), columns) && add(columns, unit, false);
    }

    /** Adds a member's part of a row as columns that each have one inner loop. */
    private static boolean addColumns(Member member, List<Member> columns) {
        List<Dim> inner = member.inner();
        if (inner.isEmpty() || (inner.size() == 1 && inner.getFirst().longestStride() <= MAX_STRIDE)) {
            return columns.add(inner.isEmpty() ? member.with(List.of(Dim.ONE), member.outer()) : member);
        }
        if (Member.count(inner.subList(Math.min(inner.size() - 1, 1), inner.size())) > MAX_UNROLLED) {
            return false;
        }
        Member part = member.with(inner.subList(0, inner.size() - 1), member.outer());
        boolean added = true;
        for (long index = 0; added && index < inner.getLast().extent(); index++) {
            added = addColumns(part.moved(inner.getLast(), index), columns);
        }
        return added;
    }

    /** Adds a sheet or, if a loop has no place in one, a sheet for each index of that loop. */
    private boolean add(List<Member> columns, int unit, boolean tiled) {
        int walk = tiled ? Transposes.closest(columns.getFirst()) : 0;
        int dim = loopToUnroll(columns, unit, walk);
        if (dim < 0) {
            Sheet sheet = tiled
                    ? Transposes.sheet(columns.getFirst(), unit, programs.batch(), sizing)
                    : direct(columns, unit);
            return sheet.isCountable() && sheets.add(sheet);
        }
        int limit = sheets.size() + MAX_UNROLLED;
        for (long index = 0; index < columns.getFirst().outer().get(dim).extent(); index++) {
            List<Member> part = new ArrayList<>();
            for (Member member : columns) {
                part.add(member.at(dim, index));
            }
            // A transpose needs its innermost loop and its walk.
            boolean added = (tiled && (dim == 0 || dim == walk))
                    ? addColumns(part.removeFirst(), part) && add(part, unit, false)
                    : add(part, unit, tiled);
            if (!added || sheets.size() > limit) {
                return false;
            }
        }
        return true;
    }

    /** One whose stride is too long, or the shortest but the first and the walk if there are too many; else -1. */
    private static int loopToUnroll(List<Member> columns, int unit, int walk) {
        List<Dim> loops = columns.getFirst().outer();
        int shortest = -1;
        for (int dim = loops.size() - 1; dim >= 0; dim--) {
            for (Member member : columns) {
                if (member.outer().get(dim).longestStride() > MAX_STRIDE) {
                    return dim;
                }
            }
            boolean shorter = shortest < 0
                    || loops.get(dim).extent() < loops.get(shortest).extent();
            shortest = shorter && dim > 0 && dim != walk ? dim : shortest;
        }
        boolean rowsFollow = !loops.isEmpty() && loops.getFirst().target() == unit * Member.unitsIn(columns);
        return loops.size() > Kernel.AXES - (rowsFollow ? 1 : 2) ? shortest : -1;
    }

    private Sheet direct(List<Member> columns, int unit) {
        boolean converts = false;
        for (Member member : columns) {
            converts |= member.region().converts();
        }
        boolean unpacked = unit < Integer.BYTES && !sizing.policy().isVeryLarge(sizing.bytes());
        Kernel.Path path = (converts || unpacked) ? Kernel.Path.ELEMENTS : Kernel.Path.WORDS;
        return inVectors(columns, unit).orElseGet(() -> Walks.of(columns, unit, path, programs.batch(), sizing));
    }

    /** Where a warp's lanes would read too many cache lines for one element each, they read a vector each if they can. */
    private Optional<Sheet> inVectors(List<Member> columns, int unit) {
        boolean apart =
                unit * programs.batch() <= Kernel.BATCH_BYTES && Member.unitsIn(columns) > GpuPolicy.MAX_LINES_READ;
        return apart ? Walks.inVectors(columns, unit, programs.batch(), sizing) : Optional.empty();
    }
}
