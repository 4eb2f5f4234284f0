package dev.tilework.graph;

import dev.tilework.internal.backend.Backend;
import dev.tilework.internal.backend.Buffer;
import dev.tilework.internal.backend.Executable;
import dev.tilework.internal.backend.Operands;
import dev.tilework.internal.layout.Spec;
import dev.tilework.internal.move.Move;
import dev.tilework.internal.move.RunArguments;
import dev.tilework.internal.move.View;
import java.util.ArrayList;
import java.util.List;

/** A dataflow's launches, planned for one device and one way that the run's tensors lie. It holds no tensor of a run. */
final class Schedule implements AutoCloseable {
    /** A launch's fixed parts weigh as much as this many regions. */
    private static final int LAUNCH_WEIGHT = 8;

    /** Each operand is a byte offset into a block. */
    record Stage(Executable executable, long bytes, Block[] blocks, long[] offsets) {}

    private final List<Spec> results;
    private final View[] views;
    private final List<Stage> stages = new ArrayList<>();
    private final long workspaceBytes;
    private final Backend.Sequence sequence;
    private long weight;

    /** The views and phases are those of the run's inputs, and then of its outputs. */
    Schedule(
            Dataflow flow,
            Value[] values,
            View[] views,
            byte[] phases,
            RunArguments arguments,
            Backend backend,
            Constants constants) {
        this.results = flow.results(values);
        this.views = views;
        weight = views.length;
        Workspace workspace = new Workspace();
        List<Executable> executables = new ArrayList<>();
        for (Launch launch : Launch.of(Fusion.jobs(flow, values, views, false), flow.fuses())) {
            Stage stage = prepare(new Folding(launch, constants, arguments), phases, workspace, backend);
            for (Block block : stage.blocks) {
                block.releaseAfter(stages.size(), workspace);
            }
            stages.add(stage);
            executables.add(stage.executable);
        }
        workspaceBytes = workspace.bytes();
        sequence = backend.sequence(executables);
    }

    private Stage prepare(Folding folding, byte[] given, Workspace workspace, Backend backend) {
        int count = folding.operands().size();
        Block[] blocks = new Block[count];
        long[] offsets = new long[count];
        int[] phases = new int[count];
        for (int i = 0; i < count; i++) {
            Location operand = folding.operands().get(i);
            blocks[i] = operand.block();
            offsets[i] = blocks[i].offsetIn(workspace) + operand.view().byteOffset();
            phases[i] = (int) ((offsets[i] + (blocks[i].tensor < 0 ? 0 : given[blocks[i].tensor])) & 15);
        }
        Move move = folding.move(phases);
        Executable executable = backend.prepare(move);
        weight += LAUNCH_WEIGHT + count + move.weight() + executable.weight();
        return new Stage(executable, move.outputBytes(), blocks, offsets);
    }

    List<Spec> results() {
        return results;
    }

    View[] views() {
        return views;
    }

    List<Stage> stages() {
        return stages;
    }

    long workspaceBytes() {
        return workspaceBytes;
    }

    /** About how many hundred bytes of heap this takes. */
    long weight() {
        return weight;
    }

    void run(Operands tensors, Buffer workspace) {
        List<Operands> bound = new ArrayList<>(stages.size());
        for (Stage stage : stages) {
            Operands operands = new Operands(stage.blocks.length, tensors.arguments());
            for (int i = 0; i < stage.blocks.length; i++) {
                Block block = stage.blocks[i];
                if (block.tensor >= 0) {
                    operands.buffers()[i] = tensors.buffers()[block.tensor];
                    operands.offsets()[i] = tensors.offsets()[block.tensor] + stage.offsets[i];
                } else {
                    operands.buffers()[i] = block.table == null
                            ? workspace
                            : block.table.storage().buffer();
                    operands.offsets()[i] = stage.offsets[i];
                }
            }
            bound.add(operands);
        }
        sequence.run(bound);
    }

    @Override
    public void close() {
        sequence.close();
    }
}
