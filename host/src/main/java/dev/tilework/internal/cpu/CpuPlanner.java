package dev.tilework.internal.cpu;

import dev.tilework.internal.backend.Plan;
import dev.tilework.internal.backend.Template;
import dev.tilework.internal.cpu.convert.Conversion;
import dev.tilework.internal.cpu.fused.RowProgram;
import dev.tilework.internal.cpu.fused.Rows;
import dev.tilework.internal.cpu.resample.Resampler;
import dev.tilework.internal.cpu.rows.RowMover;
import dev.tilework.internal.cpu.shuffle.ShuffleMover;
import dev.tilework.internal.cpu.transpose.Lines;
import dev.tilework.internal.cpu.transpose.TransposeMover;
import dev.tilework.internal.cpu.transpose.UnweaveMover;
import dev.tilework.internal.cpu.transpose.WeaveMover;
import dev.tilework.internal.cpu.walk.Band;
import dev.tilework.internal.cpu.walk.Nest;
import dev.tilework.internal.cpu.walk.Run;
import dev.tilework.internal.cpu.walk.Sweep;
import dev.tilework.internal.cpu.walk.Tiler;
import dev.tilework.internal.cpu.walk.Walk;
import dev.tilework.internal.move.Border;
import dev.tilework.internal.move.Matrix;
import dev.tilework.internal.move.Move;
import dev.tilework.internal.move.Region;
import dev.tilework.internal.move.Source;
import dev.tilework.internal.move.Step;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A pure function from a move and a policy to the sweeps that run it. For each region, the first rule that fits wins. */
public final class CpuPlanner {

    private final List<Sweep> sweeps = new ArrayList<>();
    private final Map<List<Step>, Conversion> conversions = new HashMap<>();

    private final List<Schedule.Unfused> unfused = new ArrayList<>();
    private final CpuPolicy policy;

    private CpuPlanner(CpuPolicy policy) {
        this.policy = policy;
    }

    public static Plan<Schedule> plan(Move move, CpuPolicy policy) {
        CpuPlanner planner = new CpuPlanner(policy);
        planner.addAll(move.regions());
        Schedule schedule = new Schedule(planner.sweeps, planner.unfused, policy);
        return new Plan<>(template(move), schedule, schedule.tasks(), 1, 0);
    }

    /** Groups each stretch of regions whose spans in the target overlap. */
    private void addAll(List<Region> regions) {
        List<Region> group = new ArrayList<>();
        long start = 0;
        long end = 0;
        for (Region region : regions) {
            Sweep alone =
                    switch (region.source()) {
                        case Source.Resampled resampled -> new Resampler(region, resampled, policy.threads());
                        case Source.Strided _, Source.Filled _ ->
                            region.rank() == 0 && !region.converts() ? new Run(region) : null;
                    };
            if (alone != null) {
                sweeps.add(alone);
                continue;
            }
            long own = region.targetBytes(region.targetOffset());
            if (!group.isEmpty()
                    && (region.target() != group.getFirst().target() || own >= end || region.targetEnd() <= start)) {
                addGroup(group);
                group.clear();
            }
            start = group.isEmpty() ? own : Math.min(start, own);
            end = group.isEmpty() ? region.targetEnd() : Math.max(end, region.targetEnd());
            group.add(region);
        }
        if (!group.isEmpty()) {
            addGroup(group);
        }
    }

    private void addGroup(List<Region> group) {
        Optional<Lines> lines = Lines.sideBySide(group);
        Optional<Walk> stack = lines.flatMap(WeaveMover::walk);
        if (stack.isEmpty() && !addFused(group)) {
            stack = lines.flatMap(TransposeMover::walk);
            if (stack.isEmpty()) {
                addBand(group);
            }
        }
        stack.ifPresent(sweeps::add);
    }

    private boolean addFused(List<Region> group) {
        Rows rows = group.size() == 1 ? null : Rows.in(group).orElse(null);
        if (rows == null) {
            return false;
        }
        RowProgram program = rows.program();
        if (program.work() < policy.fusingBytes()) {
            unfused.add(new Schedule.Unfused(program, rows.bytes()));
            return false;
        }
        sweeps.add(rows.walk(program));
        return true;
    }

    private void addBand(List<Region> group) {
        Band.Builder band = new Band.Builder(group);
        for (Region region : group) {
            addRegion(region, band, group.size() == 1);
        }
        sweeps.addAll(band.sweeps());
    }

    private void addRegion(Region region, Band.Builder band, boolean lone) {
        Nest nest = Nest.of(region);
        Conversion conversion = region.converts() ? conversions.computeIfAbsent(region.steps(), Conversion::new) : null;
        Optional<Walk> rearranging = region.isFill() ? Optional.empty() : rearranging(nest, conversion);
        if (rearranging.isPresent()) {
            if (lone || !band.addTransposed(rearranging.get(), nest.closerInSource() - 1)) {
                sweeps.add(rearranging.get());
            }
            return;
        }
        boolean apart = Tiler.scatters(nest) || nest.piece() >= Tiler.TILE_BYTES || region.targetBits() < 8;
        Tiler tiles = Tiler.of(nest, apart ? Tiler.TILE_BYTES : band.tileBytes());
        Walk walk = conversion == null ? RowMover.walk(tiles) : conversion.walk(tiles);
        if (apart) {
            sweeps.add(walk);
        } else {
            band.add(walk);
        }
    }

    /** The movers that rearrange elements in registers. */
    private static Optional<Walk> rearranging(Nest nest, Conversion conversion) {
        if (nest.piece() > Long.BYTES) {
            return Optional.empty();
        }
        if (conversion != null) {
            return TransposeMover.walk(nest, conversion);
        }
        return WeaveMover.walk(nest)
                .or(() -> UnweaveMover.walk(nest))
                .or(() -> TransposeMover.walk(nest, null))
                .or(() -> ShuffleMover.walk(nest));
    }

    /** The family that the same move has on the other devices. */
    private static Template template(Move move) {
        if (move.converts()) {
            return Template.converting(move, CpuPolicy.ALIGNMENT);
        }
        Matrix matrix = Matrix.in(move).orElse(null);
        if (matrix != null) {
            boolean longRuns = matrix.rows() == 1 || matrix.rowBytes() / matrix.inputs() >= CpuPolicy.LONG_RUN_BYTES;
            return longRuns
                    ? Template.PURE_COPY
                    : Template.tiled(matrix, matrix.unit(CpuPolicy.ALIGNMENT) == CpuPolicy.ALIGNMENT);
        }
        Border border = Border.in(move).orElse(null);
        if (border != null) {
            return border.axes().size() > 1 && border.row().extent() < CpuPolicy.LONG_RUN_BYTES
                    ? Template.PAD_NARROW
                    : Template.PAD_WIDE;
        }
        return move.regions().isEmpty() ? Template.EMPTY : move.onlyFills() ? Template.PAD_FILL : Template.STRIDED_COPY;
    }
}
