// A stand-in libcuda with just the calls that Tilework makes. Work runs at once. Tests can fail any call, and count
// what is still allocated. FAKE_CUDA_DEVICES, _VERSION, _CAPABILITY, _MEMORY and _JIT describe the machine.
// With FAKE_CUDA_SEGMENT, an allocation looks like segments of that size that are mapped side by side.
// With FAKE_CUDA_BUSY, no event is ready until it is waited for.
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <map>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "machine.h"

namespace {

enum {
  OK = 0,
  INVALID = 1,
  OUT_OF_MEMORY = 2,
  NO_DEVICE = 100,
  NO_CONTEXT = 201,
  NO_COMPILER = 221,
  NOT_FOUND = 500,
  NOT_READY = 600
};
constexpr unsigned DEVICE_MAP = 2;
using Graph = std::vector<std::function<void()>>;
struct Stream {};

// A module's text says how many bytes of parameters its kernels take.
struct Module {
  size_t parameterBytes;
};
struct Function {
  const machine::Kernel* kernel;
  size_t parameterBytes;
  unsigned sharedLimit = 48 << 10;
};
struct KernelNode {
  const Function* function;
  unsigned grid[3], block[3], sharedBytes;
  void** arguments;
};
struct Allocation {
  size_t bytes;
  long device;
};

// Never destroyed, since the JVM's threads may still call in while the process exits.
struct State {
  std::mutex lock;
  std::map<uint64_t, Allocation> memory;
  std::map<std::string, int> calls;
  std::set<std::string> failed;
  std::multiset<std::string> lacking;
  std::string lastFailed;
  size_t used = 0;
  long objects = 0;
  int sticky = OK, failNextNew = OK;
}& state = *new State;

// A context is its device's number plus one.
thread_local std::vector<long> contexts;
long device;
std::atomic<long> compilesWait, waitingCompiles;

long setting(const char* name, long fallback) { return getenv(name) ? atol(getenv(name)) : fallback; }

int call(const char* name, bool needsContext, const std::function<int()>& body) {
  std::lock_guard guard(state.lock);
  int nth = ++state.calls[name];
  if (state.failNextNew && state.failed.insert(name + std::to_string(nth)).second) {
    int code = state.failNextNew;
    state.failNextNew = OK, state.lastFailed = name;
    return code == 700 ? state.sticky = code : code;
  }
  if (state.lacking.contains(name)) return state.lacking.extract(name), OUT_OF_MEMORY;
  if (!needsContext) return body();
  if (contexts.empty()) return NO_CONTEXT;
  device = contexts.back() - 1;
  return state.sticky ? state.sticky : body();
}

auto holding(uint64_t address) {
  auto after = state.memory.upper_bound(address);
  return after == state.memory.begin() || address - std::prev(after)->first >= std::prev(after)->second.bytes
             ? state.memory.end()
             : std::prev(after);
}

int allocate(uint64_t* address, size_t bytes) {
  if (bytes > setting("FAKE_CUDA_MEMORY", 1L << 40) - state.used) return OUT_OF_MEMORY;
  // Pages are made when touched, so tests can afford huge strides. The spare page keeps allocations apart.
  void* data = mmap(nullptr, bytes + 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (data == MAP_FAILED) return OUT_OF_MEMORY;
  memset(data, 0xA5, std::min<size_t>(bytes, 16 << 20));
  state.memory[*address = uint64_t(data)] = {bytes, device};
  state.used += bytes, state.objects++;
  return OK;
}

int release(uint64_t address) {
  auto found = state.memory.find(address);
  if (found == state.memory.end()) return INVALID;
  munmap(reinterpret_cast<void*>(address), found->second.bytes + 4096);
  state.used -= found->second.bytes, state.objects--;
  state.memory.erase(found);
  return OK;
}

int copy(void* to, const void* from, size_t bytes, const void* onDevice) {
  if (!machine::isAllocated(uint64_t(onDevice), bytes)) return INVALID;
  memcpy(to, from, bytes);
  return OK;
}

// Runs a kernel, or adds it to a graph.
int launch(const KernelNode& node, Graph* graph) {
  auto [kernel, parameterBytes, sharedLimit] = *node.function;
  unsigned blocks = node.grid[0], threads = node.block[0], sharedBytes = node.sharedBytes;
  if (!blocks || !threads || threads % 32 || threads > kernel->maxThreads || sharedBytes > sharedLimit ||
      parameterBytes > 32764)
    return INVALID;
  std::vector<uint64_t> words((parameterBytes + 7) / 8);
  memcpy(words.data(), node.arguments[0], parameterBytes);
  auto work = [=] {
    state.sticky = state.sticky ? state.sticky : machine::run(*kernel, words.data(), blocks, threads, sharedBytes);
  };
  graph ? graph->push_back(work) : work();
  return OK;
}

int load(Module** module, const char* ptx) {
  const char* entry = strstr(ptx, ".entry");
  if (!setting("FAKE_CUDA_JIT", 1)) return NO_COMPILER;
  return entry ? *module = new Module{size_t(atol(strchr(entry, '[') + 1))}, state.objects++, OK : INVALID;
}

template <typename T>
int created(T** handle, T* object) {
  *handle = object, state.objects++;
  return OK;
}

template <typename T>
int destroyed(T* object) {
  delete object, state.objects--;
  return OK;
}

template <typename T>
int answer(T* out, std::type_identity_t<T> value) {
  *out = value;
  return OK;
}

}  // namespace

bool machine::isAllocated(uint64_t address, size_t bytes) {
  auto found = holding(address);
  return found != state.memory.end() && found->second.device == device &&
         bytes <= found->first + found->second.bytes - address;
}

#define API(name, needsContext, parameters, ...)                     \
  extern "C" int name parameters {                                   \
    return call(#name, needsContext, [&]() -> int { __VA_ARGS__; }); \
  }

// clang-format off
API(cuInit, false, (unsigned), return setting("FAKE_CUDA_DEVICES", 1) ? OK : NO_DEVICE)
API(cuDriverGetVersion, false, (int* version), return answer(version, setting("FAKE_CUDA_VERSION", 12010)))
API(cuDeviceGetCount, false, (int* count), return answer(count, setting("FAKE_CUDA_DEVICES", 1)))
API(cuDeviceGet, false, (int* handle, int ordinal), return answer(handle, ordinal))
API(cuDeviceGetName, false, (char* name, int size, int), snprintf(name, size, "test fixture (simulated)"); return OK)
API(cuDeviceGetAttribute, false, (int* value, int which, int), long capability = setting("FAKE_CUDA_CAPABILITY", 90);
    return answer(value, which == 75 ? capability / 10 : which == 76 ? capability % 10 : 8))
API(cuDeviceTotalMem_v2, false, (size_t* bytes, int), return answer(bytes, setting("FAKE_CUDA_MEMORY", 1L << 40)))
API(cuDevicePrimaryCtxRetain, false, (long* context, int ordinal), state.objects++; return answer(context, ordinal + 1))
API(cuDevicePrimaryCtxRelease_v2, false, (int), state.objects--; return OK)
API(cuCtxPushCurrent_v2, false, (long context), contexts.push_back(context); return OK)
API(cuCtxPopCurrent_v2, false, (long*), if (contexts.empty()) return NO_CONTEXT; contexts.pop_back(); return OK)
API(cuCtxGetCurrent, false, (long* context), return answer(context, contexts.empty() ? 0 : contexts.back()))

API(cuMemAlloc_v2, true, (uint64_t* address, size_t bytes), return bytes ? allocate(address, bytes) : INVALID)
API(cuMemFree_v2, true, (uint64_t address), return release(address))
API(cuMemHostAlloc, true, (void** address, size_t bytes, unsigned flags), state.objects++; *address = aligned_alloc(4096, bytes);
    if (flags & DEVICE_MAP) state.memory[uint64_t(*address)] = {bytes, device}; return OK)
API(cuMemHostGetDevicePointer_v2, true, (void** mapped, void* address, unsigned), return answer(mapped, address))
API(cuMemFreeHost, true, (void* address), state.objects--; state.memory.erase(uint64_t(address)); free(address); return OK)
API(cuMemcpyHtoDAsync_v2, true, (void* to, void* from, size_t bytes, Stream*), return copy(to, from, bytes, to))
API(cuMemcpyDtoHAsync_v2, true, (void* to, void* from, size_t bytes, Stream*), return copy(to, from, bytes, from))
API(cuMemcpyHtoD_v2, true, (void* to, void* from, size_t bytes), return copy(to, from, bytes, to))
API(cuMemcpyDtoH_v2, true, (void* to, void* from, size_t bytes), return copy(to, from, bytes, from))
API(cuMemcpyDtoDAsync_v2, true, (void* to, void* from, size_t bytes, Stream*), return copy(to, from, bytes, to))
API(cuMemHostRegister_v2, true, (uint64_t address, size_t, unsigned), state.objects++; return address && address % 4096 == 0 ? OK : INVALID)
API(cuMemHostUnregister, true, (uint64_t), state.objects--; return OK)
API(cuPointerGetAttribute, true, (int* owner, int, uint64_t address),
    return holding(address) == state.memory.end() ? INVALID : answer(owner, holding(address)->second.device))
API(cuMemGetAddressRange_v2, true, (uint64_t* base, size_t* bytes, uint64_t address),
    auto [start, whole] = *holding(address); size_t segment = setting("FAKE_CUDA_SEGMENT", whole.bytes);
    *base = address - (address - start) % segment; return answer(bytes, std::min(segment, start + whole.bytes - *base)))

API(cuStreamCreate, true, (Stream** stream, unsigned), return created(stream, new Stream))
API(cuStreamDestroy_v2, true, (Stream* stream), return destroyed(stream))
API(cuStreamSynchronize, true, (Stream*), return OK)
API(cuCtxSynchronize, true, (), return OK)
API(cuStreamWaitEvent, true, (Stream*, char*, unsigned), return OK)
API(cuEventCreate, true, (char** event, unsigned), return answer(event, new char))
API(cuEventRecord, true, (char*, Stream*), return OK)
API(cuEventQuery, true, (char*), return setting("FAKE_CUDA_BUSY", 0) ? NOT_READY : OK)
API(cuEventSynchronize, true, (char*), return OK)

API(cuModuleGetFunction, true, (Function** function, Module* module, const char* name),
    return machine::find(name) ? answer(function, new Function{machine::find(name), module->parameterBytes}) : NOT_FOUND)
API(cuFuncSetAttribute, true, (Function* function, int, int bytes), function->sharedLimit = bytes; return bytes <= machine::MAX_SHARED ? OK : INVALID)
API(cuLaunchKernel, true, (Function* function, unsigned blocks, unsigned, unsigned, unsigned threads, unsigned, unsigned,
                           unsigned sharedBytes, Stream*, void** arguments, void**),
    return launch({function, {blocks}, {threads}, sharedBytes, arguments}, nullptr))
API(cuGraphCreate, true, (Graph** graph, unsigned), return created(graph, new Graph))
API(cuGraphAddKernelNode_v2, true, (size_t* handle, Graph* graph, void*, size_t, const KernelNode* node),
    *handle = graph->size() + 1; return launch(*node, graph))
API(cuGraphInstantiateWithFlags, true, (Graph** executable, Graph* graph, uint64_t), return created(executable, new Graph(*graph)))
API(cuGraphLaunch, true, (Graph* executable, Stream*), for (auto& work : *executable) work(); return OK)
API(cuGraphDestroy, true, (Graph* graph), return destroyed(graph))
API(cuGraphExecDestroy, true, (Graph* executable), return destroyed(executable))
// clang-format on

// A slow compile leaves the driver free for other threads.
extern "C" int cuModuleLoadDataEx(Module** module, const char* ptx, unsigned, void*, void*) {
  for (waitingCompiles++; compilesWait;) usleep(1000);
  waitingCompiles--;
  return call("cuModuleLoadDataEx", true, [&] { return load(module, ptx); });
}
extern "C" long fakeHoldCompiles(long hold) { return compilesWait = hold, waitingCompiles; }

// One more call of that name finds no device memory.
extern "C" void fakeLackMemory(const char* name) { state.lacking.insert(name); }

// Restarts the call counts, and fails the next call that, by its name and count, has not been failed before.
extern "C" void fakeFailNextNew(int code) { state.calls.clear(), state.lastFailed.clear(), state.failNextNew = code; }
extern "C" void fakeLastFailed(char* name) { strcpy(name, state.lastFailed.c_str()); }
extern "C" long fakeCalls(const char* name) { return state.calls[name]; }
extern "C" long fakeObjects() { return state.objects; }
