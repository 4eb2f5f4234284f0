package dev.tilework.conformance;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.tilework.DType;
import dev.tilework.Device;
import dev.tilework.MemoryStats;
import dev.tilework.Tensor;
import dev.tilework.TensorScope;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** A test that runs in a scope on the device under test, and must leave no memory live. */
public abstract class OnDevice {
    protected Device device;
    private TensorScope scope;
    private MemoryStats before;

    @BeforeEach
    void openScope() {
        device = Devices.all().getFirst();
        before = device.memory();
        scope = TensorScope.open();
    }

    @AfterEach
    void closeScope() {
        if (scope != null) {
            scope.close();
            device.synchronize();
            MemoryStats after = device.memory();
            assertEquals(
                    before.liveBytes() + before.leakedBytes(), after.liveBytes() + after.leakedBytes(), "live bytes");
        }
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
