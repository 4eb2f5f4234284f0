package dev.tilework.internal.cuda;

import dev.tilework.DeviceException;
import dev.tilework.internal.backend.Operands;
import dev.tilework.internal.backend.Product;
import dev.tilework.internal.cuda.driver.Context;
import dev.tilework.internal.cuda.driver.NativeLibraries;
import dev.tilework.internal.cuda.driver.Pointers;
import dev.tilework.internal.number.FloatFormat;
import java.util.Optional;
import java.util.function.IntSupplier;
import jcuda.CudaException;
import jcuda.Pointer;
import jcuda.driver.CUstream;
import jcuda.jcublas.JCublas2;
import jcuda.jcublas.cublasHandle;
import jcuda.jcublas.cublasOperation;
import jcuda.jcublas.cublasStatus;
import jcuda.runtime.cudaStream_t;

/** Matmul through cuBLAS, on the backend's stream. Only the first matmul loads it, so nothing else depends on it. */
final class Cublas {
    private static Optional<String> loadFailure;

    private final Context context;
    private final CUstream stream;
    private cublasHandle handle;

    Cublas(Context context, CUstream stream) {
        this.context = context;
        this.stream = stream;
    }

    private static synchronized void load() {
        if (loadFailure == null) {
            loadFailure = NativeLibraries.load("JCublas2", "jcuda.jcublas.JCublas2");
        }
        if (loadFailure.isPresent()) {
            throw new DeviceException(
                    "matmul on a GPU needs cuBLAS 12: install libcublas from a CUDA 12 toolkit, and put it on"
                            + " the library path (" + loadFailure.get() + ")");
        }
    }

    synchronized void multiply(Product product, Operands operands) {
        if (handle == null) {
            load();
            cublasHandle created = new cublasHandle();
            call("cublasCreate", () -> JCublas2.cublasCreate(created));
            handle = created;
        }
        call("cublasSetStream", () -> JCublas2.cublasSetStream(handle, new cudaStream_t(stream)));
        // cuBLAS is column-major, so it computes the transposed product, with the operands swapped.
        int first = product.right().transposed() ? cublasOperation.CUBLAS_OP_T : cublasOperation.CUBLAS_OP_N;
        int second = product.left().transposed() ? cublasOperation.CUBLAS_OP_T : cublasOperation.CUBLAS_OP_N;
        boolean single = product.format() == FloatFormat.FLOAT32;
        Gemm gemm = single ? JCublas2::cublasSgemm : JCublas2::cublasDgemm;
        Pointer one = single ? Pointer.to(new float[] {1}) : Pointer.to(new double[] {1});
        Pointer zero = Pointer.to(new double[1]);
        Pointer left = Pointers.device(operands.address(0));
        Pointer right = Pointers.device(operands.address(1));
        Pointer out = Pointers.device(operands.address(2));
        call(
                "cublasGemm",
                () -> gemm.call(
                        handle,
                        first,
                        second,
                        product.columns(),
                        product.rows(),
                        product.depth(),
                        one,
                        right,
                        product.right().stride(),
                        left,
                        product.left().stride(),
                        zero,
                        out,
                        product.outStride()));
    }

    private interface Gemm {
        int call(
                cublasHandle handle,
                int opA,
                int opB,
                int m,
                int n,
                int k,
                Pointer alpha,
                Pointer a,
                int lda,
                Pointer b,
                int ldb,
                Pointer beta,
                Pointer c,
                int ldc);
    }

    private void call(String name, IntSupplier call) {
        try {
            int status = context.bound(call);
            if (status != cublasStatus.CUBLAS_STATUS_SUCCESS) {
                throw new DeviceException(name + " failed with " + cublasStatus.stringFor(status));
            }
        } catch (CudaException e) {
            throw new DeviceException(name + " failed with " + e.getMessage());
        }
    }
}
