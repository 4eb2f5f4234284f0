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

/** Plans regions, with or without iterations, as sheets. */
public final class SheetPlanner {
    /** The kernel has strides of 32 bits, and multiplies them by up to 32. */
    static final long MAX_STRIDE = (1 << 26) - 1;

    /** The most columns or sheets that one dim of a region is unrolled into. */
    private static final int MAX_UNROLLED = 1024;

    /** A lone region's innermost dim is its row if it is no longer than this. */
    private static final int MAX_LONE_ROW_BYTES = 1024;

    private final Programs programs;
    private final DirectSheets.Sizing sizing;
    private final List<Sheet> sheets = new ArrayList<>();

    private SheetPlanner(Move move, Programs programs, GpuPolicy policy) {
        this.programs = programs;
        sizing = new DirectSheets.Sizing(move.phases(), move.outputBytes(), policy);
    }

    /** Empty for 4-bit elements, and for regions with too many dims. */
    public static Optional<Plan<GpuTiling>> plan(Move move, Template template, Programs programs, GpuPolicy policy) {
        for (Region region : move.regions()) {
            if (Math.min(region.sourceBits(), region.targetBits()) < Byte.SIZE) {
                return Optional.empty();
            }
        }
        SheetPlanner planner = new SheetPlanner(move, programs, policy);
        for (List<Member> neighbours : Neighbours.in(move)) {
            if (!planner.add(neighbours)) {
                return Optional.empty();
            }
        }
        // Sheets with tiles need whole blocks, so they come first, where each starts at a block's first warp.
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
        return warps > Geometry.MAX_ITEMS
                ? Optional.empty()
                : Optional.of(new Plan<>(
                        template,
                        reason,
                        new Sheets(planner.sheets, programs),
                        Math.ceilDiv(warps, Kernel.FEW_THREADS / Kernel.WARP),
                        Kernel.FEW_THREADS,
                        sharedBytes));
    }

    private boolean add(List<Member> neighbours) {
        if (neighbours.size() == 1) {
            return addLone(neighbours.getFirst());
        }
        int elementBytes = Kernel.VECTOR;
        for (Member member : neighbours) {
            elementBytes = Math.min(elementBytes, member.elementBytes(sizing.phases(), elementBytes));
        }
        List<Member> columns = new ArrayList<>();
        boolean fits = true;
        boolean transposed = false;
        for (Member member : neighbours) {
            fits = fits
                    && member.elementBytes(sizing.phases(), elementBytes) == elementBytes
                    && addColumns(member.inElements(elementBytes), columns);
            transposed |= transposed(member).isPresent();
        }
        if (fits && (!transposed || inVectors(columns, elementBytes).isPresent())) {
            return add(columns, elementBytes, false);
        }
        for (Member member : neighbours) {
            if (!addLone(member)) {
                return false;
            }
        }
        return true;
    }

    private Optional<Member> transposed(Member member) {
        int elementBytes = member.elementBytes(sizing.phases(), Integer.BYTES);
        return Transposes.of(member.inElements(elementBytes), elementBytes);
    }

    private boolean addLone(Member whole) {
        Optional<Member> transposed = transposed(whole);
        if (transposed.isPresent()) {
            return add(List.of(transposed.get()), whole.elementBytes(sizing.phases(), Integer.BYTES), true);
        }
        int elementBytes = whole.elementBytes(sizing.phases(), Kernel.VECTOR);
        Member member = whole.inElements(elementBytes);
        boolean hasRow = !member.inner().isEmpty()
                && member.inner().getFirst().extent() * elementBytes <= MAX_LONE_ROW_BYTES
                && member.inner().size() + member.outer().size() > 1;
        List<Member> columns = new ArrayList<>();
        return addColumns(member.withDepth(hasRow ? 1 : 0), columns) && add(columns, elementBytes, false);
    }

    /** Adds a member's part of a row as columns that each have one inner dim. */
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

    /** Adds a sheet or, if the kernel cannot hold one of the dims, a sheet for each index of that dim. */
    private boolean add(List<Member> columns, int elementBytes, boolean tiled) {
        int loopDim = tiled ? Transposes.closest(columns.getFirst()) : 0;
        int dim = dimToUnroll(columns, elementBytes, loopDim);
        if (dim < 0) {
            Sheet sheet = tiled
                    ? Transposes.sheet(columns.getFirst(), elementBytes, programs.batch(), sizing)
                    : direct(columns, elementBytes);
            return sheet.isCountable() && sheets.add(sheet);
        }
        int limit = sheets.size() + MAX_UNROLLED;
        for (long index = 0; index < columns.getFirst().outer().get(dim).extent(); index++) {
            List<Member> part = new ArrayList<>();
            for (Member member : columns) {
                part.add(member.at(dim, index));
            }
            // Without its innermost dim or its loop's dim, the rest is no transpose.
            boolean added = (tiled && (dim == 0 || dim == loopDim))
                    ? addColumns(part.removeFirst(), part) && add(part, elementBytes, false)
                    : add(part, elementBytes, tiled);
            if (!added || sheets.size() > limit) {
                return false;
            }
        }
        return true;
    }

    /**
     * A dim whose stride is too long or, if there are too many dims, the shortest apart from the first and the loop's.
     * Otherwise -1.
     */
    private static int dimToUnroll(List<Member> columns, int elementBytes, int loopDim) {
        List<Dim> dims = columns.getFirst().outer();
        int shortest = -1;
        for (int dim = dims.size() - 1; dim >= 0; dim--) {
            for (Member member : columns) {
                if (member.outer().get(dim).longestStride() > MAX_STRIDE) {
                    return dim;
                }
            }
            boolean shorter =
                    shortest < 0 || dims.get(dim).extent() < dims.get(shortest).extent();
            shortest = shorter && dim > 0 && dim != loopDim ? dim : shortest;
        }
        boolean rowsFollow = !dims.isEmpty() && dims.getFirst().target() == elementBytes * Member.elementsIn(columns);
        return dims.size() > Kernel.AXES - (rowsFollow ? 1 : 2) ? shortest : -1;
    }

    private Sheet direct(List<Member> columns, int elementBytes) {
        boolean converts = false;
        for (Member member : columns) {
            converts |= member.region().converts();
        }
        boolean unpacked = elementBytes < Integer.BYTES && !sizing.policy().isVeryLarge(sizing.bytes());
        Kernel.Path path = (converts || unpacked) ? Kernel.Path.ELEMENTS : Kernel.Path.WORDS;
        return inVectors(columns, elementBytes)
                .orElseGet(() -> DirectSheets.of(columns, elementBytes, path, programs.batch(), sizing));
    }

    /**
     * If a warp would touch too many cache lines for one element a lane, each lane reads a vector, where alignment
     * allows.
     */
    private Optional<Sheet> inVectors(List<Member> columns, int elementBytes) {
        boolean apart = elementBytes * programs.batch() <= Kernel.BATCH_BYTES
                && Member.elementsIn(columns) > GpuPolicy.MAX_CACHE_LINES_READ;
        return apart ? DirectSheets.inVectors(columns, elementBytes, programs.batch(), sizing) : Optional.empty();
    }
}
