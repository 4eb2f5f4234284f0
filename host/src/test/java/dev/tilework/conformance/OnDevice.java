package dev.tilework.conformance;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.tilework.DType;
import dev.tilework.Device;
import dev.tilework.MemoryStats;
import dev.tilework.Tensor;
import dev.tilework.TensorScope;
import dev.tilework.internal.bridge.Internals;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** A test that runs in a scope on the device under test, and must leave no memory live. */
public abstract class OnDevice {
    protected Device device;
    private TensorScope scope;
    private MemoryStats before;

    /** The kernel or loop of each eager op so far. */
    protected final List<String> ran = Collections.synchronizedList(new ArrayList<>());

    @BeforeEach
    void openScope() {
        device = Devices.all().getFirst();
        before = device.memory();
        scope = TensorScope.open();
        Internals.access().engine(device).observe(plan -> ran.add(plan.tiling().routine()));
    }

    @AfterEach
    void closeScope() {
        if (scope != null) {
            Internals.access().engine(device).observe(null);
            scope.close();
            device.synchronize();
            MemoryStats after = device.memory();
            assertEquals(
                    before.liveBytes() + before.leakedBytes(), after.liveBytes() + after.leakedBytes(), "live bytes");
        }
    }

    /** At full effort and under the usual policy, requires that these loops or, on a GPU, these kernels have run. */
    protected void assertRan(String loops, String kernels) {
        List<String> expected = List.of((device.isCuda() ? kernels : loops).split(" ", -1));
        Set<String> parts = new TreeSet<>(List.of(String.join("+", ran).split("\\+", -1)));
        assertTrue(!Cases.FULL_EFFORT || Cases.ASCEND || parts.containsAll(expected), "only these ran: " + parts);
    }

    protected Tensor ints(int... values) {
        return Tensor.of(values).to(device);
    }

    protected Tensor zeros(DType dtype, long... shape) {
        return Tensor.zeros(device, dtype, shape);
    }

    protected static void refused(String messagePart, org.junit.jupiter.api.function.Executable call) {
        String message = assertThrows(IllegalArgumentException.class, call).getMessage();
        assertTrue(message.contains(messagePart), message);
    }
}
