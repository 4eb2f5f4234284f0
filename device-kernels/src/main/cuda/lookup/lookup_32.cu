#include "lookup/lookup.cuh"

KERNEL(lookup_32, LookupLaunch, FEW_THREADS, 4) { lookUp<u32>(launch); }
