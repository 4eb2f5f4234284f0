#include "dense_convert.cuh"

KERNEL(dense_convert_32, DenseConvertLaunch, THREADS, 4) { convertDense<u32>(launch); }
