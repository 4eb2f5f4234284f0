// reduce_plain for one kind.
#include "reduce/reduce.cuh"

KERNEL(reduce_normalize, ReduceLaunch, THREADS, 4) { reduceLines<u32, false>(launch, TO_NORMALIZE); }
