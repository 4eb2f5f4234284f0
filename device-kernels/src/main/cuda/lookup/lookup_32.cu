#include "lookup/lookup.cuh"

KERNEL(lookup_32, LookupLaunch, FEW_THREADS, 5) { lookUp<u32, i32>(launch); }
