#include "device.hpp"

#include <cuda.h>

#include <algorithm>
#include <cstring>

// The runtime asks for the first version.
#undef cuEventElapsedTime

// A release that fails has still released, since nothing could be done about it.
#define ENTER(...)                 \
  const fake::Call call(__func__); \
  __VA_ARGS__;                     \
  if (call.fails()) return fake::settings().fails_for_lack_of_memory ? CUDA_ERROR_OUT_OF_MEMORY : CUDA_ERROR_UNKNOWN
#define ENTER_CONTEXT(...) \
  ENTER(fake::require(context_depth > 0 || call.has_any_failed(), "a context must be current"); __VA_ARGS__)

namespace {

using namespace fake;

thread_local int context_depth = 0;
CUctx_st* const only_context = reinterpret_cast<CUcontext>(1);

struct Graph : Object {
  std::vector<Command> commands;
};
std::map<CUstream, std::shared_ptr<Graph>>& captures = *new std::map<CUstream, std::shared_ptr<Graph>>;

template <class Handle>
CUresult give(Handle* handle, const char* kind, std::shared_ptr<Object> object) {
  *handle = static_cast<Handle>(add_object(kind, std::move(object)));
  return CUDA_SUCCESS;
}

template <class T>
CUresult answer(T* place, std::type_identity_t<T> value) {
  *place = value;
  return CUDA_SUCCESS;
}

CUresult submit(CUstream stream, Command command) {
  if (const auto capture = captures.find(stream); capture != captures.end()) {
    capture->second->commands.push_back(std::move(command));
  } else {
    get<Stream>(stream)->pending.push_back(std::move(command));
  }
  return CUDA_SUCCESS;
}

CUresult allocate(void** address, std::size_t bytes, bool is_on_host) {
  const std::shared_ptr<Memory> memory = Memory::allocate(bytes, is_on_host);
  if (memory == nullptr) return CUDA_ERROR_OUT_OF_MEMORY;
  return answer(address, add_object(is_on_host ? "pinned memory" : "memory", memory, memory->bytes));
}

}  // namespace

extern "C" {

CUresult cuInit(unsigned) {
  ENTER();
  return CUDA_SUCCESS;
}
CUresult cuDriverGetVersion(int* version) {
  ENTER();
  *version = CUDA_VERSION;
  return CUDA_SUCCESS;
}
CUresult cuGetErrorName(CUresult, const char** name) { return answer(name, "CUDA_ERROR_FAKE"); }
CUresult cuGetErrorString(CUresult, const char** text) { return answer(text, "as the test asked"); }
CUresult cuDeviceGetCount(int* count) {
  ENTER();
  *count = 1;
  return CUDA_SUCCESS;
}
CUresult cuDeviceGet(CUdevice* device, int ordinal) {
  ENTER();
  *device = ordinal;
  return CUDA_SUCCESS;
}
CUresult cuDeviceGetName(char* name, int size, CUdevice) {
  ENTER();
  std::strncpy(name, "Fake GPU", size);
  return CUDA_SUCCESS;
}
CUresult cuDeviceTotalMem(std::size_t* bytes, CUdevice) {
  ENTER();
  *bytes = settings().memory_bytes;
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute which, CUdevice) {
  ENTER();
  switch (which) {
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR: return answer(value, 9);
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR: return answer(value, 0);
    case CU_DEVICE_ATTRIBUTE_CLOCK_RATE: return answer(value, 1'000'000);
    case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT: return answer(value, fake::settings().compute_units);
    case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN: return answer(value, 48 << 10);
    case CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z: return answer(value, 64);
    default: return answer(value, 1024);
  }
}

CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice) {
  ENTER();
  *context = only_context;
  return CUDA_SUCCESS;
}
CUresult cuCtxGetCurrent(CUcontext* context) {
  ENTER();
  *context = context_depth > 0 ? only_context : nullptr;
  return CUDA_SUCCESS;
}
CUresult cuCtxPushCurrent(CUcontext) {
  ENTER();
  ++context_depth;
  return CUDA_SUCCESS;
}
CUresult cuCtxPopCurrent(CUcontext*) {
  ENTER_CONTEXT(--context_depth);
  return CUDA_SUCCESS;
}

