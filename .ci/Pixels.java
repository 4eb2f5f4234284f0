import dev.tilework.Device;
import dev.tilework.Resize;
import dev.tilework.Tensor;
import dev.tilework.TensorScope;
import dev.tilework.Yuv;
import dev.tilework.io.Images;
import dev.tilework.io.Npz;
import dev.tilework.io.TensorArchive;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;

/** The Java half of pixels.py. Each input's name is a call, its two sides and a number, and its result gets the same name. */
final class Pixels {
    private Pixels() {}

    public static void main(String[] args) throws IOException {
        Map<String, Tensor> results = new LinkedHashMap<>();
        try (TensorScope _ = TensorScope.open();
                TensorArchive inputs = Npz.open(Path.of(args[0]))) {
            for (String name : inputs.names()) {
                String[] words = name.split("-", -1);
                results.put(name, call(words[0], inputs.read(name), Long.parseLong(words[1]), Long.parseLong(words[2])));
            }
            Npz.write(Path.of(args[1]), results);
        }
    }

    private static Tensor call(String name, Tensor stored, long height, long width) throws IOException {
        Tensor input = stored.to(Device.best());
        return switch (name) {
            case "READ" -> Images.read(new java.io.ByteArrayInputStream(stored.toByteArray()));
            case "NV12" -> Yuv.BT601.nv12ToRgb(input, height, width).copy();
            case "I420" -> Yuv.BT601.i420ToRgb(input, height, width).copy();
            case "YCBCR" -> Yuv.BT601_FULL.toRgb(input.select(2, 0), input.select(2, 1), input.select(2, 2)).copy();
            default -> input.resized(Resize.to(height, width), Resize.Filter.valueOf(name)).copy();
        };
    }
}
