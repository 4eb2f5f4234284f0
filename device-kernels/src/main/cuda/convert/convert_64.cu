// Each width of register has its own module, since a first call waits for the driver to compile one.
#include "convert/convert.cuh"

KERNEL(convert_64, TileRangesLaunch, THREADS, 3) { convertRegions<u64>(launch); }
