package dev.tilework.internal.gpu.concat;

import static java.lang.Math.ceilDiv;

import dev.tilework.internal.ascend.Grid;
import dev.tilework.internal.backend.Plan;
import dev.tilework.internal.backend.Template;
import dev.tilework.internal.gpu.common.Geometry;
import dev.tilework.internal.gpu.common.GpuTiling;
import dev.tilework.internal.gpu.common.Kernel;
import dev.tilework.internal.move.ConcatMatrix;
import java.util.ArrayList;
import java.util.List;

/**
 * One of the four tiled concat templates on a {@link Grid}, whether CANN's rules made that or CUDA's policy: a block for each
 * core, and the tile in its shared memory.
 *
 * @param firstGroups the first group of each column of blocks, and then the count of groups
 * @param elementBytes the largest power of two, up to a vector, that divides every width, cut, stride and address
 */
public record Rectangles(
        Staging staging, Grid grid, List<ColumnGroup> groups, int[] firstGroups, int elementBytes, Shared shared)
        implements GpuTiling {

    /** Where each part starts in shared memory, after the staged inputs. */
    public record Shared(int tile, int segments, int spans, int staged, int owners, int end) {}

    /** A tile that does not fit the shared memory is halved until it does. The blocks stay as they are. */
    public static Plan<GpuTiling> plan(Template template, Grid wanted, int sharedBytes) {
        for (Grid grid = wanted; ; grid = grid.withHalfTile()) {
            Rectangles tiling = of(template, grid);
            if (tiling.shared.end <= sharedBytes
                    && (grid.tileRows() - 1) * grid.matrix().targetStride() <= Geometry.MAX_TILE_SPAN_BYTES) {
                return new Plan<>(template, tiling, grid.cores(), Kernel.THREADS, tiling.shared.end);
            }
        }
    }

    private static Rectangles of(Template template, Grid grid) {
        ConcatMatrix matrix = grid.matrix();
        List<ColumnGroup> groups = new ArrayList<>();
        int[] firstGroups = new int[Math.toIntExact(grid.coresAcross() + 1)];
        Staging staging = new Staging(matrix, template, matrix.alignment(Kernel.VECTOR));
        long cuts = staging.elementBytes();
        for (int core = 0; core < grid.coresAcross(); core++) {
            long end = Math.min((core + 1) * grid.coreBytes(), matrix.rowBytes());
            for (long column = core * grid.coreBytes();
                    column < end;
                    column += groups.getLast().width()) {
                groups.add(
                        staging.group(column, (int) Math.min(grid.tileBytes(), end - column), (int) grid.tileRows()));
                cuts |= column;
            }
            firstGroups[core + 1] = groups.size();
        }
        int elementBytes = (int) Long.lowestOneBit(cuts);
        int staged = 0;
        int tile = 0;
        int segments = 0;
        int owners = 0;
        for (ColumnGroup group : groups) {
            staged = Math.max(staged, group.stagedBytes());
            tile = Math.max(tile, template == Template.UNALIGNED_EQUAL ? 0 : (int) grid.tileRows() * group.pitch());
            segments = Math.max(segments, group.segments().size());
            owners = Math.max(
                    owners,
                    Geometry.roundedUp(group.items())
                            + (template == Template.SCATTER
                                    ? Geometry.roundedUp(ScatterThreads.of(group, elementBytes, grid.tileRows())
                                            .columns())
                                    : 0));
        }
        int segmentsAt = staged + Geometry.roundedUp(tile + Kernel.VECTOR);
        int spansAt = segmentsAt + segments * Kernel.SEGMENT_BYTES;
        int stagedAt = spansAt + segments * Kernel.SPAN_BYTES;
        int ownersAt = stagedAt + segments * Kernel.STAGED_BYTES;
        return new Rectangles(
                staging,
                grid,
                groups,
                firstGroups,
                elementBytes,
                new Shared(staged, segmentsAt, spansAt, stagedAt, ownersAt, ownersAt + owners));
    }

    public Template template() {
        return staging.template();
    }

    /**
     * An aligned load can reach 15 bytes past an input. Tiles within this many rows of either end must check their
     * loads.
     */
    public long guardRows() {
        ConcatMatrix matrix = grid.matrix();
        long guard = 0;
        for (int input = 0; input < matrix.inputs(); input++) {
            long stride = matrix.strides()[input];
            long ends = stride == matrix.width(input)
                    ? (grid.tileRows() | grid.coreRows()) * stride
                    : stride | matrix.width(input);
            if ((matrix.phase(input) | ends) % Kernel.VECTOR != 0) {
                guard = Math.max(guard, stride == 0 ? matrix.rows() : ceilDiv(Kernel.VECTOR, Math.abs(stride)));
            }
        }
        return guard;
    }

    @Override
    public String routine() {
        return template().toString().replace('-', '_');
    }

    @Override
    public boolean splitsColumns() {
        return grid.coresAcross() > 1;
    }

    @Override
    public String toString() {
        return grid.toString();
    }
}
