package dev.tilework.bench;

import dev.tilework.DType;
import dev.tilework.Device;
import dev.tilework.Tensor;
import dev.tilework.TensorScope;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;

/** Copies between ordinary host tensors and a GPU, by the wall clock. */
public final class TransferCases {
    public static final List<String> NAMES = List.of("upload", "download", "upload_many");

    private TransferCases() {}

    /** upload and download move 64 MiB, and upload_many 64 tensors of 16 KiB. */
    public static Map<String, Object> run(String name, Device device, boolean quick) {
        int count = name.equals("upload_many") ? 64 : 1;
        int bytes = count > 1 ? 16 << 10 : Harness.isSimulated(device) ? 1 << 20 : 64 << 20;
        boolean downloads = name.equals("download");
        try (TensorScope _ = TensorScope.open()) {
            Random random = new Random(4);
            List<Tensor> sources = new ArrayList<>();
            List<Tensor> targets = new ArrayList<>();
            for (int i = 0; i < count; i++) {
                byte[] values = new byte[bytes];
                random.nextBytes(values);
                sources.add(Tensor.of(values).to(downloads ? device : Device.cpu()));
                targets.add(Tensor.zeros(downloads ? Device.cpu() : device, DType.INT8, bytes));
                targets.getLast().copyFrom(sources.getLast());
                if (!Arrays.equals(values, targets.getLast().toByteArray())) {
                    throw new IllegalStateException(name + " changed the bytes");
                }
            }
            Map<String, Object> report = new LinkedHashMap<>();
            report.put("name", name);
            report.put("op", "transfer");
            report.put("template", "transfer");
            report.put("count", count);
            report.put("bytes", (long) count * bytes);
            report.put("checked", true);
            if (!Harness.isSimulated(device)) {
                Runnable copies = () ->
                        IntStream.range(0, count).forEach(i -> targets.get(i).copyFrom(sources.get(i)));
                Stopwatch.Timing timing =
                        new Stopwatch(device, quick).time(true, List.of(copies)).getFirst();
                report.put("millis", timing.millis());
                report.put("spread", timing.spread());
                report.put("hostMillis", timing.hostMillis());
                report.put("gigabytesPerSecond", count * (bytes / 1e6) / timing.millis());
            }
            return report;
        }
    }
}
