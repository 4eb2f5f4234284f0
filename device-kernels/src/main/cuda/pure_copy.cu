// Runs pass from global to global memory. Where source and target are out of step, lanes shift the vectors.
#include "pieces.cuh"

KERNEL(pure_copy_aligned, ChunksLaunch, THREADS, 5) { copyPieces<true, false>(launch); }
KERNEL(pure_copy, ChunksLaunch, THREADS, 4) { copyPieces<false, false>(launch); }
