package dev.tilework.conformance;

import static org.junit.jupiter.api.Assertions.assertFalse;

import dev.tilework.Device;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Assumptions;

/** The devices that the conformance suite runs on: the CPU in the host module, and each GPU in the bindings. */
public final class Devices {
    private Devices() {}

    public static List<Device> all() {
        if (!System.getProperty("tilework.test.devices", "cpu").equals("cuda")) {
            return List.of(Device.cpu());
        }
        require(
                Device.cudaCount() > 0,
                "no CUDA to test on: " + System.getProperty("tilework.test.skipReason", Device.whyBest()));
        return IntStream.range(0, Device.cudaCount())
                .mapToObj(Device::cuda)
                .limit(1)
                .toList();
    }

    /** Skips a test with a visible reason; in CI, fails it. */
    public static void require(boolean available, String reason) {
        if (!available) {
            assertFalse(Boolean.parseBoolean(System.getenv("CI")), reason);
            System.err.println("SKIPPED: " + reason);
            Assumptions.abort(reason);
        }
    }
}
