#include "backends/opencl/driver.hpp"

#include "backends/unloading.hpp"
#include "support/failure.hpp"

namespace lambent::detail::opencl {
namespace {

void release(auto function, auto handle) {
  if (!drivers_unloading()) (driver().*function)(handle);
}

}  // namespace

void Release::operator()(cl_program program) const { release(&Driver::release_program, program); }
void Release::operator()(cl_kernel kernel) const { release(&Driver::release_kernel, kernel); }
void Release::operator()(cl_mem memory) const { release(&Driver::release_memory, memory); }
void Release::operator()(cl_command_queue queue) const { release(&Driver::release_queue, queue); }
void Release::operator()(cl_event event) const { release(&Driver::release_event, event); }

std::string describe(cl_int status) {
  switch (status) {
    case CL_DEVICE_NOT_AVAILABLE: return "CL_DEVICE_NOT_AVAILABLE";
    case CL_COMPILER_NOT_AVAILABLE: return "CL_COMPILER_NOT_AVAILABLE";
    case CL_MEM_OBJECT_ALLOCATION_FAILURE: return "CL_MEM_OBJECT_ALLOCATION_FAILURE";
    case CL_OUT_OF_RESOURCES: return "CL_OUT_OF_RESOURCES";
    case CL_OUT_OF_HOST_MEMORY: return "CL_OUT_OF_HOST_MEMORY";
    case CL_BUILD_PROGRAM_FAILURE: return "CL_BUILD_PROGRAM_FAILURE";
    case CL_INVALID_COMMAND_QUEUE: return "CL_INVALID_COMMAND_QUEUE";
    case CL_INVALID_BUILD_OPTIONS: return "CL_INVALID_BUILD_OPTIONS";
    case CL_INVALID_ARG_SIZE: return "CL_INVALID_ARG_SIZE";
    case CL_INVALID_KERNEL_ARGS: return "CL_INVALID_KERNEL_ARGS";
    case CL_INVALID_WORK_GROUP_SIZE: return "CL_INVALID_WORK_GROUP_SIZE";
    case CL_INVALID_GLOBAL_WORK_SIZE: return "CL_INVALID_GLOBAL_WORK_SIZE";
    default: return fmt::format("OpenCL error {}", status);
  }
}

bool means_out_of_memory(cl_int status) {
  return status == CL_MEM_OBJECT_ALLOCATION_FAILURE || status == CL_OUT_OF_HOST_MEMORY;
}

void check(cl_int status, const char* action, std::string_view device) {
  if (status == CL_SUCCESS) return;
  const std::string failure = fmt::format("could not {} on {}: {}", action, device, describe(status));
  if (means_out_of_memory(status)) fail<out_of_memory>("{}; release buffers, or work in pieces", failure);
  fail<device_error>(
      "{}; if a kernel went outside an array, lambent-c++ --check will find it; otherwise "
      "update the driver or choose another device",
      failure);
}

}  // namespace lambent::detail::opencl
