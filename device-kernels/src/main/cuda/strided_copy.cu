// The pure copy, and transposed pieces too.
#include "pieces.cuh"

KERNEL(strided_copy, ChunksLaunch, THREADS, 4) { copyPieces<false, true>(launch); }
