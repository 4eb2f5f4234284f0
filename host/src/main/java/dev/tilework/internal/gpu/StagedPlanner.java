package dev.tilework.internal.gpu;

import static java.lang.Math.ceilDiv;

import dev.tilework.internal.backend.Plan;
import dev.tilework.internal.backend.Template;
import dev.tilework.internal.move.Matrix;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Shapes the tile of CUDA's staged gather for a concat. Taller tiles read longer runs; wider ones write longer runs. */
final class StagedPlanner {

    private static final int TALLEST_SPLIT_TILE = 256;

    private final Matrix matrix;
    private final int unit;
    private final int height;
    private final List<ColumnGroup> groups = new ArrayList<>();

    private StagedPlanner(Matrix matrix, int unit, int height) {
        this.matrix = matrix;
        this.unit = unit;
        this.height = height;
    }

    static Optional<Plan<GpuTiling>> plan(Matrix matrix, GpuPolicy policy) {
        long strideBits = matrix.targetStride();
        long longestStride = matrix.targetStride();
        for (long stride : matrix.strides()) {
            strideBits |= stride;
            longestStride = Math.max(longestStride, Math.abs(stride));
        }
        if (matrix.targetStride() < matrix.rowBytes()) {
            return Optional.empty();
        }
        // Offsets within a tile are 32 bits wide.
        long tallest = Math.min(Integer.MAX_VALUE / 2 / longestStride, ceilDiv(matrix.rows(), 16) * 16);
        int quantum = Geometry.rowQuantum(strideBits);
        int unit = Geometry.stagedUnit(matrix.unit(Geometry.VECTOR));
        StagedPlanner best = null;
        // Partial sectors that separate blocks write cost more than their count says, so staging wins a near tie.
        double lowest = PiecePlanner.load(matrix) * 1.1;
        for (int height : heights(matrix, policy, unit, quantum, tallest)) {
            StagedPlanner candidate = new StagedPlanner(matrix, unit, height);
            double cost = candidate.cost(policy);
            if (cost < lowest) {
                best = candidate;
                lowest = cost;
            }
            if (lowest < 1.08) {
                break;
            }
        }
        return best == null ? Optional.empty() : Optional.of(best.build(policy));
    }

    /** The tallest tile of whole rows, in whole sectors if it can be, then tiles that split the columns. */
    private static List<Integer> heights(Matrix matrix, GpuPolicy policy, int unit, int quantum, long tallest) {
        List<Integer> heights = new ArrayList<>();
        // A small move gets small tiles, so that every multiprocessor has some.
        long wanted = Math.clamp(matrix.outputBytes() / (2L * policy.multiprocessors()), 4096, Geometry.CHUNK_BYTES);
        long height = Math.min(tallest, wanted / matrix.rowBytes());
        while (height >= quantum) {
            height -= height % (height >= 2L * quantum ? 2L * quantum : quantum);
            long slots = new StagedPlanner(matrix, unit, (int) height).wholeRowSlots();
            if (slots <= Geometry.CHUNK_SLOTS) {
                heights.add((int) height);
                break;
            }
            height = Math.min(height - 1, height * Geometry.CHUNK_SLOTS / slots);
        }
        for (int split = quantum; split <= Math.min(tallest, TALLEST_SPLIT_TILE); split *= 2) {
            heights.add(split);
        }
        return heights;
    }

    private long wholeRowSlots() {
        long loads = 0;
        for (int input = 0; input < matrix.inputs(); input++) {
            loads += loadSlots(input, 0, matrix.width(input));
        }
        return Math.max(loads, storeSlots(0, matrix.rowBytes()));
    }

    private long spanSlots(int input, long skipped, long width) {
        long reach = (height - 1) * matrix.strides()[input];
        return Geometry.vectorsTouched(Math.abs(reach) + width, matrix.phase(input) + skipped + Math.min(reach, 0), 0);
    }

    private long slotsPerRow(int input, long skipped, long width) {
        return Geometry.vectorsTouched(width, matrix.phase(input) + skipped, matrix.strides()[input]);
    }

    private long loadSlots(int input, long skipped, long width) {
        return Math.min(spanSlots(input, skipped, width), height * slotsPerRow(input, skipped, width));
    }

    /** Whole vectors, and for a run that is not aligned, a head and a tail. */
    private long storeSlots(long column, long width) {
        boolean oneRun = width == matrix.targetStride();
        long run = oneRun ? height * width : width;
        long bits = run | (matrix.targetPhase() + column) | (oneRun ? 0 : matrix.targetStride());
        return (oneRun ? 1 : height) * (run / Geometry.VECTOR + (bits % Geometry.VECTOR == 0 ? 0 : 2));
    }

