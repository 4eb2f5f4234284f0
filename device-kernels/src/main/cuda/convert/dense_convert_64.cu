#include "convert/dense_convert.cuh"

KERNEL(dense_convert_64, DenseConvertLaunch, FEW_THREADS, 8) { convertDense<u64>(launch); }
