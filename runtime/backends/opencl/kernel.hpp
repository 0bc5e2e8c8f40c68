// A kernel's OpenCL C, built by the driver, and its launch.
#pragma once

#include "backends/backend.hpp"
#include "backends/group_shape.hpp"
#include "backends/opencl/dialect.hpp"
#include "backends/opencl/driver.hpp"
#include "backends/opencl/quirks.hpp"

#include <mutex>
#include <vector>

namespace lambent::detail::opencl {

// What device_info does not say.
struct Capabilities {
  bool has_int64_atomics = false;
  bool has_int64_extended_atomics = false;
  bool rounds_division_correctly = false;
  Quirks quirks = Quirks::none;
  Dialect dialect;
  std::size_t sub_buffer_alignment = 1;
  std::size_t parameter_bytes = 0;
};

struct Build {
  Owned<cl_program> program;  // null if the driver refused the text or the options
  cl_int status;
  std::string log = {};
};

Build build_text(const Context& context, const char* text, const std::string& options);

// Of the threads that a driver for processors starts.
std::uint64_t thread_stack_bytes();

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

class Kernel : public Launchable {
 public:
  // The driver is given `macros` before the code's text.
  Kernel(const Context& context, const device_info& device, Capabilities capabilities,
         const kernel_descriptor& descriptor, const kernel_variant& variant, const std::string& macros = "");

  void launch(const KernelCall& call, cl_command_queue queue, std::vector<Owned<cl_event>>* events) override;

 protected:
  // Commands in flight keep the program that this replaces.
  void build(const std::string& macros);
  // Starts the arguments anew, with all up to the constants.
  void set_own_arguments(const KernelCall& call);
  void add_argument(const void* value, std::size_t size);
  void add_local_array(const GroupLayout& groups);
  // Adds the last arguments, which say where each part of the range starts.
  void enqueue(const KernelCall& call, const Triple& threads, const Triple& group, cl_command_queue queue,
               std::vector<Owned<cl_event>>* events);

  std::mutex arguments_mutex_;  // a cl_kernel holds its arguments until it is enqueued

 private:
  void blame_parameters() const;

  Context context_;
  const device_info& device_;
  const kernel_descriptor& descriptor_;
  const kernel_variant& variant_;
  Quirks quirks_;
  std::string definitions_;
  std::string options_;
  std::size_t most_parameter_bytes_;
  Owned<cl_program> program_;
  Owned<cl_kernel> kernel_;
  Owned<cl_mem> constants_;
  std::int64_t group_size_ = 0;
  cl_uint argument_count_ = 0;
};

}  // namespace lambent::detail::opencl
