// A kernel's OpenCL C, built by the driver, and its launch.
#pragma once

#include "backends/backend.hpp"
#include "backends/opencl/driver.hpp"

#include <mutex>
#include <vector>

namespace lambent::detail::opencl {

// What device_info does not say.
struct Capabilities {
  bool has_int64_atomics = false;
  bool rounds_division_correctly = false;
};

class Kernel final : public LoadedKernel {
 public:
  Kernel(const Context& context, const device_info& device, Capabilities capabilities,
         const kernel_descriptor& descriptor, const opencl_code& code);

  // Adds an event for each command to `events`, unless that is null.
  void launch(const KernelCall& call, cl_command_queue queue, std::vector<Owned<cl_event>>* events);

 private:
  void set_arguments(const KernelCall& call);

  Context context_;
  const device_info& device_;
  Owned<cl_program> program_;
  Owned<cl_kernel> kernel_;
  Owned<cl_mem> constants_;
  std::int64_t group_size_ = 0;
  std::mutex arguments_mutex_;  // a cl_kernel holds its arguments until it is enqueued
};

}  // namespace lambent::detail::opencl
