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
  bool has_int64_extended_atomics = false;
  bool rounds_division_correctly = false;
  std::size_t sub_buffer_alignment = 1;
};

struct Build {
  Owned<cl_program> program;  // null if the driver refused the text or the options
  cl_int status;
  std::string log = {};
};

Build build_text(const Context& context, const char* text, const std::string& options);

class Launchable : public LoadedKernel {
 public:
  // Adds an event for each command to `events`, unless that is null.
  virtual void launch(const KernelCall& call, cl_command_queue queue, std::vector<Owned<cl_event>>* events) = 0;

 protected:
  // Throws usage_error if the driver refused the call's group, or else as Context::check does.
  void check_launch(cl_int status, const KernelCall& call, const Context& context) const;
};

// Before any argument is set, since local arguments count towards the local bytes.
KernelFacts read_facts(const Context& context, const device_info& device, cl_kernel kernel);

class Kernel final : public Launchable {
 public:
  Kernel(const Context& context, const device_info& device, Capabilities capabilities,
         const kernel_descriptor& descriptor, const opencl_code& code);

  void launch(const KernelCall& call, cl_command_queue queue, std::vector<Owned<cl_event>>* events) override;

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
