package dev.tilework.conformance;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import dev.tilework.DType;
import dev.tilework.Device;
import dev.tilework.Resize;
import dev.tilework.Tensor;
import dev.tilework.io.Npy;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("huge")
class HugeTransferTest extends OnDevice {
    @ParameterizedTest
    @ValueSource(longs = {(1L << 28) + 1, (1L << 29) + 1})
    void fromFileToDeviceAndBack(long count, @TempDir Path folder) throws IOException {
        try (Tensor host = Tensor.zeros(Device.cpu(), DType.FLOAT64, count)) {
            host.slice(0, -1, count).copyFrom(new double[] {Math.PI});
            Npy.write(folder.resolve("x.npy"), host);
        }
        Tensor back = Npy.map(folder.resolve("x.npy")).to(device).to(Device.cpu());
        assertArrayEquals(new double[] {0, Math.PI}, back.slice(0, -2, count).toDoubleArray());
    }

    @Test
    void aResizeTakesStridesOver2Gib() {
        Tensor wide = Tensor.empty(device, DType.UINT8, 2, (1L << 31) + 8);
        wide.slice(1, 0, 2).copyFrom(new byte[] {0, 40, 80, 120});
        wide.slice(1, 2, 3).copyFrom(wide.slice(1, 0, 2).resized(Resize.to(2, 1), Resize.Filter.OPENCV_LINEAR));
        assertArrayEquals(
                new byte[] {0, 40, 20, 80, 120, 100}, wide.slice(1, 0, 3).toByteArray());
    }
}
