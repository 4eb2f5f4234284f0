package dev.tilework.internal.plan;

import static java.lang.Math.ceilDiv;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Shapes the tile of CUDA's staged gather for a concat. Taller tiles read longer runs; wider ones write longer runs. */
final class StagedPlanner {

    private static final int TALLEST_SPLIT_TILE = 256;

    private final ConcatProblem problem;
    private final int unit;
    private final int height;
    private final List<ColumnGroup> groups = new ArrayList<>();

    private StagedPlanner(ConcatProblem problem, int unit, int height) {
        this.problem = problem;
        this.unit = unit;
        this.height = height;
    }

    static Optional<Plan> plan(ConcatProblem problem, DeviceProfile profile) {
        long strideBits = problem.targetStride();
        long longestStride = problem.targetStride();
        for (long stride : problem.strides()) {
            strideBits |= stride;
            longestStride = Math.max(longestStride, Math.abs(stride));
        }
        if (problem.targetStride() < problem.rowBytes()) {
            return Optional.empty();
        }
        // Offsets within a tile are 32 bits wide.
        long tallest = Math.min(Integer.MAX_VALUE / 2 / longestStride, ceilDiv(problem.rows(), 16) * 16);
        int quantum = Cuda.rowQuantum(strideBits);
        int unit = Cuda.stagedUnit(problem.unit(Cuda.VECTOR));
        StagedPlanner best = null;
        // Partial sectors that separate blocks write cost more than their count says, so staging wins a near tie.
        double lowest = PiecePlanner.load(problem) * 1.1;
        for (int height : heights(problem, profile, unit, quantum, tallest)) {
            StagedPlanner candidate = new StagedPlanner(problem, unit, height);
            double cost = candidate.cost(profile);
            if (cost < lowest) {
                best = candidate;
                lowest = cost;
            }
            if (lowest < 1.08) {
                break;
            }
        }
        return best == null ? Optional.empty() : Optional.of(best.build(profile));
    }

    /** The tallest tile of whole rows, in whole sectors if it can be, then tiles that split the columns. */
    private static List<Integer> heights(
            ConcatProblem problem, DeviceProfile profile, int unit, int quantum, long tallest) {
        List<Integer> heights = new ArrayList<>();
        // A small problem gets small tiles, so that every multiprocessor has some.
        long wanted = Math.clamp(problem.outputBytes() / (2L * profile.cores()), 4096, Cuda.CHUNK_BYTES);
        long height = Math.min(tallest, wanted / problem.rowBytes());
        while (height >= quantum) {
            height -= height % (height >= 2L * quantum ? 2L * quantum : quantum);
            long slots = new StagedPlanner(problem, unit, (int) height).wholeRowSlots();
            if (slots <= Cuda.CHUNK_SLOTS) {
                heights.add((int) height);
                break;
            }
            height = Math.min(height - 1, height * Cuda.CHUNK_SLOTS / slots);
        }
        for (int split = quantum; split <= Math.min(tallest, TALLEST_SPLIT_TILE); split *= 2) {
            heights.add(split);
        }
        return heights;
    }

    private long wholeRowSlots() {
        long loads = 0;
        for (int input = 0; input < problem.inputs(); input++) {
            loads += loadSlots(input, 0, problem.width(input));
        }
        return Math.max(loads, storeSlots(0, problem.rowBytes()));
    }

    private long spanSlots(int input, long skipped, long width) {
        long reach = (height - 1) * problem.strides()[input];
        return Cuda.vectorsTouched(Math.abs(reach) + width, problem.phase(input) + skipped + Math.min(reach, 0), 0);
    }

    private long slotsPerRow(int input, long skipped, long width) {
        return Cuda.vectorsTouched(width, problem.phase(input) + skipped, problem.strides()[input]);
    }

    private long loadSlots(int input, long skipped, long width) {
        return Math.min(spanSlots(input, skipped, width), height * slotsPerRow(input, skipped, width));
    }

    /** Whole vectors, and for a run that is not aligned, a head and a tail. */
    private long storeSlots(long column, long width) {
        boolean oneRun = width == problem.targetStride();
        long run = oneRun ? height * width : width;
        long bits = run | (problem.phases()[problem.target()] + column) | (oneRun ? 0 : problem.targetStride());
        return (oneRun ? 1 : height) * (run / Cuda.VECTOR + (bits % Cuda.VECTOR == 0 ? 0 : 2));
    }

    /** Groups that the columns need at this height. */
    private long groupCount() {
        long slots = wholeRowSlots();
        long bySegments = ceilDiv(problem.inputs(), Cuda.MAX_GROUP_SEGMENTS);
        // Each cut costs up to two vectors a row.
        long bySlots = slots <= Cuda.CHUNK_SLOTS ? 1 : ceilDiv(slots, Math.max(Cuda.CHUNK_SLOTS - 3 * height, 1));
        return Math.max(bySlots, bySegments);
    }

