/** The CUDA backend, and exchange of device memory with other CUDA code. */
module dev.tilework.cuda {
    requires transitive dev.tilework;
    requires transitive jcuda;
    requires jcublas;
    requires java.logging;
    requires dev.tilework.kernels;

    exports dev.tilework.cuda;

    provides dev.tilework.internal.backend.CudaProvider with
            dev.tilework.internal.cuda.JCudaProvider;
}
