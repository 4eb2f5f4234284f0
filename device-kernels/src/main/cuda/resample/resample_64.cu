#include "resample/resample.cuh"

KERNEL(resample_64, ChunksLaunch, THREADS, 2) { resampleStrips<u64, i64>(launch); }
