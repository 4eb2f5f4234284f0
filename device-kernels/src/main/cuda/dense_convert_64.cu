#include "dense_convert.cuh"

KERNEL(dense_convert_64, DenseConvertLaunch, THREADS, 4) { convertDense<u64>(launch); }
