// Each width of register has its own module, since a first call waits for the driver to compile one.
#include "resample/resample.cuh"

KERNEL(resample_32, TileRangesLaunch, THREADS, 4) { resampleRegions<u32, i32>(launch); }
