package dev.tilework.peers;

import ai.onnxruntime.OnnxJavaType;
import ai.onnxruntime.OnnxTensor;
import ai.onnxruntime.OrtEnvironment;
import ai.onnxruntime.OrtException;
import ai.onnxruntime.OrtSession;
import dev.tilework.DType;
import dev.tilework.bench.InputShape;
import dev.tilework.bench.Inputs;
import dev.tilework.bench.ResultCheck;
import dev.tilework.bench.Workload;
import dev.tilework.compare.Contender;
import dev.tilework.compare.OnnxModel;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A model of one op, on inputs that are wrapped once. The allocating call leaves its result in the runtime's pool. */
public final class OnnxRuntimePeer implements Contender {
    @Override
    public boolean supports(Workload workload, boolean intoOut) {
        return List.of("concat", "stack", "pad").contains(workload.op());
    }

    @Override
    public Trial prepare(Inputs inputs, int threads, boolean intoOut) throws OrtException {
        Workload workload = inputs.workload();
        ResultCheck expected = new ResultCheck(inputs);
        OrtEnvironment environment = OrtEnvironment.getEnvironment();
        environment.setTelemetry(false);
        // It only moves the bits, and has more kernels for float16 than for bfloat16.
        DType dtype = workload.dtype() == DType.BFLOAT16 ? DType.FLOAT16 : workload.dtype();
        OnnxJavaType type = dtype == DType.UINT8
                ? OnnxJavaType.UINT8
                : dtype == DType.FLOAT16 ? OnnxJavaType.FLOAT16 : OnnxJavaType.FLOAT;
        Map<String, OnnxTensor> feed = new HashMap<>();
        for (int i = 0; i < workload.inputs().size(); i++) {
            ByteBuffer data = inputs.memory(i).asByteBuffer().order(ByteOrder.nativeOrder());
            feed.put(
                    "x" + i,
                    OnnxTensor.createTensor(
                            environment, data, workload.inputs().get(i).stored(), type));
        }
        ByteBuffer out = ByteBuffer.allocateDirect(Math.toIntExact(expected.outputBytes()))
                .order(ByteOrder.nativeOrder());
        Map<String, OnnxTensor> pinned = Map.of("y", OnnxTensor.createTensor(environment, out, expected.shape(), type));
        OrtSession session;
        try (OrtSession.SessionOptions options = new OrtSession.SessionOptions()) {
            options.setIntraOpNumThreads(threads);
            session = environment.createSession(model(workload, dtype, expected.shape()), options);
        }
        return new Trial() {
            @Override
            public void run() throws OrtException {
                (intoOut ? session.run(feed, pinned) : session.run(feed)).close();
            }

            @Override
            public MemorySegment result() throws OrtException {
                session.run(feed, pinned).close();
                return MemorySegment.ofBuffer(out);
            }

            @Override
            public void close() {
                feed.values().forEach(OnnxTensor::close);
                pinned.values().forEach(OnnxTensor::close);
                try {
                    session.close();
                } catch (OrtException e) {
                    throw new IllegalStateException(e);
                }
            }
        };
    }

    private static byte[] model(Workload workload, DType dtype, long[] resultShape) {
        OnnxModel model = new OnnxModel().output("y", dtype, resultShape);
        List<String> parts = new ArrayList<>();
        for (InputShape input : workload.inputs()) {
            String name = "x" + parts.size();
            model.input(name, dtype, input.stored());
            // Its tensors are dense, so a strided input costs it a slice.
            if (!Arrays.equals(input.shape(), input.stored())) {
                model.constant(name + "from", new long[input.shape().length]).constant(name + "to", input.shape());
                model.node("Slice", List.of(name, name + "from", name + "to"), name + "s", Map.of());
                name += "s";
            }
            if (workload.op().equals("stack")) {
                model.constant(name + "axis", workload.axis())
                        .node("Unsqueeze", List.of(name, name + "axis"), name + "u", Map.of());
                name += "u";
            }
            parts.add(name);
        }
        if (!workload.op().equals("pad")) {
            return model.node("Concat", parts, "y", Map.of("axis", workload.axis()))
                    .toBytes();
        }
        int rank = resultShape.length;
        long[] pads = new long[2 * rank];
        for (int i = 0; i < workload.numbers().length; i++) {
            pads[i % 2 * rank + rank - 1 - i / 2] = workload.numbers()[i];
        }
        return model.constant("pads", pads)
                .node("Pad", List.of("x0", "pads"), "y", Map.of())
                .toBytes();
    }
}
