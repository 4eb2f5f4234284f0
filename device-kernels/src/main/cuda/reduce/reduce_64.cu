#include "reduce/reduce.cuh"

KERNEL(reduce_64, ReduceLaunch, THREADS, 2) { reduceLines<u64, true>(launch, launch.reducing); }
