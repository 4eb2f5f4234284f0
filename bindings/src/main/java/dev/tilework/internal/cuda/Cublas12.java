package dev.tilework.internal.cuda;

import dev.tilework.internal.cuda.driver.Pointers;
import jcuda.Pointer;
import jcuda.driver.CUstream;
import jcuda.jcublas.JCublas2;
import jcuda.jcublas.cublasHandle;
import jcuda.runtime.cudaStream_t;

/** cuBLAS 12, through JCublas. */
final class Cublas12 implements Gemm {
    private final cublasHandle handle = new cublasHandle();
    private final CUstream stream;

    Cublas12(CUstream stream) {
        this.stream = stream;
    }

    @Override
    public int start() {
        int status = JCublas2.cublasCreate(handle);
        return status != 0 ? status : JCublas2.cublasSetStream(handle, new cudaStream_t(stream));
    }

    @Override
    public int multiply(boolean single, Shape s, long a, long b, long c) {
        Pointer zero = Pointer.to(new double[1]);
        return single
                ? JCublas2.cublasSgemm(
                        handle,
                        s.opA(),
                        s.opB(),
                        s.m(),
                        s.n(),
                        s.k(),
                        Pointer.to(new float[] {1}),
                        Pointers.device(a),
                        s.lda(),
                        Pointers.device(b),
                        s.ldb(),
                        zero,
                        Pointers.device(c),
                        s.ldc())
                : JCublas2.cublasDgemm(
                        handle,
                        s.opA(),
                        s.opB(),
                        s.m(),
                        s.n(),
                        s.k(),
                        Pointer.to(new double[] {1}),
                        Pointers.device(a),
                        s.lda(),
                        Pointers.device(b),
                        s.ldb(),
                        zero,
                        Pointers.device(c),
                        s.ldc());
    }
}
