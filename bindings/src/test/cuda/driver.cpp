// A stand-in libcuda with just the calls that Tilework makes. Work runs at once. Tests can fail any call, and count
// what is still allocated. FAKE_CUDA_DEVICES, _VERSION, _CAPABILITY and _MEMORY describe the machine.
#include <sys/mman.h>

#include <algorithm>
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

enum { OK = 0, INVALID = 1, OUT_OF_MEMORY = 2, NO_DEVICE = 100, NO_CONTEXT = 201, NOT_FOUND = 500 };
using Graph = std::vector<std::function<void()>>;
struct Stream {
  Graph* capture = nullptr;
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
  std::string lastFailed;
  size_t used = 0;
  long objects = 0;
  int sticky = OK, failNextNew = OK;
}& state = *new State;

// A context is its device's number plus one.
thread_local std::vector<long> contexts;
long device;

long setting(const char* name, long fallback) { return getenv(name) ? atol(getenv(name)) : fallback; }

int call(const char* name, bool needsContext, const std::function<int()>& body) {
  std::lock_guard guard(state.lock);
  int nth = ++state.calls[name];
  if (state.failNextNew && state.failed.insert(name + std::to_string(nth)).second) {
    int code = state.failNextNew;
    state.failNextNew = OK, state.lastFailed = name;
    return code == 700 ? state.sticky = code : code;
  }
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

int launch(const machine::Kernel* kernel, unsigned blocks, unsigned threads, unsigned sharedBytes, Stream* stream,
           void** arguments) {
  if (!blocks || !threads || threads % 32 || threads > kernel->maxThreads || sharedBytes > kernel->sharedLimit ||
      kernel->launchBytes > 4096)
    return INVALID;
  std::vector<uint64_t> words((kernel->launchBytes + 7) / 8);
  memcpy(words.data(), arguments[0], kernel->launchBytes);
  auto work = [=] {
    state.sticky = state.sticky ? state.sticky : machine::run(*kernel, words.data(), blocks, threads, sharedBytes);
  };
  stream->capture ? stream->capture->push_back(work) : work();
  return OK;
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
API(cuMemHostAlloc, true, (void** address, size_t bytes, unsigned), state.objects++; return answer(address, aligned_alloc(4096, bytes)))
API(cuMemcpyHtoDAsync_v2, true, (void* to, void* from, size_t bytes, Stream*), return copy(to, from, bytes, to))
API(cuMemcpyDtoHAsync_v2, true, (void* to, void* from, size_t bytes, Stream*), return copy(to, from, bytes, from))
API(cuPointerGetAttribute, true, (int* owner, int, uint64_t address),
    return holding(address) == state.memory.end() ? INVALID : answer(owner, holding(address)->second.device))
API(cuMemGetAddressRange_v2, true, (uint64_t* base, size_t* bytes, uint64_t address),
    *base = holding(address)->first; return answer(bytes, holding(address)->second.bytes))

API(cuStreamCreate, true, (Stream** stream, unsigned), return created(stream, new Stream))
API(cuStreamDestroy_v2, true, (Stream* stream), delete stream->capture; return destroyed(stream))
API(cuStreamSynchronize, true, (Stream*), return OK)
API(cuEventCreate, true, (char** event, unsigned), return created(event, new char))
API(cuEventRecord, true, (char*, Stream*), return OK)
API(cuEventQuery, true, (char*), return OK)
API(cuEventSynchronize, true, (char*), return OK)

API(cuModuleLoadData, true, (char** module, const char* ptx), return strstr(ptx, ".entry") ? created(module, new char) : INVALID)
API(cuModuleGetFunction, true, (const machine::Kernel** kernel, char*, const char* name), return (*kernel = machine::find(name)) ? OK : NOT_FOUND)
API(cuFuncSetAttribute, true, (const machine::Kernel* kernel, int, int bytes), kernel->sharedLimit = bytes; return bytes <= machine::MAX_SHARED ? OK : INVALID)
API(cuLaunchKernel, true, (const machine::Kernel* kernel, unsigned blocks, unsigned, unsigned, unsigned threads, unsigned, unsigned,
                           unsigned sharedBytes, Stream* stream, void** arguments, void**),
    return launch(kernel, blocks, threads, sharedBytes, stream, arguments))
API(cuStreamBeginCapture_v2, true, (Stream* stream, int), stream->capture = new Graph; return OK)
API(cuStreamEndCapture, true, (Stream* stream, Graph** graph), created(graph, stream->capture); stream->capture = nullptr; return OK)
API(cuGraphInstantiateWithFlags, true, (Graph** executable, Graph* graph, uint64_t), return created(executable, new Graph(*graph)))
API(cuGraphLaunch, true, (Graph* executable, Stream*), for (auto& work : *executable) work(); return OK)
API(cuGraphDestroy, true, (Graph* graph), return destroyed(graph))
API(cuGraphExecDestroy, true, (Graph* executable), return destroyed(executable))
// clang-format on

// Restarts the call counts, and fails the next call that, by its name and count, has not been failed before.
extern "C" void fakeFailNextNew(int code) { state.calls.clear(), state.lastFailed.clear(), state.failNextNew = code; }
extern "C" void fakeLastFailed(char* name) { strcpy(name, state.lastFailed.c_str()); }
extern "C" long fakeCalls(const char* name) { return state.calls[name]; }
extern "C" long fakeObjects() { return state.objects; }
