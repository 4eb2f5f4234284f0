// For tables whose rows or strides do not fit 31 bits.
#include "lookup/lookup.cuh"

KERNEL(lookup_far, LookupLaunch, FEW_THREADS, 3) { lookUp<u64, i64>(launch); }
