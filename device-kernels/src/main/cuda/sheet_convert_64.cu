#include "sheet_convert.cuh"

KERNEL(sheet_convert_64, ChunksLaunch, THREADS, 2) { convertSheets<u64>(launch); }