CUresult cuModuleLoadDataEx(CUmodule* module, const void* image, unsigned, CUjit_option*, void**) {
  ENTER_CONTEXT();
  if (settings().is_too_old) return CUDA_ERROR_UNSUPPORTED_PTX_VERSION;
  const auto code = Code::find(static_cast<const char*>(image), offsetof(lambent::detail::kernel_variant, ptx));
  return code != nullptr ? give(module, "code", code) : CUDA_ERROR_INVALID_PTX;
}
CUresult cuModuleUnload(CUmodule module) {
  ENTER_CONTEXT(remove_object(module));
  return CUDA_SUCCESS;
}
CUresult cuModuleGetFunction(CUfunction* function, CUmodule module, const char* name) {
  ENTER_CONTEXT();
  if (std::strcmp(get<Code>(module)->descriptor->name, name) != 0) return CUDA_ERROR_NOT_FOUND;
  return answer(function, reinterpret_cast<CUfunction>(module));
}
CUresult cuFuncGetAttribute(int* value, CUfunction_attribute which, CUfunction) {
  ENTER_CONTEXT();
  *value = which == CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK ? 1024 : 0;
  return CUDA_SUCCESS;
}
CUresult cuFuncSetAttribute(CUfunction, CUfunction_attribute, int) {
  ENTER_CONTEXT();
  return CUDA_SUCCESS;
}
CUresult cuOccupancyMaxPotentialBlockSize(int*, int* size, CUfunction, CUoccupancyB2DSize, std::size_t, int limit) {
  ENTER_CONTEXT();
  *size = limit;
  return CUDA_SUCCESS;
}

CUresult cuLaunchKernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x,
                        unsigned block_y, unsigned block_z, unsigned local_bytes, CUstream stream, void** parameters,
                        void**) {
  ENTER_CONTEXT();
  require(grid_x <= INT32_MAX && grid_y <= 65535 && grid_z <= 65535, "a grid is within its limits");
  require(block_x * block_y * block_z <= 1024 && block_z <= 64, "a block is within its limits");
  if (!has_room_to_launch()) return CUDA_ERROR_OUT_OF_MEMORY;
  const std::shared_ptr<Code> kernel = get<Code>(function);
  const auto next = [&] { return *static_cast<const std::int64_t*>(*parameters++); };
  std::vector<std::uint64_t> slots(kernel->array_count() + kernel->value_count() + kernel->has_record());
  std::ranges::generate(slots, next);

  const bool is_plain = kernel->is_plain();
  const int dimensions = kernel->dimensions();
  const Triple grid{grid_x, grid_y, grid_z}, block{block_x, block_y, block_z};
  Triple begin{}, end{};
  for (int axis = dimensions - 1; is_plain && axis >= 0; --axis) end[axis] = next();
  for (int axis = dimensions - 1; axis >= (is_plain && dimensions == 1 ? 0 : 1); --axis) begin[axis] = next();
  for (int axis = 0; axis < dimensions; ++axis) {
    const std::int64_t items = grid[axis] * block[axis] * (axis == 0 ? kernel->variant->ptx.items_per_thread : 1);
    end[axis] = is_plain ? std::min(end[axis], begin[axis] + items) : begin[axis] + grid[axis];
  }
  return submit(stream, kernel->launch(std::move(slots), begin, end, block, local_bytes));
}

CUresult cuMemAlloc(CUdeviceptr* address, std::size_t bytes) {
  ENTER_CONTEXT();
  return allocate(reinterpret_cast<void**>(address), bytes, /*is_on_host=*/false);
}
CUresult cuMemHostAlloc(void** address, std::size_t bytes, unsigned) {
  ENTER_CONTEXT();
  return allocate(address, bytes, /*is_on_host=*/true);
}
CUresult cuMemFree(CUdeviceptr address) {
  ENTER_CONTEXT(run_all_streams(); remove_object(reinterpret_cast<void*>(address)));
  return CUDA_SUCCESS;
}
CUresult cuMemFreeHost(void* address) {
  ENTER_CONTEXT(run_all_streams(); remove_object(address));
  return CUDA_SUCCESS;
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void* from, std::size_t bytes, CUstream stream) {
  ENTER_CONTEXT();
  return submit(stream, [=] { std::memcpy(reinterpret_cast<void*>(to), from, bytes); });
}
CUresult cuMemcpyDtoHAsync(void* to, CUdeviceptr from, std::size_t bytes, CUstream stream) {
  ENTER_CONTEXT();
  return submit(stream, [=] { std::memcpy(to, reinterpret_cast<void*>(from), bytes); });
}
CUresult cuMemsetD32Async(CUdeviceptr first, unsigned word, std::size_t count, CUstream stream) {
  ENTER_CONTEXT(require(first % 4 == 0, "words are aligned"));
  return submit(stream, [=] { std::fill_n(reinterpret_cast<unsigned*>(first), count, word); });
}

