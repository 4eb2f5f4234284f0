package dev.tilework.examples;

import static ai.onnxruntime.OnnxJavaType.INT64;

import ai.djl.huggingface.tokenizers.Encoding;
import ai.djl.huggingface.tokenizers.HuggingFaceTokenizer;
import ai.onnxruntime.OnnxTensor;
import ai.onnxruntime.OrtEnvironment;
import ai.onnxruntime.OrtException;
import ai.onnxruntime.OrtSession;
import dev.tilework.Batch;
import dev.tilework.Collation;
import dev.tilework.DType;
import dev.tilework.Ops;
import dev.tilework.Pooling;
import dev.tilework.Tensor;
import dev.tilework.TensorScope;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Sentences to embeddings of length 1, by a BERT model on ONNX Runtime, such as all-MiniLM-L6-v2. The tokenizer may pad, and need not truncate. */
public record TextEmbeddings(HuggingFaceTokenizer tokenizer, OrtEnvironment runtime, OrtSession model) {
    public float[][] of(List<String> sentences) throws OrtException {
        long[][] ids = Stream.of(tokenizer.batchEncode(sentences))
                .map(Encoding::getIds)
                .toArray(long[][]::new);
        Collation how = Collation.toLongest()
                .atMost(128)
                .truncateOn(Collation.Side.RIGHT)
                .keeping(1, 1)
                .trimmed()
                .withMask(DType.INT64);
        try (TensorScope scope = TensorScope.open()) {
            Batch batch = Ops.collate(ids, how);
            long[] shape = batch.mask().shape();
            try (OnnxTensor tokens = OnnxTensor.createTensor(runtime, scope.buffer(batch.values()), shape, INT64);
                    OnnxTensor mask = OnnxTensor.createTensor(runtime, scope.buffer(batch.mask()), shape, INT64);
                    OnnxTensor types = OnnxTensor.createTensor(runtime, new long[ids.length][(int) shape[1]]);
                    OrtSession.Result result =
                            model.run(Map.of("input_ids", tokens, "attention_mask", mask, "token_type_ids", types))) {
                OnnxTensor output = (OnnxTensor) result.get(0);
                Tensor hidden =
                        Tensor.viewOf(output.getFloatBuffer(), output.getInfo().getShape());
                return Ops.l2Normalize(Ops.pool(hidden, batch.mask(), Pooling.MEAN), 1)
                        .toFloatMatrix();
            }
        }
    }
}
