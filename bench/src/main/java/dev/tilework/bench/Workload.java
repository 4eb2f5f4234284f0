package dev.tilework.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tilework.Batch;
import dev.tilework.Collation;
import dev.tilework.DType;
import dev.tilework.Ops;
import dev.tilework.Padding;
import dev.tilework.Tensor;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** A case of the benchmark, at one size. */
public record Workload(String name, String op, DType dtype, List<InputShape> inputs, String argument, String kind) {
    /** A case for each family of kernels. */
    private static final List<String> RESIZED = List.of(
            "concat_rows", "odd_bytes", "features", "stack_rgb", "pad_last", "ndtri_f32", "cast_bf16", "transpose");

    private static final int[] SMALL_KIBIBYTES = {256, 2048, 8192};

    /** The order of the size columns in cases.txt. */
    public enum Size {
        CPU,
        GPU,
        SIMULATED
    }

    /** Every case, with its N multiplied by {@code scale}. */
    public static List<Workload> all(Size size, double scale) {
        try (InputStream in = Workload.class.getResourceAsStream("cases.txt")) {
            return new String(in.readAllBytes(), UTF_8)
                    .lines()
                    .filter(line -> !line.startsWith("#"))
                    .map(line -> line.split(" +", -1))
                    .map(row -> {
                        long n = Math.max(Math.round(Long.parseLong(row[5 + size.ordinal()]) * scale), 1);
                        return new Workload(
                                row[0], row[1], DType.named(row[2]), InputShape.parse(row[3], n), row[4], row[8]);
                    })
                    .toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Some cases again at the sizes where a GPU kernel's set-up shows, named as in {@code features@256K}. */
    public static List<Workload> atSmallSizes() {
        List<Workload> resized = new ArrayList<>();
        for (Workload large : all(Size.GPU, 1)) {
            for (int i = 0; RESIZED.contains(large.name) && i < SMALL_KIBIBYTES.length; i++) {
                double scale = 1024.0
                        * SMALL_KIBIBYTES[i]
                        / large.inputs.stream()
                                .mapToLong(input -> InputShape.count(input.shape()) * large.elementBytes())
                                .sum();
                List<InputShape> inputs = large.inputs.stream()
                        .map(input -> input.withRowsScaled(scale))
                        .toList();
                resized.add(new Workload(
                        large.name + "@" + SMALL_KIBIBYTES[i] + "K",
                        large.op,
                        large.dtype,
                        inputs,
                        large.argument,
                        "size"));
            }
        }
        return resized;
    }

    /** Refuses a name that is not among the known ones. */
    public static void requireKnown(Collection<String> wanted, List<String> known) {
        for (String name : wanted) {
            if (!known.contains(name)) {
                throw new IllegalArgumentException(
                        "there is no case named '" + name + "'; use one of " + String.join(", ", known));
            }
        }
    }

    /** The axis, the pads or the permutation. */
    public long[] numbers() {
        return argument.matches("-?\\d.*")
                ? Stream.of(argument.split(",", -1)).mapToLong(Long::parseLong).toArray()
                : new long[0];
    }

    /** The axis of the output, counted from the front. */
    public int axis() {
        return Math.floorMod(numbers()[0], inputs.getFirst().shape().length + (op.equals("stack") ? 1 : 0));
    }

    public boolean isJoin() {
        return op.equals("concat") || op.equals("stack");
    }

    /** Whether {@code --quick} runs it. */
    public boolean isMain() {
        return !kind.equals("extra") && !kind.equals("size");
    }

    public boolean isLatency() {
        return kind.equals("latency");
    }

    public int elementBytes() {
        return dtype.bits() / 8;
    }

    /** The call that is timed. */
    public interface OpCall {
        /** Takes the output, or null to allocate one. */
        Tensor apply(Tensor out);
    }

    public OpCall call(List<Tensor> tensors) {
        Tensor first = tensors.getFirst();
        int axis = isJoin() ? axis() : 0;
        return switch (op) {
            case "concat" -> out -> out == null ? Ops.concat(tensors, axis) : Ops.concat(tensors, axis, out);
            case "stack" -> out -> out == null ? Ops.stack(tensors, axis) : Ops.stack(tensors, axis, out);
            case "ndtri" -> out -> out == null ? Ops.ndtri(first) : Ops.ndtri(first, out);
            case "cast" -> {
                DType to = DType.named(argument);
                yield out -> out == null ? Ops.cast(first, to) : Ops.cast(first, to, out);
            }
            case "permute" -> {
                List<Tensor> view = List.of(first.permute(
                        Arrays.stream(numbers()).mapToInt(Math::toIntExact).toArray()));
                yield out -> out == null ? view.getFirst().contiguous() : Ops.concat(view, 0, out);
            }
            case "collate" -> collation(tensors);
            default -> {
                Padding padding = Padding.lastAxisFirst(numbers()).withMode(mode());
                yield out -> out == null ? Ops.pad(first, padding) : Ops.pad(first, padding, out);
            }
        };
    }

    Padding.Mode mode() {
        return op.equals("pad") ? Padding.Mode.CONSTANT : Padding.Mode.valueOf(op.toUpperCase(Locale.ROOT));
    }

    private static OpCall collation(List<Tensor> tensors) {
        Tensor mask = Ops.collate(tensors, Collation.toLongest()).mask();
        return out -> {
            if (out != null) {
                return Ops.collate(tensors, Collation.toLongest(), new Batch(out, mask))
                        .values();
            }
            Batch batch = Ops.collate(tensors, Collation.toLongest());
            batch.mask().close();
            return batch.values();
        };
    }
}