    /** Groups that the columns need at this height. */
    private long groupCount() {
        long slots = wholeRowSlots();
        long bySegments = ceilDiv(matrix.inputs(), Geometry.MAX_GROUP_SEGMENTS);
        // Each cut costs up to two vectors a row.
        long bySlots =
                slots <= Geometry.CHUNK_SLOTS ? 1 : ceilDiv(slots, Math.max(Geometry.CHUNK_SLOTS - 3 * height, 1));
        return Math.max(bySlots, bySegments);
    }

    /** On the scale of {@link Geometry#load}, with a charge for tiles too small to keep memory busy. */
    private double cost(GpuPolicy policy) {
        long count = groupCount();
        double bytes = (double) height * matrix.rowBytes();
        double traffic = 2 * bytes;
        for (int input = 0; input < matrix.inputs(); input++) {
            long width = matrix.width(input);
            long stride = matrix.strides()[input];
            traffic += stride == width
                    ? Geometry.sectorWaste(matrix.phase(input) | (height * width))
                    : height * Geometry.sectorWaste(matrix.phase(input) | stride | width);
        }
        long targetBits = matrix.targetPhase();
        if (count > 1 || matrix.targetStride() != matrix.rowBytes()) {
            long cuts = Math.min(count - 1, matrix.inputs() < count ? count : 0);
            traffic += height
                    * (count * Geometry.sectorWaste(targetBits | matrix.targetStride()) + cuts * Geometry.SECTOR);
        } else {
            traffic += Geometry.sectorWaste(targetBits | (height * matrix.rowBytes()));
        }
        double slotBytes = (double) (wholeRowSlots() + (count - 1) * 2 * height) * Geometry.VECTOR;
        long tiles = ceilDiv(matrix.rows(), height);
        // Where all blocks run at once, their set-up is hidden behind the launch as much as it ever can be.
        double tilesPerBlock = count <= 2L * policy.multiprocessors()
                ? Math.max(tiles * count / (2.0 * policy.multiprocessors()), 8)
                : tiles;
        double instructions =
                Geometry.stagedInstructions(unit, Math.min(tilesPerBlock, Math.max((double) tiles, 8.0 / count)))
                        * slotBytes
                        / bytes;
        return Geometry.load(traffic / (2 * bytes), instructions * tiles * height / matrix.rows())
                + 256 * count / bytes;
    }

    private Plan<GpuTiling> build(GpuPolicy policy) {
        long count = groupCount();
        long evenWidth =
                count == 1 ? matrix.rowBytes() : ceilDiv(matrix.rowBytes(), count * Geometry.SECTOR) * Geometry.SECTOR;
        for (long column = 0;
                column < matrix.rowBytes();
                column += groups.getLast().width()) {
            long width = Math.min(Math.min(evenWidth, Geometry.CHUNK_BYTES), matrix.rowBytes() - column);
            ColumnGroup group = group(column, (int) width);
            while (!fits(group)) {
                long narrower = width * 15 / 16;
                width = Math.max(narrower - narrower % (narrower >= Geometry.SECTOR ? Geometry.SECTOR : unit), unit);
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
        int threads = Geometry.stagedThreads(slots);
        int sharedBytes = Geometry.stagedTileBytes(threads) + segments * Geometry.SEGMENT_BYTES;
        int resident = policy.persistentBlocks(threads, Geometry.stagedRegisters(unit), sharedBytes);
        int blocksPerGroup = blocksPerColumn(resident, groups.size(), ceilDiv(matrix.rows(), height));
        long tilesPerBlock = matrix.rows() / height / blocksPerGroup;
        int hash = new BankConflicts(matrix, groups.getFirst(), height, unit).bestHash(tilesPerBlock);
        GpuTiling tiling =
                new GpuTiling.Staged(matrix, unit, height, List.copyOf(groups), blocksPerGroup, guardRows(), hash);
        Template template = Template.tiled(matrix, Geometry.VECTOR);
        long blocks = (long) groups.size() * blocksPerGroup;
        return new Plan<>(template, tiling, blocks, threads, sharedBytes);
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
        return Math.max(group.loadSlots(), group.storeSlots()) <= Geometry.CHUNK_SLOTS
                && group.segments().size() <= Geometry.MAX_GROUP_SEGMENTS;
    }

    private ColumnGroup group(long column, int width) {
        List<ColumnGroup.Segment> segments = new ArrayList<>();
        int slots = 0;
        int input = matrix.inputAt(column);
        for (int done = 0; done < width; input++) {
            long skipped = column + done - matrix.columns()[input];
            int taken = (int) Math.min(matrix.width(input) - skipped, width - done);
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
        for (int input = 0; input < matrix.inputs(); input++) {
            long stride = matrix.strides()[input];
            boolean exact = matrix.phase(input) == 0
                    && (stride == matrix.width(input) || (stride | matrix.width(input)) % Geometry.VECTOR == 0);
            if (!exact) {
                guard = Math.max(guard, stride == 0 ? matrix.rows() : ceilDiv(Geometry.VECTOR, Math.abs(stride)));
            }
        }
        return guard;
    }
}
