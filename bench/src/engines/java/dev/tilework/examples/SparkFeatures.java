package dev.tilework.examples;

import dev.tilework.DType;
import dev.tilework.Device;
import dev.tilework.Ops;
import dev.tilework.Scalar;
import dev.tilework.Tensor;
import dev.tilework.TensorScope;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.resource.ResourceInformation;

/** Feature assembly in Spark: each task joins its partition's columns on the GPU that it was assigned, or else the CPU. */
public final class SparkFeatures {
    private SparkFeatures() {}

    /** Rows that are stored by column: a few embedding values for each, and its percentile rank in (0, 1). */
    public record Columns(float[] embeddings, float[] ranks) implements Serializable {}

    /** For each block, a row-major matrix of the embedding, the rank's normal score, and a bias of 1. */
    public static JavaRDD<float[]> assemble(JavaRDD<Columns> blocks) {
        return blocks.mapPartitions(partition -> {
            Device device = assigned(TaskContext.get().resourcesJMap());
            List<float[]> matrices = new ArrayList<>();
            partition.forEachRemaining(block -> matrices.add(assemble(block, device)));
            return matrices.iterator();
        });
    }

    /** Spark's addresses are CUDA's device numbers. A task without one must not take a GPU from another. */
    static Device assigned(Map<String, ResourceInformation> resources) {
        ResourceInformation gpus = resources.get("gpu");
        return gpus == null ? Device.cpu() : Device.named("cuda:" + gpus.addresses()[0]);
    }

    private static float[] assemble(Columns block, Device device) {
        try (TensorScope _ = TensorScope.open()) {
            long rows = block.ranks().length;
            Tensor embeddings = Tensor.viewOf(block.embeddings()).to(device).reshape(rows, -1);
            Tensor scores = Ops.ndtri(Tensor.viewOf(block.ranks(), rows, 1).to(device));
            Tensor bias = Tensor.full(device, DType.FLOAT32, Scalar.of(1)).broadcastTo(rows, 1);
            return Ops.concat(List.of(embeddings, scores, bias), 1).toFloatArray();
        }
    }
}
