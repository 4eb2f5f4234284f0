#include "resample/resample.cuh"

KERNEL(resample_64, TileRangesLaunch, THREADS, 2) { resampleRegions<u64, i64>(launch); }