CUresult cuStreamCreate(CUstream* stream, unsigned) {
  ENTER_CONTEXT();
  return give(stream, "stream", open_stream());
}
CUresult cuStreamDestroy(CUstream stream) {
  ENTER_CONTEXT(captures.erase(stream); remove_object(stream));
  return CUDA_SUCCESS;
}
CUresult cuStreamSynchronize(CUstream stream) {
  ENTER_CONTEXT();
  get<Stream>(stream)->run_until(get<Stream>(stream)->end());
  return CUDA_SUCCESS;
}
CUresult cuStreamWaitEvent(CUstream stream, CUevent event, unsigned) {
  ENTER_CONTEXT();
  return submit(stream, [recorded = *get<Event>(event)] { recorded.wait(); });
}

CUresult cuStreamBeginCapture(CUstream stream, CUstreamCaptureMode) {
  ENTER_CONTEXT();
  captures[stream] = std::make_shared<Graph>();
  return CUDA_SUCCESS;
}
CUresult cuStreamEndCapture(CUstream stream, CUgraph* graph) {
  ENTER_CONTEXT(const auto capture = captures.extract(stream));
  return give(graph, "graph", capture.mapped());
}
CUresult cuGraphInstantiateWithFlags(CUgraphExec* executable, CUgraph graph, unsigned long long) {
  ENTER_CONTEXT();
  return give(executable, "graph", std::make_shared<Graph>(*get<Graph>(graph)));
}
CUresult cuGraphLaunch(CUgraphExec executable, CUstream stream) {
  ENTER_CONTEXT();
  if (!has_room_to_launch()) return CUDA_ERROR_OUT_OF_MEMORY;
  for (const Command& command : get<Graph>(executable)->commands) submit(stream, command);
  return CUDA_SUCCESS;
}
CUresult cuGraphDestroy(CUgraph graph) {
  ENTER_CONTEXT(remove_object(graph));
  return CUDA_SUCCESS;
}
CUresult cuGraphExecDestroy(CUgraphExec executable) {
  ENTER_CONTEXT(remove_object(executable));
  return CUDA_SUCCESS;
}

CUresult cuEventCreate(CUevent* event, unsigned) {
  ENTER_CONTEXT();
  return give(event, "event", std::make_shared<Event>());
}
CUresult cuEventDestroy(CUevent event) {
  ENTER_CONTEXT(remove_object(event));
  return CUDA_SUCCESS;
}
CUresult cuEventRecord(CUevent event, CUstream stream) {
  ENTER_CONTEXT();
  get<Event>(event)->record(get<Stream>(stream));
  return CUDA_SUCCESS;
}
CUresult cuEventQuery(CUevent event) {
  ENTER_CONTEXT();
  return get<Event>(event)->query() ? CUDA_SUCCESS : CUDA_ERROR_NOT_READY;
}
CUresult cuEventSynchronize(CUevent event) {
  ENTER_CONTEXT();
  get<Event>(event)->wait();
  return CUDA_SUCCESS;
}
CUresult cuEventElapsedTime(float* milliseconds, CUevent start, CUevent stop) {
  ENTER_CONTEXT();
  if (get<Event>(stop)->stream->done < get<Event>(stop)->position) return CUDA_ERROR_NOT_READY;
  return answer(milliseconds, 1e-3F * static_cast<float>(get<Event>(stop)->position - get<Event>(start)->position));
}
}
