// Each width of register has its own module, since a first call waits for the driver to compile one.
#include "resample/resample.cuh"

KERNEL(resample_32, ChunksLaunch, THREADS, 4) { resampleStrips<u32, i32>(launch); }
