package dev.tilework.examples;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import ai.djl.huggingface.tokenizers.Encoding;
import ai.djl.huggingface.tokenizers.HuggingFaceTokenizer;
import ai.onnxruntime.OnnxTensor;
import ai.onnxruntime.OrtEnvironment;
import ai.onnxruntime.OrtException;
import ai.onnxruntime.OrtSession;
import dev.langchain4j.model.embedding.onnx.allminilml6v2.AllMiniLmL6V2EmbeddingModel;
import java.io.InputStream;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class TextEmbeddingsTest {
    private static final List<String> SENTENCES = List.of(
            "The ferry leaves at noon.",
            "Rain.",
            "A long report on the harbour, its cranes and the ships that wait outside it. ".repeat(12)
                    + "It ends with apples.",
            "Où est la gare, s'il vous plaît ?");

    @Test
    void theEmbeddingsAreLangChain4jsAndTheHandLoops() throws Exception {
        OrtEnvironment runtime = OrtEnvironment.getEnvironment();
        AllMiniLmL6V2EmbeddingModel library = new AllMiniLmL6V2EmbeddingModel();
        try (InputStream words = getClass().getResourceAsStream("/all-minilm-l6-v2-tokenizer.json");
                InputStream weights = getClass().getResourceAsStream("/all-minilm-l6-v2.onnx");
                HuggingFaceTokenizer tokenizer =
                        HuggingFaceTokenizer.newInstance(words, Map.of("padding", "true", "truncation", "false"));
                OrtSession model = runtime.createSession(weights.readAllBytes())) {
            assertTrue(
                    tokenizer.batchEncode(SENTENCES)[1].getIds().length > 128,
                    "the rows are padded, and one is too long");
            float[][] embeddings = new TextEmbeddings(tokenizer, runtime, model).of(SENTENCES);
            float[][] byHand = byHand(tokenizer, runtime, model, SENTENCES);
            for (int i = 0; i < SENTENCES.size(); i++) {
                assertArrayEquals(
                        library.embed(SENTENCES.get(i)).content().vector(), embeddings[i], 1e-6f, SENTENCES.get(i));
                assertArrayEquals(byHand[i], embeddings[i], 1e-6f);
            }
        }
    }

    private static float[][] byHand(
            HuggingFaceTokenizer tokenizer, OrtEnvironment runtime, OrtSession model, List<String> sentences)
            throws OrtException {
        Encoding[] encodings = tokenizer.batchEncode(sentences);
        int[] lengths = Stream.of(encodings)
                .mapToInt(each -> (int) Arrays.stream(each.getAttentionMask()).sum())
                .toArray();
        int length = Math.min(Arrays.stream(lengths).max().orElseThrow(), 128);
        long[][] ids = new long[encodings.length][];
        long[][] present = new long[encodings.length][];
        for (int i = 0; i < ids.length; i++) {
            ids[i] = Arrays.copyOf(encodings[i].getIds(), length);
            ids[i][Math.min(lengths[i], length) - 1] = encodings[i].getIds()[lengths[i] - 1];
            present[i] = Arrays.copyOf(encodings[i].getAttentionMask(), length);
        }
        try (OnnxTensor tokens = OnnxTensor.createTensor(runtime, ids);
                OnnxTensor mask = OnnxTensor.createTensor(runtime, present);
                OnnxTensor types = OnnxTensor.createTensor(runtime, new long[ids.length][length]);
                OrtSession.Result result =
                        model.run(Map.of("input_ids", tokens, "attention_mask", mask, "token_type_ids", types))) {
            float[][][] hidden = (float[][][]) result.get(0).getValue();
            float[][] embeddings = new float[ids.length][hidden[0][0].length];
            for (int i = 0; i < ids.length; i++) {
                double squares = 0;
                for (int column = 0; column < embeddings[i].length; column++) {
                    for (int position = 0; position < Math.min(lengths[i], length); position++) {
                        embeddings[i][column] += hidden[i][position][column];
                    }
                    squares += embeddings[i][column] * embeddings[i][column];
                }
                for (int column = 0; column < embeddings[i].length; column++) {
                    embeddings[i][column] /= (float) Math.sqrt(squares);
                }
            }
            return embeddings;
        }
    }
}
