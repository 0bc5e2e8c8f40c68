// OpenCL 1.2 through the ICD loader, which is loaded at run time.
#pragma once

#include "backends/opencl/driver_call.hpp"
#include "support/forks.hpp"
#include "support/shared_library.hpp"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <memory>
#include <string>
#include <string_view>
#include <type_traits>

namespace lambent::detail::opencl {

struct Driver {
  ProcessMark process;
  SharedLibrary library = SharedLibrary("libOpenCL.so.1").behind_preloaded();

  DriverCall<decltype(clGetPlatformIDs)> get_platform_ids = library["clGetPlatformIDs"];
  DriverCall<decltype(clGetPlatformInfo)> get_platform_info = library["clGetPlatformInfo"];
  DriverCall<decltype(clGetDeviceIDs)> get_device_ids = library["clGetDeviceIDs"];
  DriverCall<decltype(clGetDeviceInfo)> get_device_info = library["clGetDeviceInfo"];
  DriverCall<decltype(clCreateContext)> create_context = library["clCreateContext"];

  DriverCall<decltype(clCreateProgramWithSource)> create_program = library["clCreateProgramWithSource"];
  DriverCall<decltype(clCreateProgramWithBinary)> create_program_from_binary = library["clCreateProgramWithBinary"];
  DriverCall<decltype(clBuildProgram)> build_program = library["clBuildProgram"];
  DriverCall<decltype(clGetProgramBuildInfo)> get_build_info = library["clGetProgramBuildInfo"];
  DriverCall<decltype(clGetProgramInfo)> get_program_info = library["clGetProgramInfo"];
  DriverCall<decltype(clReleaseProgram)> release_program = library["clReleaseProgram"];
  DriverCall<decltype(clCreateKernel)> create_kernel = library["clCreateKernel"];
  DriverCall<decltype(clGetKernelWorkGroupInfo)> get_work_group_info = library["clGetKernelWorkGroupInfo"];
  DriverCall<decltype(clGetKernelInfo)> get_kernel_info = library["clGetKernelInfo"];
  DriverCall<decltype(clGetKernelArgInfo)> get_argument_info = library["clGetKernelArgInfo"];
  DriverCall<decltype(clSetKernelArg)> set_kernel_argument = library["clSetKernelArg"];
  DriverCall<decltype(clReleaseKernel)> release_kernel = library["clReleaseKernel"];

  DriverCall<decltype(clCreateBuffer)> create_buffer = library["clCreateBuffer"];
  DriverCall<decltype(clCreateSubBuffer)> create_sub_buffer = library["clCreateSubBuffer"];
  DriverCall<decltype(clReleaseMemObject)> release_memory = library["clReleaseMemObject"];

  DriverCall<decltype(clCreateCommandQueue)> create_queue = library["clCreateCommandQueue"];
  DriverCall<decltype(clReleaseCommandQueue)> release_queue = library["clReleaseCommandQueue"];
  DriverCall<decltype(clEnqueueNDRangeKernel)> enqueue_kernel = library["clEnqueueNDRangeKernel"];
  DriverCall<decltype(clEnqueueWriteBuffer)> enqueue_write = library["clEnqueueWriteBuffer"];
  DriverCall<decltype(clEnqueueReadBuffer)> enqueue_read = library["clEnqueueReadBuffer"];
  DriverCall<decltype(clEnqueueCopyBuffer)> enqueue_copy = library["clEnqueueCopyBuffer"];
  DriverCall<decltype(clEnqueueMapBuffer)> enqueue_map = library["clEnqueueMapBuffer"];
  DriverCall<decltype(clEnqueueUnmapMemObject)> enqueue_unmap = library["clEnqueueUnmapMemObject"];
  DriverCall<decltype(clEnqueueFillBuffer)> enqueue_fill = library["clEnqueueFillBuffer"];
  DriverCall<decltype(clEnqueueMarkerWithWaitList)> enqueue_marker = library["clEnqueueMarkerWithWaitList"];
  DriverCall<decltype(clEnqueueBarrierWithWaitList)> enqueue_barrier = library["clEnqueueBarrierWithWaitList"];
  DriverCall<decltype(clFlush)> flush = library["clFlush"];
  DriverCall<decltype(clFinish)> finish = library["clFinish"];

  DriverCall<decltype(clGetEventInfo)> get_event_info = library["clGetEventInfo"];
  DriverCall<decltype(clGetEventProfilingInfo)> get_profiling_info = library["clGetEventProfilingInfo"];
  DriverCall<decltype(clWaitForEvents)> wait_for_events = library["clWaitForEvents"];
  DriverCall<decltype(clReleaseEvent)> release_event = library["clReleaseEvent"];
};

// Throws LoadFailure if there is no loader.
inline const Driver& driver() {
  static const Driver loaded;
  loaded.process.require_own("OpenCL");
  return loaded;
}

struct Release {
  void operator()(cl_program program) const;
  void operator()(cl_kernel kernel) const;
  void operator()(cl_mem memory) const;
  void operator()(cl_command_queue queue) const;
  void operator()(cl_event event) const;
};

template <class Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Release>;

std::string describe(cl_int status);
bool means_out_of_memory(cl_int status);

// `action` completes "could not ...".
void check(cl_int status, const char* action, std::string_view device);

struct Context {
  cl_context handle = nullptr;
  cl_device_id device_handle = nullptr;
  std::string_view device;

  void check(cl_int status, const char* action) const { opencl::check(status, action, device); }
};

// Reads a string through query(size, text, needed), as all of OpenCL's queries are shaped. Empty if that fails.
std::string query_text(auto&& query) {
  std::size_t size = 0;
  if (query(0, nullptr, &size) != CL_SUCCESS) return {};
  std::string text(size, '\0');
  if (query(size, text.data(), nullptr) != CL_SUCCESS) return {};
  text.erase(text.find_last_not_of(std::string_view(" \n\0", 3)) + 1);
  return text;
}

}  // namespace lambent::detail::opencl
