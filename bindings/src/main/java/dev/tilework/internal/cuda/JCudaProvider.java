package dev.tilework.internal.cuda;

import dev.tilework.DeviceException;
import dev.tilework.internal.backend.Backend;
import dev.tilework.internal.backend.CudaProvider;
import dev.tilework.internal.cuda.driver.Driver;
import dev.tilework.internal.cuda.driver.NativeLibraries;

/** Starts CUDA, or says in one line why it cannot. The host module calls this under a lock. */
public final class JCudaProvider implements CudaProvider {
    private static final String UNAVAILABLE = "CUDA is unavailable: ";

    /** A library that failed to load stays failed, and would give a less useful error the second time. */
    private String loadFailure;

    @Override
    public int deviceCount() {
        if (loadFailure == null) {
            loadFailure = NativeLibraries.loadDriver().orElse("");
        }
        if (!loadFailure.isEmpty()) {
            throw new DeviceException(UNAVAILABLE + loadFailure);
        }
        try {
            return Driver.start();
        } catch (DeviceException e) {
            throw new DeviceException(UNAVAILABLE + e.getMessage());
        }
    }

    @Override
    public Backend open(int ordinal) {
        int count = deviceCount();
        if (ordinal >= count) {
            throw new DeviceException(
                    "cuda:" + ordinal + " does not exist; the driver shows " + count + (count == 1 ? " GPU" : " GPUs"));
        }
        return CudaBackend.open(ordinal);
    }
}
