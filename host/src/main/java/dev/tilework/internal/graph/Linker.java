package dev.tilework.internal.graph;

import dev.tilework.internal.backend.Buffer;
import dev.tilework.internal.move.Move;
import dev.tilework.internal.move.Region;
import dev.tilework.internal.move.Work;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntUnaryOperator;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;

/** Turns the jobs of one launch into one piece of work, whose operands are what the jobs read and then each block that they write. */
final class Linker {
    /** A byte of one of the run's tensors if {@code tensor} is not negative, or else of a table or, if that is null, of the workspace. */
    record Address(int tensor, Buffer table, long offset) {}

    /** Work with the address of each of its operands. */
    record Linked(Work work, List<Address> operands) {}

    private final Trace trace;
    private final Fusion.Result fused;
    private final Workspace workspace;
    private final int[] tensors;
    private final byte[] phases;
    private final Constants constants;

    /** The phases are those of the run's tensors. */
    Linker(Trace trace, Fusion.Result fused, Workspace workspace, byte[] phases, Constants constants) {
        this.trace = trace;
        this.fused = fused;
        this.workspace = workspace;
        this.phases = phases;
        this.constants = constants;
        tensors = new int[trace.operands().size()];
        Arrays.fill(tensors, -1);
        for (int i = 0; i < trace.tensors().size(); i++) {
            tensors[trace.tensors().get(i).number()] = i;
        }
    }

    private Address addressOf(int operand) {
        Fusion.Location location = fused.location(trace, operand);
        int block = location.block().number();
        long offset = location.layout().offset() * location.block().bits() / Byte.SIZE
                + trace.operands().get(operand).offset();
        return new Address(tensors[block], null, offset + workspace.offsets.getOrDefault(block, 0L));
    }

    Linked link(List<Fusion.WriteJob> jobs) {
        Fusion.WriteJob last = jobs.getLast();
        List<Address> addresses = new ArrayList<>();
        if (!(last.work() instanceof Move own)) {
            IntStream.of(last.op().numbers()).forEach(operand -> addresses.add(addressOf(operand)));
            return new Linked(last.work(), addresses);
        }
        Map<Integer, Integer> sources = new HashMap<>();
        IntUnaryOperator source =
                operand -> sources.computeIfAbsent(operand, _ -> added(addresses, addressOf(operand)));
        IdentityHashMap<Buffer, Integer> tables = new IdentityHashMap<>(2);
        ToIntFunction<Buffer> tableOperand =
                table -> tables.computeIfAbsent(table, _ -> added(addresses, new Address(-1, table, 0)));
        List<Region> regions = new ArrayList<>();
        for (Fusion.WriteJob job : jobs) {
            for (Region region : ((Move) job.work()).regions()) {
                if (region.isFill() && !region.steps().isEmpty()) {
                    constants.addConverted(region, tableOperand, regions);
                } else {
                    regions.add(region.between(region.source().renumbered(source), 0, region.target(), 0));
                }
            }
        }
        IdentityHashMap<Value, Integer> targets = new IdentityHashMap<>(2);
        long shift = 0;
        for (int i = 0, written = -1, target = 0; i < regions.size(); i++) {
            Region region = regions.get(i);
            if (region.target() != written) {
                written = region.target();
                Address start = addressOf(written);
                target = targets.computeIfAbsent(fused.location(trace, written).block(), _ -> added(addresses, start));
                shift = start.offset - addresses.get(target).offset;
            }
            regions.set(i, region.between(region.source(), 0, target, shift));
        }
        int[] known = new int[addresses.size()];
        Arrays.setAll(known, i -> phaseOf(addresses.get(i)));
        return new Linked(new Move(regions, known, own.origin()), addresses);
    }

    private int phaseOf(Address at) {
        return (int) (at.offset + (at.tensor < 0 || at.tensor >= phases.length ? 0 : phases[at.tensor])) & 15;
    }

    private static int added(List<Address> addresses, Address address) {
        addresses.add(address);
        return addresses.size() - 1;
    }
}
