// Each width of register has its own module, since a first call waits for the driver to compile one.
#include "convert/convert.cuh"

KERNEL(convert_32, ChunksLaunch, THREADS, 2) { convertStrips<u32>(launch); }
