// NVIDIA's driver API, loaded at run time.
#pragma once

#include "backends/unloading.hpp"
#include "support/failure.hpp"
#include "support/forks.hpp"
#include "support/shared_library.hpp"

#include <cuda.h>

#include <optional>
#include <string>
#include <string_view>

namespace lambent::detail::cuda {

// Each symbol is the oldest with the signature that cuda.h declares, so drivers older than the toolkit serve too.
struct Driver {
  ProcessMark process;
  SharedLibrary library{"libcuda.so.1"};

  decltype(&cuInit) init = library["cuInit"];
  decltype(&cuDriverGetVersion) driver_get_version = library["cuDriverGetVersion"];
  decltype(&cuGetErrorName) get_error_name = library["cuGetErrorName"];
  decltype(&cuGetErrorString) get_error_string = library["cuGetErrorString"];

  decltype(&cuDeviceGetCount) device_get_count = library["cuDeviceGetCount"];
  decltype(&cuDeviceGet) device_get = library["cuDeviceGet"];
  decltype(&cuDeviceGetName) device_get_name = library["cuDeviceGetName"];
  decltype(&cuDeviceGetAttribute) device_get_attribute = library["cuDeviceGetAttribute"];
  decltype(&cuDeviceTotalMem) device_total_mem = library["cuDeviceTotalMem_v2"];

  decltype(&cuDevicePrimaryCtxRetain) primary_context_retain = library["cuDevicePrimaryCtxRetain"];
  decltype(&cuCtxGetCurrent) context_get_current = library["cuCtxGetCurrent"];
  decltype(&cuCtxPushCurrent) context_push = library["cuCtxPushCurrent_v2"];
  decltype(&cuCtxPopCurrent) context_pop = library["cuCtxPopCurrent_v2"];

  decltype(&cuModuleLoadDataEx) module_load = library["cuModuleLoadDataEx"];
  decltype(&cuModuleUnload) module_unload = library["cuModuleUnload"];
  decltype(&cuModuleGetFunction) module_get_function = library["cuModuleGetFunction"];
  decltype(&cuFuncGetAttribute) function_get_attribute = library["cuFuncGetAttribute"];
  decltype(&cuFuncSetAttribute) function_set_attribute = library["cuFuncSetAttribute"];
  decltype(&cuOccupancyMaxPotentialBlockSize) best_block_size = library["cuOccupancyMaxPotentialBlockSize"];
  decltype(&cuLaunchKernel) launch_kernel = library["cuLaunchKernel"];

  decltype(&cuMemAlloc) mem_alloc = library["cuMemAlloc_v2"];
  decltype(&cuMemFree) mem_free = library["cuMemFree_v2"];
  decltype(&cuMemHostAlloc) host_alloc = library["cuMemHostAlloc"];
  decltype(&cuMemFreeHost) host_free = library["cuMemFreeHost"];
  decltype(&cuMemcpyHtoDAsync) copy_to_device = library["cuMemcpyHtoDAsync_v2"];
  decltype(&cuMemcpyDtoHAsync) copy_to_host = library["cuMemcpyDtoHAsync_v2"];
  decltype(&cuMemsetD32Async) set_words = library["cuMemsetD32Async"];

  decltype(&cuStreamCreate) stream_create = library["cuStreamCreate"];
  decltype(&cuStreamDestroy) stream_destroy = library["cuStreamDestroy_v2"];
  decltype(&cuStreamSynchronize) stream_synchronize = library["cuStreamSynchronize"];
  decltype(&cuStreamWaitEvent) stream_wait_event = library["cuStreamWaitEvent"];

  decltype(&cuStreamBeginCapture) begin_capture = library["cuStreamBeginCapture_v2"];
  decltype(&cuStreamEndCapture) end_capture = library["cuStreamEndCapture"];
  decltype(&cuGraphInstantiateWithFlags) graph_instantiate = library["cuGraphInstantiateWithFlags"];
  decltype(&cuGraphLaunch) graph_launch = library["cuGraphLaunch"];
  decltype(&cuGraphDestroy) graph_destroy = library["cuGraphDestroy"];
  decltype(&cuGraphExecDestroy) graph_exec_destroy = library["cuGraphExecDestroy"];

  decltype(&cuEventCreate) event_create = library["cuEventCreate"];
  decltype(&cuEventDestroy) event_destroy = library["cuEventDestroy_v2"];
  decltype(&cuEventRecord) event_record = library["cuEventRecord"];
  decltype(&cuEventQuery) event_query = library["cuEventQuery"];
  decltype(&cuEventSynchronize) event_synchronize = library["cuEventSynchronize"];
  decltype(&cuEventElapsedTime) event_elapsed_time = library["cuEventElapsedTime"];
};

// Throws LoadFailure if there is no driver.
inline const Driver& driver() {
  static const Driver loaded;
  loaded.process.require_own("the NVIDIA driver");
  return loaded;
}

std::string describe(CUresult result);

[[noreturn]] void throw_failure(CUresult result, const char* action, std::string_view device);

// `action` completes "could not ...".
inline void check(CUresult result, const char* action, std::string_view device) {
  if (result != CUDA_SUCCESS) throw_failure(result, action, device);
}

// A device's primary context, which is the one that the CUDA runtime and its libraries use.
struct Context {
  CUcontext handle = nullptr;
  std::string_view device;
  bool is_default = false;  // the first card's, which the CUDA runtime enters on a thread that has no context

  void check(CUresult result, const char* action) const { cuda::check(result, action, device); }
};

// Makes a context current, and afterwards restores the caller's. A thread that had none keeps the default one, so that
// its later launches need not enter and leave it.
class ContextScope {
 public:
  explicit ContextScope(const Context& context) {
    CUcontext current = nullptr;
    context.check(driver().context_get_current(&current), "read the current context");
    if (current == context.handle) return;
    context.check(driver().context_push(context.handle), "enter the context");
    restores_ = current != nullptr || !context.is_default;
  }
  ContextScope(const ContextScope&) = delete;
  ContextScope& operator=(const ContextScope&) = delete;
  ~ContextScope() {
    CUcontext popped = nullptr;
    if (restores_) driver().context_pop(&popped);
  }

 private:
  bool restores_ = false;
};

// For destructors. The release is tried even if the context cannot be entered, and a failure shows at the next call.
void release(const Context& context, auto destroy, auto... handle) noexcept {
  if (drivers_unloading()) return;
  std::optional<ContextScope> scope;
  ignoring_errors([&] { scope.emplace(context); });
  ignoring_errors([&] { (driver().*destroy)(handle...); });
}

}  // namespace lambent::detail::cuda
