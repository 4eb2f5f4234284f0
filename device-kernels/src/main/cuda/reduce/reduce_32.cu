#include "reduce/reduce.cuh"

KERNEL(reduce_32, ReduceLaunch, THREADS, 2) { reduceLines<u32, true>(launch, launch.reducing); }
