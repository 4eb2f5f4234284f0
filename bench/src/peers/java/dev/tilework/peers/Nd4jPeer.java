package dev.tilework.peers;

import dev.tilework.bench.InputShape;
import dev.tilework.bench.Inputs;
import dev.tilework.bench.ResultCheck;
import dev.tilework.bench.Workload;
import dev.tilework.compare.Contender;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.memory.MemoryWorkspace;
import org.nd4j.linalg.api.memory.conf.WorkspaceConfiguration;
import org.nd4j.linalg.api.memory.enums.LearningPolicy;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.DynamicCustomOp;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.indexing.INDArrayIndex;
import org.nd4j.linalg.indexing.NDArrayIndex;

/** ND4J's native ops. The allocating call runs in a workspace, which is how ND4J reuses memory. It cannot crop in a pad. */
public final class Nd4jPeer implements Contender {
    @Override
    public boolean supports(Workload workload, boolean intoOut) {
        return List.of("concat", "stack", "pad").contains(workload.op());
    }

    @Override
    public Trial prepare(Inputs inputs, int threads, boolean intoOut) {
        Nd4j.getEnvironment().setMaxThreads(threads);
        Nd4j.getEnvironment().setMaxMasterThreads(threads);
        Workload workload = inputs.workload();
        ResultCheck expected = new ResultCheck(inputs);
        DataType type =
                switch (workload.dtype()) {
                    case UINT8 -> DataType.UINT8;
                    case FLOAT16 -> DataType.FLOAT16;
                    case BFLOAT16 -> DataType.BFLOAT16;
                    default -> DataType.FLOAT;
                };
        List<INDArray> owned = new ArrayList<>();
        List<INDArray> operands = new ArrayList<>();
        for (InputShape input : workload.inputs()) {
            INDArray stored = Nd4j.createUninitialized(type, input.stored());
            memory(stored).copyFrom(inputs.memory(owned.size()));
            owned.add(stored);
            operands.add(stored.get(IntStream.range(0, input.shape().length)
                    .mapToObj(axis -> NDArrayIndex.interval(
                            Math.max(-amount(workload, axis, 0), 0),
                            input.shape()[axis] + Math.min(amount(workload, axis, 1), 0)))
                    .toArray(INDArrayIndex[]::new)));
        }
        boolean pad = workload.op().equals("pad");
        if (pad) {
            operands.add(Nd4j.createFromArray(IntStream.range(0, expected.shape().length)
                    .mapToObj(axis -> new int[] {
                        (int) Math.max(amount(workload, axis, 0), 0), (int) Math.max(amount(workload, axis, 1), 0)
                    })
                    .toArray(int[][]::new)));
        }
        INDArray[] arguments = operands.toArray(INDArray[]::new);
        int argument = pad ? 0 : workload.axis();
        Consumer<INDArray> into = target -> Nd4j.exec(DynamicCustomOp.builder(workload.op())
                .addInputs(arguments)
                .addOutputs(target)
                .addIntegerArguments(argument)
                .build());
        INDArray out = Nd4j.createUninitialized(type, expected.shape());
        owned.add(out);
        WorkspaceConfiguration reuse = WorkspaceConfiguration.builder()
                .initialSize(expected.outputBytes() + (1 << 20))
                .policyLearning(LearningPolicy.NONE)
                .build();
        return new Trial() {
            @Override
            public void run() {
                if (intoOut) {
                    into.accept(out);
                    return;
                }
                try (MemoryWorkspace _ = Nd4j.getWorkspaceManager().getAndActivateWorkspace(reuse, workload.name())) {
                    into.accept(Nd4j.createUninitialized(type, expected.shape()));
                }
            }

            @Override
            public MemorySegment result() {
                into.accept(out);
                return memory(out);
            }

            @Override
            public void close() {
                owned.forEach(INDArray::close);
                Nd4j.getWorkspaceManager().destroyAllWorkspacesForCurrentThread();
            }
        };
    }

    private static long amount(Workload workload, int axis, int side) {
        int at = 2 * (workload.inputs().getFirst().shape().length - 1 - axis) + side;
        return workload.op().equals("pad") && at < workload.numbers().length ? workload.numbers()[at] : 0;
    }

    @SuppressWarnings("restricted")
    private static MemorySegment memory(INDArray array) {
        return MemorySegment.ofAddress(array.data().address())
                .reinterpret(array.length() * array.dataType().width());
    }
}
