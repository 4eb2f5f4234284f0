#include "sheet_convert.cuh"

KERNEL(sheet_convert_32, ChunksLaunch, THREADS, 3) { convertSheets<u32>(launch); }
