#include "convert/dense_convert.cuh"

KERNEL(dense_convert_32, DenseConvertLaunch, FEW_THREADS, 8) { convertDense<u32>(launch); }
