package dev.tilework;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.tilework.conformance.ChildJvm;
import dev.tilework.conformance.MemoryScenarios;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Limits and leaks, each in a JVM of its own. That they end at all shows that the library's threads keep none alive. */
class MemoryTest {
    @Test
    void outOfHostMemory() {
        assertEquals("", ChildJvm.run(MemoryTest.class, "exhaust", Map.of(), "-Dtilework.cpu.maxBytes=" + (10 << 20)));
    }

    static void exhaust() {
        MemoryScenarios.exhaustTenMebibytes(Device.cpu());
    }

    @ParameterizedTest
    @ValueSource(strings = {"aMillionOps", "absurdSizes"})
    void scenario(String name) {
        assertEquals("", ChildJvm.run(MemoryTest.class, name, Map.of(), "-Xms256m", "-Xmx256m", "-XX:+AlwaysPreTouch"));
    }

    /** Where the system does not tell, the library's own accounts are all that is checked. */
    static long residentBytes() throws IOException {
        Path status = Path.of("/proc/self/statm");
        return Files.exists(status)
                ? 4096 * Long.parseLong(Files.readAllLines(status).getFirst().split(" ", -1)[1])
                : 0;
    }

    static void aMillionOps() throws IOException {
        Tensor source = Tensor.zeros(Device.cpu(), DType.FLOAT32, 1 << 20, 2);
        long live = Device.cpu().memory().liveBytes();
        long resident = 0;
        int refusals = 0;
        Random random = new Random(1);
        for (int i = 0; i < 1_000_000; i++) {
            try (TensorScope _ = TensorScope.open()) {
                Tensor part = source.slice(0, 0, random.nextInt(i % 1001 == 0 ? 1 << 20 : 300));
                Tensor _ = i % 3 == 0
                        ? Ops.pad(part, Padding.lastAxisFirst(i % 10 == 0 ? -3 : 1, 0))
                        : Ops.concat(List.of(part, part), i % 10 == 0 ? 2 : 0);
            } catch (IllegalArgumentException expected) {
                refusals++;
            }
            resident = i == 500_000 ? residentBytes() : resident;
        }
        assertEquals(100_000, refusals);
        assertEquals(live, Device.cpu().memory().liveBytes());
        assertEquals(0, Device.cpu().memory().leakedBytes());
        assertTrue(residentBytes() - resident < 64 << 20, "resident memory grew by " + (residentBytes() - resident));
        source.close();
    }

    static void absurdSizes() {
        Tensor one = Tensor.of(new double[] {1});
        assertThrows(OutOfDeviceMemoryException.class, () -> Ops.pad(one, Padding.lastAxisFirst(1L << 50, 0)));
        assertArrayEquals(
                new double[] {0, 1}, Ops.pad(one, Padding.lastAxisFirst(1, 0)).toDoubleArray());
    }
}
