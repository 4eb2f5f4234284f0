// reduce_plain for one kind.
#include "reduce/reduce.cuh"

KERNEL(reduce_argmax, ReduceLaunch, THREADS, 4) { reduceLines<u32, false>(launch, TO_ARGMAX); }
