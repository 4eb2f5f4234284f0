// Elements of 32 bits with no steps need half the registers.
#include "reduce/reduce.cuh"

KERNEL(reduce_plain, ReduceLaunch, THREADS, 4) { reduceLines<u32, false>(launch); }
