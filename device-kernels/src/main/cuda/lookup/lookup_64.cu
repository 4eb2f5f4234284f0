#include "lookup/lookup.cuh"

KERNEL(lookup_64, LookupLaunch, FEW_THREADS, 4) { lookUp<u64, i32>(launch); }
