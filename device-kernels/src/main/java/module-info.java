/** Tilework's CUDA kernels, as PTX. It has no API. */
module dev.tilework.kernels {
    exports dev.tilework.kernels to
            dev.tilework.cuda;
}
