package dev.tilework.examples;

import ai.djl.ndarray.NDManager;
import ai.djl.ndarray.types.DataType;
import ai.djl.ndarray.types.Shape;
import ai.onnxruntime.OnnxJavaType;
import ai.onnxruntime.OnnxTensor;
import ai.onnxruntime.OrtEnvironment;
import ai.onnxruntime.OrtException;
import ai.onnxruntime.OrtSession;
import dev.tilework.Batch;
import dev.tilework.TensorScope;
import java.util.Map;

/** Two engines read a batch from {@link Tokens} where it lies. */
public final class TokenBatch {
    private TokenBatch() {}

    /** Runs a model that takes {@code ids} and {@code mask}, and gives one number for each sentence. */
    public static long[] inOnnxRuntime(Batch batch, byte[] model) throws OrtException {
        OrtEnvironment runtime = OrtEnvironment.getEnvironment();
        long[] shape = batch.values().shape();
        try (OrtSession session = runtime.createSession(model);
                TensorScope scope = TensorScope.open();
                OnnxTensor ids =
                        OnnxTensor.createTensor(runtime, scope.buffer(batch.values()), shape, OnnxJavaType.INT64);
                OnnxTensor mask =
                        OnnxTensor.createTensor(runtime, scope.buffer(batch.mask()), shape, OnnxJavaType.INT64);
                OrtSession.Result result = session.run(Map.of("ids", ids, "mask", mask))) {
            return (long[]) result.get(0).getValue();
        }
    }

    /** Zeroes the padding in place with DJL, in the same buffer, and sums each sentence. */
    public static long[] inDjl(Batch batch) {
        Shape shape = new Shape(batch.values().shape());
        try (TensorScope scope = TensorScope.open();
                NDManager manager = NDManager.newBaseManager("PyTorch")) {
            return manager.create(scope.buffer(batch.values()), shape, DataType.INT64)
                    .muli(manager.create(scope.buffer(batch.mask()), shape, DataType.INT64))
                    .sum(new int[] {1})
                    .toLongArray();
        }
    }
}
