package dev.tilework.internal.graph;

import dev.tilework.internal.backend.Backend;
import dev.tilework.internal.backend.Buffer;
import dev.tilework.internal.backend.Executable;
import dev.tilework.internal.backend.Operands;
import dev.tilework.internal.layout.Spec;
import dev.tilework.internal.move.Move;
import dev.tilework.internal.move.RunArguments;
import dev.tilework.internal.move.View;
import dev.tilework.internal.runtime.PlanCache;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/**
 * A dataflow's launches, planned for one device and one way that the run's tensors lie. It holds no tensor of a run.
 *
 * @param views what it was planned from
 * @param weight its share of a plan cache
 */
public record Schedule(
        List<View> views,
        List<Spec> results,
        List<Stage> stages,
        long workspaceBytes,
        Backend.Sequence sequence,
        long weight) {
    /** On a GPU a schedule may have CUDA graphs too, so a cache keeps no more than 256 of them. */
    private static final int LEAST_WEIGHT = 128;

    /** A launch's fixed parts weigh as much as this many regions. */
    private static final int LAUNCH_WEIGHT = 8;

    /** One launch, which writes so many bytes. */
    record Stage(Executable executable, long bytes, List<Linker.Address> operands) {}

    /** The views are as {@link Tracer#trace} takes them, and each has a phase. Outputs that are left out are aligned. */
    static Schedule of(Dataflow flow, List<View> views, byte[] phases, Backend backend, Constants constants) {
        Trace trace = Tracer.trace(flow, views);
        Fusion.Result fused = Fusion.of(trace, flow.fuses(), backend.isCuda());
        List<Launch> launches = Launch.of(trace, fused, flow.fuses());
        Workspace workspace = new Workspace(trace, launches);
        Linker linker = new Linker(trace, fused, workspace, phases, constants);
        List<Stage> stages = new ArrayList<>();
        long weight = PlanCache.weightOf(views.toArray(new View[0]));
        for (Launch group : launches) {
            Linker.Linked launch = linker.link(group.jobs());
            Executable executable = backend.prepare(launch.work());
            Value last = group.jobs().getLast().value();
            long bytes = launch.work() instanceof Move move ? move.outputBytes() : last.bytes();
            stages.add(new Stage(executable, bytes, launch.operands()));
            weight += LAUNCH_WEIGHT + launch.operands().size() + launch.work().weight() + executable.weight();
        }
        List<Spec> results = IntStream.of(flow.outputs()).mapToObj(trace::spec).toList();
        Backend.Sequence sequence =
                backend.sequence(stages.stream().map(Stage::executable).toList());
        return new Schedule(views, results, stages, workspace.bytes(), sequence, Math.max(weight, LEAST_WEIGHT));
    }

    /** The operands of each launch in a run on these tensors. They are written into those of an earlier run, if that has the same constants. */
    List<Operands> bind(Operands tensors, Buffer workspace, List<Operands> earlier) {
        RunArguments arguments = tensors.arguments();
        boolean reuses = !earlier.isEmpty() && earlier.getFirst().arguments().equals(arguments);
        List<Operands> bound = reuses ? earlier : new ArrayList<>();
        for (int launch = 0; launch < stages.size(); launch++) {
            List<Linker.Address> addresses = stages.get(launch).operands;
            if (!reuses) {
                bound.add(new Operands(addresses.size(), arguments));
            }
            Operands operands = bound.get(launch);
            for (int i = 0; i < addresses.size(); i++) {
                Linker.Address at = addresses.get(i);
                operands.buffers()[i] =
                        at.tensor() >= 0 ? tensors.buffers()[at.tensor()] : at.table() == null ? workspace : at.table();
                operands.offsets()[i] = at.offset() + (at.tensor() >= 0 ? tensors.offsets()[at.tensor()] : 0);
            }
        }
        return bound;
    }
}
