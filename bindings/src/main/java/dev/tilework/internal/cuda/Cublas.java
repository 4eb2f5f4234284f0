package dev.tilework.internal.cuda;

import dev.tilework.DeviceException;
import dev.tilework.OutOfDeviceMemoryException;
import dev.tilework.internal.backend.Operands;
import dev.tilework.internal.cuda.driver.Context;
import dev.tilework.internal.cuda.driver.NativeLibraries;
import dev.tilework.internal.move.Product;
import dev.tilework.internal.number.FloatFormat;
import java.util.Optional;
import java.util.function.IntSupplier;
import jcuda.CudaException;
import jcuda.driver.CUstream;
import jcuda.jcublas.cublasOperation;
import jcuda.jcublas.cublasStatus;

/** Matmul through cuBLAS, on the kernels' stream. Only the first matmul loads it, so nothing else depends on it. */
final class Cublas {
    private static Optional<String> failureOf12;

    private final Context context;
    private final Gemm gemm;

    Cublas(Context context, CUstream stream) {
        this.context = context;
        gemm = load(stream);
        call("cublasCreate", gemm::start);
    }

    private static synchronized Gemm load(CUstream stream) {
        if (failureOf12 == null) {
            failureOf12 = NativeLibraries.load("JCublas2", "jcuda.jcublas.JCublas2");
        }
        try {
            return failureOf12.isEmpty() ? new Cublas12(stream) : new Cublas13(stream);
        } catch (IllegalArgumentException | IllegalCallerException missing) {
            throw new DeviceException(
                    "matmul on a GPU needs cuBLAS 12 or 13: install libcublas from a CUDA toolkit, and put it on the library path ("
                            + failureOf12.orElseThrow() + "; " + missing.getMessage() + ")");
        }
    }

    /** cuBLAS is column-major, so it computes the transposed product, with the operands swapped. */
    void multiply(Product product, Operands operands) {
        Gemm.Shape shape = new Gemm.Shape(
                product.right().transposed() ? cublasOperation.CUBLAS_OP_T : cublasOperation.CUBLAS_OP_N,
                product.left().transposed() ? cublasOperation.CUBLAS_OP_T : cublasOperation.CUBLAS_OP_N,
                product.columns(),
                product.rows(),
                product.depth(),
                product.right().stride(),
                product.left().stride(),
                product.outStride());
        call(
                "cublasGemm",
                () -> gemm.multiply(
                        product.format() == FloatFormat.FLOAT32,
                        shape,
                        operands.address(1),
                        operands.address(0),
                        operands.address(2)));
    }

    private void call(String name, IntSupplier call) {
        String status;
        try {
            status = cublasStatus.stringFor(context.bound(call));
        } catch (CudaException e) {
            status = e.getMessage();
        }
        if (status.equals(cublasStatus.stringFor(cublasStatus.CUBLAS_STATUS_SUCCESS))) {
            return;
        }
        // With no room for its own kernels, cuBLAS reports only that it did not start.
        if (status.matches(".*(ALLOC_FAILED|NOT_INITIALIZED)")) {
            throw new OutOfDeviceMemoryException(
                    context.name() + " is out of memory: " + name + " failed with " + status);
        }
        throw new DeviceException(name + " failed with " + status);
    }
}
