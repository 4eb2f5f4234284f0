package dev.tilework.cuda;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.tilework.DType;
import dev.tilework.Ops;
import dev.tilework.Padding;
import dev.tilework.Tensor;
import dev.tilework.conformance.Cases;
import dev.tilework.conformance.OnDevice;
import dev.tilework.conformance.Oracle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import jcuda.Pointer;
import jcuda.driver.CUcontext;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.JCudaDriver;
import org.junit.jupiter.api.Test;

class InteropTest extends OnDevice {
    @Test
    void foreignMemoryTakesPartInOpsAndOursInForeignCalls() {
        Tensor ours = ints(1, 2, 3, 4);
        assertEquals(0, JCudaDriver.cuCtxPushCurrent(CudaInterop.context(device)));
        CUdeviceptr foreign = new CUdeviceptr();
        try {
            assertEquals(0, JCudaDriver.cuMemAlloc(foreign, 32));
            Tensor wrapped = CudaInterop.wrap(device, foreign, DType.INT32, 8);
            Ops.concat(List.of(ours, ours), 0, wrapped);
            ByteBuffer host = ByteBuffer.allocateDirect(8).order(ByteOrder.nativeOrder());
            assertEquals(0, JCudaDriver.cuMemcpyDtoH(Pointer.to(host), CudaInterop.pointer(wrapped.slice(0, 3, 5)), 8));
            assertEquals(List.of(4, 1), List.of(host.getInt(0), host.getInt(4)));

            refused("one allocation", () -> CudaInterop.wrap(device, foreign, DType.INT32, 1 << 24));
            refused("multiple of 4", () -> CudaInterop.wrap(device, foreign.withByteOffset(2), DType.INT32, 1));
            refused(
                    "overlaps",
                    () -> Ops.concat(
                            List.of(ours), 0, CudaInterop.wrap(device, CudaInterop.pointer(ours), DType.INT32, 4)));
            refused("needs a GPU", () -> CudaInterop.pointer(Tensor.of(new int[1])));
            CUcontext current = new CUcontext();
            assertEquals(0, JCudaDriver.cuCtxGetCurrent(current));
            assertEquals(CudaInterop.context(device), current);
        } finally {
            JCudaDriver.cuMemFree(foreign);
            JCudaDriver.cuCtxPopCurrent(new CUcontext());
        }
    }

    @Test
    void opsLeaveNoContextOnTheThread() {
        ints(1).toIntArray();
        CUcontext current = new CUcontext();
        assertEquals(0, JCudaDriver.cuCtxGetCurrent(current));
        assertEquals(new CUcontext(), current);
    }

    @Test
    void aHostTensorAmongDeviceOnesIsNamed() {
        List<Tensor> inputs = new ArrayList<>(Collections.nCopies(20, ints(1)));
        inputs.set(17, Tensor.of(new int[1]));
        refused("input 17 is on cpu", () -> Ops.concat(inputs, 0));
        assertThrows(IllegalStateException.class, inputs.getFirst()::segment);
    }

    @Test
    void transfersSpanTheStagingRing() {
        long[] values = new Random(1).longs(3_000_001).toArray();
        assertArrayEquals(values, Tensor.of(values).to(device).toLongArray());
    }

    /** Only the pages that the views touch are ever made, so 5 GiB costs a simulated device nothing. */
    @Test
    void smallViewsAtHugeStridesAndOffsets() {
        Tensor huge = Tensor.empty(device, DType.FLOAT32, 40, 1L << 25);
        Cases cases = new Cases(device, 1);
        for (int width : new int[] {3, 64, 301, 5000}) {
            for (Tensor far : List.of(
                    huge.slice(1, -width, 1L << 25),
                    huge.slice(0, 39, 40).slice(1, 1, 1 + 40 * width).reshape(40, width))) {
                Cases.Sample sample = cases.sample(DType.FLOAT32, far.shape(), false);
                Oracle values = sample.values();
                far.copyFrom(sample.view());
                assertArrayEquals(
                        Oracle.concat(List.of(values, values), 1).bytes(),
                        Ops.concat(List.of(far, far), 1).toByteArray());
                long[] amounts = {1, 2, 1, 0};
                assertArrayEquals(
                        values.pad(amounts, Padding.Mode.CONSTANT, new byte[4]).bytes(),
                        Ops.pad(far, Padding.lastAxisFirst(amounts)).toByteArray());
                assertArrayEquals(
                        sample.view().permute(1, 0).toByteArray(),
                        far.permute(1, 0).toByteArray());
                assertArrayEquals(
                        Ops.cast(sample.view(), DType.INT32).toByteArray(),
                        Ops.cast(far, DType.INT32).toByteArray());
                assertArrayEquals(
                        Ops.ndtri(sample.view()).toByteArray(),
                        Ops.ndtri(far, far).toByteArray());
            }
        }
    }
}
