// A block's threads are fibers. Each warp runs alone up to the block's next barrier, so a kernel that lacks one reads
// poison or stale data and gives a wrong result.
#include "machine.h"

#include <cstdio>
#include <cstring>
#include <map>
#include <string>

// Saves the callee-saved registers on this stack and resumes another. swapcontext would add two system calls.
extern "C" void switchStacks(void** save, void* resume);
asm(R"(
.text
.type switchStacks, @function
switchStacks:
  push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15
  mov %rsp, (%rdi)
  mov %rsi, %rsp
  pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp
  ret
)");

namespace machine {

unsigned thread, block, threads, blocks;

namespace {

constexpr int ILLEGAL_ADDRESS = 700, MISALIGNED = 716, POISON = 0xA5;
constexpr unsigned WARP = 32, STACK_WORDS = 2048, SAVED_REGISTERS = 6;
enum State { RUNNABLE, AT_BARRIER, DONE };

struct Fiber {
  alignas(16) void* stack[STACK_WORDS];
  void* top;
  State state;
  unsigned exchanges;
} fibers[1024];

void* scheduler;
const Kernel* kernel;
const void* launch;
int status;
alignas(128) unsigned char sharedMemory[MAX_SHARED];
unsigned sharedLimit;

// Two sets, since a lane may give its next value before its neighbours have read the last.
unsigned given[2][WARP];

std::map<std::string, Kernel>& kernels() {
  static std::map<std::string, Kernel> known;
  return known;
}

void yield(State state) {
  fibers[thread].state = state;
  switchStacks(&fibers[thread].top, scheduler);
}

void enter() {
  kernel->body(launch);
  yield(DONE);
}

void fault(int code, const char* space, uint64_t address) {
  fprintf(stderr, "block %u, thread %u: bad %s access at %#lx\n", block, thread, space, address);
  status = code;
  yield(DONE);
}

// Returns whether a lane waits at the barrier.
bool runWarp(unsigned first) {
  bool waiting = false;
  for (bool runnable = true; runnable && !status;) {
    runnable = false;
    for (thread = first; thread < first + WARP && !status; thread++) {
      if (fibers[thread].state != RUNNABLE) continue;
      switchStacks(&scheduler, fibers[thread].top);
      runnable |= fibers[thread].state == RUNNABLE;
      waiting |= fibers[thread].state == AT_BARRIER;
    }
  }
  return waiting;
}

void runBlock() {
  memset(sharedMemory, POISON, sharedLimit);
  for (unsigned t = 0; t < threads; t++) {
    Fiber& fiber = fibers[t];
    fiber.stack[STACK_WORDS - 2] = reinterpret_cast<void*>(enter);
    fiber.top = &fiber.stack[STACK_WORDS - 2 - SAVED_REGISTERS];
    fiber.state = RUNNABLE;
    fiber.exchanges = 0;
  }
  for (bool waiting = true; waiting && !status;) {
    waiting = false;
    for (unsigned first = 0; first < threads; first += WARP) waiting |= runWarp(first);
    for (unsigned t = 0; t < threads; t++) {
      if (fibers[t].state == AT_BARRIER) fibers[t].state = RUNNABLE;
    }
  }
}

}  // namespace

bool define(const char* name, Kernel known) { return kernels().emplace(name, known).second; }

const Kernel* find(const char* name) { return kernels().count(name) ? &kernels()[name] : nullptr; }

int run(const Kernel& chosen, const void* arguments, unsigned gridBlocks, unsigned blockThreads, unsigned sharedBytes) {
  kernel = &chosen, launch = arguments, blocks = gridBlocks, threads = blockThreads, sharedLimit = sharedBytes,
  status = 0;
  // Backwards, so that nothing can rely on the order.
  for (block = blocks; block-- && !status;) runBlock();
  return status;
}

void barrier() { yield(AT_BARRIER); }

const unsigned* exchange(unsigned value) {
  unsigned* values = given[fibers[thread].exchanges++ % 2];
  values[thread % WARP] = value;
  yield(RUNNABLE);
  return values;
}

void* global(uint64_t address, size_t bytes) {
  if (address % bytes) fault(MISALIGNED, "global", address);
  if (!isAllocated(address, bytes)) fault(ILLEGAL_ADDRESS, "global", address);
  return reinterpret_cast<void*>(address);
}

void* shared(unsigned offset, size_t bytes, size_t alignment) {
  if (offset % alignment) fault(MISALIGNED, "shared", offset);
  if (offset + bytes > sharedLimit) fault(ILLEGAL_ADDRESS, "shared", offset);
  return sharedMemory + offset;
}

}  // namespace machine
