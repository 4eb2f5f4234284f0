package dev.tilework.bench;

import dev.tilework.DType;
import dev.tilework.Device;
import dev.tilework.Ops;
import dev.tilework.Tensor;
import dev.tilework.TensorScope;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Copies between the host and a GPU, by the wall clock. */
public final class TransferCases {
    public static final List<String> NAMES =
            List.of("upload", "download", "upload_pinned", "download_pinned", "upload_many", "upload_batched");

    private TransferCases() {}

    /** The first four move 64 MiB, and the last two 64 tensors of 16 KiB. */
    public static Map<String, Object> run(String name, Device device, boolean quick) {
        boolean batched = name.equals("upload_batched");
        int count = batched || name.equals("upload_many") ? 64 : 1;
        int bytes = count > 1 ? 16 << 10 : Harness.isSimulated(device) ? 1 << 20 : 64 << 20;
        boolean downloads = name.startsWith("download");
        try (TensorScope _ = TensorScope.open()) {
            Device pinnedFor = name.endsWith("pinned") ? device : Device.cpu();
            List<Tensor> onHost = Stream.generate(() -> Tensor.pinned(pinnedFor, DType.INT8, bytes))
                    .limit(count)
                    .toList();
            List<Tensor> onDevice = Stream.generate(() -> Tensor.empty(device, DType.INT8, bytes))
                    .limit(count)
                    .toList();
            List<Tensor> sources = downloads ? onDevice : onHost;
            List<Tensor> targets = downloads ? onHost : onDevice;
            Supplier<List<Tensor>> transfer = () -> {
                if (batched) {
                    return Ops.upload(sources, device);
                }
                IntStream.range(0, count).forEach(i -> targets.get(i).copyFrom(sources.get(i)));
                return targets;
            };
            check(name, sources, transfer);
            Map<String, Object> report = new LinkedHashMap<>();
            report.put("name", name);
            report.put("op", "transfer");
            report.put("template", "transfer");
            report.put("count", count);
            report.put("bytes", (long) count * bytes);
            report.put("checked", true);
            if (!Harness.isSimulated(device)) {
                Runnable scoped = () -> {
                    try (TensorScope _ = TensorScope.open()) {
                        List<Tensor> _ = transfer.get();
                    }
                };
                Stopwatch.Timing timing =
                        new Stopwatch(device, quick).time(true, List.of(scoped)).getFirst();
                report.put("millis", timing.millis());
                report.put("spread", timing.spread());
                report.put("hostMillis", timing.hostMillis());
                report.put("gigabytesPerSecond", count * (bytes / 1e6) / timing.millis());
            }
            return report;
        } finally {
            device.releaseCache();
        }
    }

    private static void check(String name, List<Tensor> sources, Supplier<List<Tensor>> transfer) {
        Random random = new Random(4);
        byte[][] values = new byte[sources.size()][(int) sources.getFirst().size()];
        for (int i = 0; i < values.length; i++) {
            random.nextBytes(values[i]);
            sources.get(i).copyFrom(values[i]);
        }
        if (!Arrays.deepEquals(
                values, transfer.get().stream().map(Tensor::toByteArray).toArray(byte[][]::new))) {
            throw new IllegalStateException(name + " changed the bytes");
        }
    }
}
