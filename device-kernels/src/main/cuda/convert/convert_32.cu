// Each width of register has its own module, since a first call waits for the driver to compile one.
#include "convert/convert.cuh"

KERNEL(convert_32, TileRangesLaunch, THREADS, 2) { convertRegions<u32>(launch); }