    /** On the scale of {@link Cuda#load}, with a charge for tiles too small to keep memory busy. */
    private double cost(DeviceProfile profile) {
        long count = groupCount();
        double bytes = (double) height * problem.rowBytes();
        double traffic = 2 * bytes;
        for (int input = 0; input < problem.inputs(); input++) {
            long width = problem.width(input);
            long stride = problem.strides()[input];
            traffic += stride == width
                    ? Cuda.sectorWaste(problem.phase(input) | (height * width))
                    : height * Cuda.sectorWaste(problem.phase(input) | stride | width);
        }
        long targetBits = problem.phases()[problem.target()];
        if (count > 1 || problem.targetStride() != problem.rowBytes()) {
            long cuts = Math.min(count - 1, problem.inputs() < count ? count : 0);
            traffic += height * (count * Cuda.sectorWaste(targetBits | problem.targetStride()) + cuts * Cuda.SECTOR);
        } else {
            traffic += Cuda.sectorWaste(targetBits | (height * problem.rowBytes()));
        }
        double slotBytes = (double) (wholeRowSlots() + (count - 1) * 2 * height) * Cuda.VECTOR;
        long tiles = ceilDiv(problem.rows(), height);
        // Where all blocks run at once, their set-up is hidden behind the launch as much as it ever can be.
        double tilesPerBlock =
                count <= 2L * profile.cores() ? Math.max(tiles * count / (2.0 * profile.cores()), 8) : tiles;
        double instructions =
                Cuda.stagedInstructions(unit, Math.min(tilesPerBlock, Math.max((double) tiles, 8.0 / count)))
                        * slotBytes
                        / bytes;
        return Cuda.load(traffic / (2 * bytes), instructions * tiles * height / problem.rows()) + 256 * count / bytes;
    }

    private Plan build(DeviceProfile profile) {
        long count = groupCount();
        long evenWidth =
                count == 1 ? problem.rowBytes() : ceilDiv(problem.rowBytes(), count * Cuda.SECTOR) * Cuda.SECTOR;
        for (long column = 0;
                column < problem.rowBytes();
                column += groups.getLast().width()) {
            long width = Math.min(Math.min(evenWidth, Cuda.CHUNK_BYTES), problem.rowBytes() - column);
            ColumnGroup group = group(column, (int) width);
            while (!fits(group)) {
                long narrower = width * 15 / 16;
                width = Math.max(narrower - narrower % (narrower >= Cuda.SECTOR ? Cuda.SECTOR : unit), unit);
                group = group(column, (int) width);
            }
            groups.add(group);
        }
        int slots = 0;
        int segments = 0;
        for (ColumnGroup group : groups) {
            slots = Math.max(slots, Math.max(group.loadSlots(), group.storeSlots()));
            segments = Math.max(segments, group.segments().size());
        }
        int threads = Cuda.stagedThreads(slots);
        int sharedBytes = Cuda.stagedTileBytes(threads) + segments * Cuda.SEGMENT_BYTES;
        int resident = profile.persistentBlocks(threads, Cuda.stagedRegisters(unit), sharedBytes);
        int blocksPerGroup = blocksPerColumn(resident, groups.size(), ceilDiv(problem.rows(), height));
        long tilesPerBlock = problem.rows() / height / blocksPerGroup;
        int hash = new BankConflicts(problem, groups.getFirst(), height, unit).bestHash(tilesPerBlock);
        Tiling tiling =
                new Tiling.Staged(problem, unit, height, List.copyOf(groups), blocksPerGroup, guardRows(), hash);
        Template template = Template.tiled(problem, Cuda.VECTOR);
        long blocks = (long) groups.size() * blocksPerGroup;
        return new Plan(problem, template, ConcatPlanner.tiledReason(template), tiling, blocks, threads, sharedBytes);
    }

    /** Blocks for each of several columns of tiles: the fewest that keep the last wave of blocks nearly full. */
    static int blocksPerColumn(int resident, long columns, long tiles) {
        long each = Math.max(resident / columns, 1);
        while (each < tiles / 16 && 10 * each * columns < 8 * ceilDiv(each * columns, resident) * resident) {
            each++;
        }
        return (int) Math.min(each, tiles);
    }

    private static boolean fits(ColumnGroup group) {
        return Math.max(group.loadSlots(), group.storeSlots()) <= Cuda.CHUNK_SLOTS
                && group.segments().size() <= Cuda.MAX_GROUP_SEGMENTS;
    }

    private ColumnGroup group(long column, int width) {
        List<ColumnGroup.Segment> segments = new ArrayList<>();
        int slots = 0;
        int input = problem.inputAt(column);
        for (int done = 0; done < width; input++) {
            long skipped = column + done - problem.columns()[input];
            int taken = (int) Math.min(problem.width(input) - skipped, width - done);
            long loads = loadSlots(input, skipped, taken);
            long perRow = loads == spanSlots(input, skipped, taken) ? 0 : slotsPerRow(input, skipped, taken);
            segments.add(new ColumnGroup.Segment(input, skipped, done, taken, slots, (int) perRow));
            slots += (int) loads;
            done += taken;
        }
        return new ColumnGroup(column, width, segments, slots, (int) storeSlots(column, width));
    }

    /** Rows that cover the 15 bytes by which an aligned load can pass a run's end. */
    private long guardRows() {
        long guard = 0;
        for (int input = 0; input < problem.inputs(); input++) {
            long stride = problem.strides()[input];
            boolean exact = problem.phase(input) == 0
                    && (stride == problem.width(input) || (stride | problem.width(input)) % Cuda.VECTOR == 0);
            if (!exact) {
                guard = Math.max(guard, stride == 0 ? problem.rows() : ceilDiv(Cuda.VECTOR, Math.abs(stride)));
            }
        }
        return guard;
    }
}
