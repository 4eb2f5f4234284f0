// Runs kernels that were compiled for the host. The caller holds a lock, so all state is global.
#pragma once
#include <cstddef>
#include <cstdint>

namespace machine {

constexpr int MAX_SHARED = 227 << 10;

struct Kernel {
  void (*body)(const void* launch);

  unsigned maxThreads;
};

extern unsigned thread, block, threads, blocks;

bool define(const char* name, Kernel kernel);
const Kernel* find(const char* name);

// Returns 0, or the CUDA status of the first fault.
int run(const Kernel& kernel, const void* launch, unsigned gridBlocks, unsigned blockThreads, unsigned sharedBytes);

void barrier();

// Waits for the warp, and returns the value that each lane gave.
const unsigned* exchange(unsigned value);

void* global(uint64_t address, size_t bytes);
void* shared(unsigned offset, size_t bytes, size_t alignment);

// The driver's: whether one allocation of the current device holds the range.
bool isAllocated(uint64_t address, size_t bytes);

}  // namespace machine
