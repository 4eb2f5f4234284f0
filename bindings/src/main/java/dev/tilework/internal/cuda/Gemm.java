package dev.tilework.internal.cuda;

/** One version of cuBLAS. Each call needs the context to be current, and returns the library's status. */
interface Gemm {
    /** Makes the handle, on the stream that it was given. */
    int start();

    /** A column-major {@code c = op(a) * op(b)}, in float32 or float64. */
    int multiply(boolean single, Shape shape, long a, long b, long c);

    /** The arguments that cuBLAS calls by these names. */
    record Shape(int opA, int opB, int m, int n, int k, int lda, int ldb, int ldc) {}
}
