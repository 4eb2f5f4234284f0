package dev.tilework.cli;

import dev.tilework.DType;
import dev.tilework.Device;
import dev.tilework.Ops;
import dev.tilework.Padding;
import dev.tilework.Tensor;
import dev.tilework.TensorScope;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The commands that read tensors, run one op, and write its result. */
abstract class OpCommand implements Callable<Integer> {
    private static final String FILE_HELP = "A .npy file, FILE.npz:NAME or FILE.safetensors:NAME.";

    @Option(
            names = {"-o", "--output"},
            required = true,
            paramLabel = "OUT",
            description = FILE_HELP)
    String output;

    @Option(
            names = "--dtype",
            paramLabel = "TYPE",
            description = "The type of a file of raw bytes. A .npy or .npz result is then raw too.")
    String dtype;

    @Mixin
    DeviceOption deviceOption;

    abstract List<String> files();

    abstract Tensor apply(List<Tensor> inputs);

    @Override
    public Integer call() throws IOException {
        Device device = deviceOption.device();
        DType rawType = dtype == null ? null : DType.named(dtype);
        try (TensorScope _ = TensorScope.open()) {
            List<Tensor> inputs = new ArrayList<>();
            for (String file : files()) {
                try (Tensor host = TensorPath.input(file).read(rawType)) {
                    inputs.add(host.to(device));
                }
            }
            TensorPath.output(output).write(apply(inputs), rawType != null);
        }
        return 0;
    }

    abstract static class Joining extends OpCommand {
        @Parameters(arity = "1..*", paramLabel = "INPUT", description = FILE_HELP)
        List<String> inputs;

        @Option(names = "--axis", paramLabel = "N", description = "The axis; 0 by default.")
        int axis;

        @Override
        List<String> files() {
            return inputs;
        }
    }

    abstract static class Unary extends OpCommand {
        @Parameters(paramLabel = "INPUT", description = FILE_HELP)
        String input;

        @Override
        List<String> files() {
            return List.of(input);
        }
    }

    @Command(name = "concat", description = "Join tensors along an axis.")
    static final class ConcatCommand extends Joining {
        @Override
        Tensor apply(List<Tensor> tensors) {
            return Ops.concat(tensors, axis);
        }
    }

    @Command(name = "stack", description = "Join tensors along a new axis.")
    static final class StackCommand extends Joining {
        @Override
        Tensor apply(List<Tensor> tensors) {
            return Ops.stack(tensors, axis);
        }
    }

    @Command(name = "pad", description = "Pad or crop a tensor.")
    static final class PadCommand extends Unary {
        @Option(
                names = "--pads",
                required = true,
                split = "\\s*,\\s*",
                splitSynopsisLabel = ",",
                paramLabel = "N",
                description = "Before and after, last axis first. A negative amount crops.")
        long[] pads;

        @Option(names = "--value", paramLabel = "V", description = "The constant; all bits zero by default.")
        String value;

        @Option(
                names = "--mode",
                paramLabel = "MODE",
                description = "constant (the default), edge, reflect, wrap or symmetric.")
        Padding.Mode mode = Padding.Mode.CONSTANT;

        @Override
        Tensor apply(List<Tensor> tensors) {
            Tensor tensor = tensors.getFirst();
            Padding padding = Padding.lastAxisFirst(pads).withMode(mode);
            return value == null
                    ? Ops.pad(tensor, padding)
                    : Ops.pad(tensor, padding, Scalars.parse(value, tensor.dtype()));
        }
    }

    @Command(name = "flatten", description = "Reshape a tensor to a matrix.")
    static final class FlattenCommand extends Unary {
        @Option(names = "--axis", paramLabel = "N", description = "The dims before it make the rows; 1 by default.")
        int axis = 1;

        @Override
        Tensor apply(List<Tensor> tensors) {
            return Ops.flatten(tensors.getFirst(), axis);
        }
    }

    @Command(name = "ndtri", description = "The inverse of the standard normal CDF.")
    static final class NdtriCommand extends Unary {
        @Override
        Tensor apply(List<Tensor> tensors) {
            return Ops.ndtri(tensors.getFirst());
        }
    }
}
