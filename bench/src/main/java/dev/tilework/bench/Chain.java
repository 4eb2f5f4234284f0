package dev.tilework.bench;

import dev.tilework.DType;
import dev.tilework.Device;
import dev.tilework.Ops;
import dev.tilework.Tensor;
import dev.tilework.TensorScope;
import dev.tilework.graph.Graph;
import dev.tilework.graph.Node;
import dev.tilework.graph.Program;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/** A graph of one output, with tensors to run it on. They belong to the caller's scope. */
public abstract class Chain {
    final Graph graph = new Graph();
    final List<Tensor> inputs = new ArrayList<>();
    final Device device;
    final Random random;

    Chain(Device device, long seed) {
        this.device = device;
        random = new Random(seed);
    }

    abstract Node output();

    public final List<Tensor> inputs() {
        return inputs;
    }

    public final Program compile(Graph.Placement placement) {
        return graph.compile(device, List.of(output()), placement);
    }

    /** Draws an input's values: in [0, 1) for floats, and under 100 for integers. */
    final void addTensor(DType dtype, long... shape) {
        double[] values = random.doubles(InputShape.count(shape), 0, isFloat(dtype) ? 1 : 100)
                .toArray();
        try (TensorScope scope = TensorScope.open()) {
            inputs.add(scope.keep(Ops.cast(Tensor.viewOf(values, shape), dtype).to(device)));
        }
    }

    static boolean isFloat(DType dtype) {
        return dtype.name().contains("FLOAT");
    }
}
