package dev.tilework.internal.cuda.driver;

import dev.tilework.DeviceException;
import java.util.function.IntSupplier;
import java.util.stream.IntStream;
import jcuda.CudaException;
import jcuda.driver.CUresult;
import jcuda.driver.JCudaDriver;

/** Calls that need no context, and the reading of any call's status. */
public final class Driver {
    /** The PTX is version 8.1. */
    private static final int OLDEST_VERSION = 12_010;

    private static final int LAST_STATUS = 999;

    private Driver() {}

    /** Initialises the driver and counts its devices. */
    public static int start() {
        int status = status(() -> JCudaDriver.cuInit(0));
        if (status == CUresult.CUDA_ERROR_NO_DEVICE) {
            throw new DeviceException("the NVIDIA driver shows no GPU");
        }
        check("cuInit", status);
        int[] value = new int[1];
        call("cuDriverGetVersion", () -> JCudaDriver.cuDriverGetVersion(value));
        if (value[0] < OLDEST_VERSION) {
            throw new DeviceException("the NVIDIA driver supports CUDA " + value[0] / 1000 + "." + value[0] % 1000 / 10
                    + ", and Tilework needs 12.1; install driver 530 or later");
        }
        call("cuDeviceGetCount", () -> JCudaDriver.cuDeviceGetCount(value));
        return value[0];
    }

    public static void call(String name, IntSupplier call) {
        check(name, status(call));
    }

    /** Other code may have told JCuda to throw, which is a global setting. Its message is then the status's name. */
    public static int status(IntSupplier call) {
        try {
            return call.getAsInt();
        } catch (CudaException e) {
            return IntStream.range(1, LAST_STATUS)
                    .filter(status -> CUresult.stringFor(status).equals(e.getMessage()))
                    .findFirst()
                    .orElse(LAST_STATUS);
        }
    }

    private static void check(String name, int status) {
        if (status != CUresult.CUDA_SUCCESS) {
            throw new DeviceException(describe(name, status));
        }
    }

    public static String describe(String name, int status) {
        return name + " failed with " + CUresult.stringFor(status) + " (" + status + ")";
    }
}
