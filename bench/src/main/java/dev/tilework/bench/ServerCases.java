package dev.tilework.bench;

import dev.tilework.DType;
import dev.tilework.Device;
import dev.tilework.Tensor;
import dev.tilework.TensorScope;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

/** Costs that only a large process shows. */
public final class ServerCases {
    public static final List<String> NAMES = List.of("server_lease", "server_close");

    private static final int IDLE_THREADS = 1000;
    private static final int TINY_TENSORS = 500_000;

    private ServerCases() {}

    public static Map<String, Object> run(String name, boolean quick) {
        Stopwatch.Timing timing = name.equals("server_lease") ? lease(quick) : close();
        return Map.of(
                "name", name, "op", "server", "template", "-", "millis", timing.millis(), "spread", timing.spread());
    }

    /** A tensor of 1 MiB is made, leased and closed, beside idle threads. */
    private static Stopwatch.Timing lease(boolean quick) {
        CompletableFuture<Void> end = new CompletableFuture<>();
        try {
            IntStream.range(0, IDLE_THREADS)
                    .forEach(_ -> Thread.ofPlatform().daemon().start(end::join));
            Runnable handOver = () -> {
                try (Tensor tensor = Tensor.empty(Device.cpu(), DType.UINT8, 1 << 20);
                        Tensor.Lease lease = tensor.lease()) {
                    lease.buffer().put(0, (byte) 1);
                }
            };
            return new Stopwatch(Device.cpu(), quick)
                    .time(true, List.of(handOver))
                    .getFirst();
        } finally {
            end.complete(null);
        }
    }

    /** Tiny tensors are made, kept out of their scope, and closed. */
    private static Stopwatch.Timing close() {
        double[] millis = new double[3];
        for (int i = 0; i < millis.length; i++) {
            long start = System.nanoTime();
            try (TensorScope _ = TensorScope.open();
                    TensorScope inner = TensorScope.open()) {
                IntStream.range(0, TINY_TENSORS)
                        .mapToObj(_ -> Tensor.empty(Device.cpu(), DType.FLOAT32, 3))
                        .toList()
                        .forEach(inner::keep);
            }
            Device.cpu().releaseCache();
            millis[i] = (System.nanoTime() - start) / 1e6;
        }
        return Stopwatch.Timing.of(millis, Double.NaN);
    }
}
