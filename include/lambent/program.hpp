// Hand-written kernels, in OpenCL C or CUDA C++.
#pragma once

#include <lambent/compile.hpp>
#include <lambent/detail/linkage.hpp>
#include <lambent/detail/program_call.hpp>
#include <lambent/device.hpp>
#include <lambent/event.hpp>
#include <lambent/queue.hpp>

#include <initializer_list>
#include <memory>
#include <source_location>
#include <string>
#include <utility>

namespace lambent {

namespace detail {

class Program;
class ProgramKernel;

LAMBENT_API event launch_program_kernel(const std::shared_ptr<ProgramKernel>& kernel, const queue& queue,
                                        const launch_shape& shape, std::initializer_list<erased_argument> arguments,
                                        std::source_location where);
LAMBENT_API kernel_info describe_program_kernel(const ProgramKernel& kernel);

}  // namespace detail

template <class Signature>
class program_kernel {
  static_assert(sizeof(Signature*) == 0, "lambent::program::kernel takes a signature such as void(const float*, int)");
};

// A shared handle, safe across threads. It may outlive its program.
template <class... Parameter>
class program_kernel<void(Parameter...)> {
  using location = std::source_location;

 public:
  // Moving copies, so that a handle is never empty.
  program_kernel(const program_kernel&) = default;
  program_kernel& operator=(const program_kernel&) = default;

  // Over an extent, a range or an nd_range. A pointer takes a buffer or a contiguous host container.
  event operator()(const queue& queue, const detail::launch_shape& shape,
                   const typename detail::parameter_traits<Parameter>::argument&... arguments,
                   location where = location::current()) const {
    return detail::launch_program_kernel(state_, queue, shape,
                                         {detail::parameter_traits<Parameter>::erase(arguments)...}, where);
  }

  event operator()(const detail::launch_shape& shape,
                   const typename detail::parameter_traits<Parameter>::argument&... arguments,
                   location where = location::current()) const {
    return (*this)(default_queue(where), shape, arguments..., where);
  }

  kernel_info info() const { return detail::describe_program_kernel(*state_); }

 private:
  friend class program;

  program_kernel(const auto& owner, const std::string& name, location where)
      : state_(owner.find_kernel(name, {detail::parameter_traits<Parameter>::type...}, where)) {}

  std::shared_ptr<detail::ProgramKernel> state_;
};

// Source code, built for one device. A shared handle, safe across threads.
class LAMBENT_API program {
  using location = std::source_location;

 public:
  // The options are the compiler's, such as "-DN=64".
  static program opencl(const device& device, const std::string& source, const std::string& options = {},
                        location where = location::current());
  static program cuda(const device& device, const std::string& source, const std::string& options = {},
                      location where = location::current());
  // The file may include others that lie beside it.
  static program opencl_file(const device& device, const std::string& path, const std::string& options = {},
                             location where = location::current());
  static program cuda_file(const device& device, const std::string& path, const std::string& options = {},
                           location where = location::current());

  // Moving copies, so that a handle is never empty.
  program(const program&) = default;
  program& operator=(const program&) = default;

  // In the signature, const T* is read, T* is read and written, local_array<T> is local, and the rest go by value.
  template <class Signature>
  program_kernel<Signature> kernel(const std::string& name, location where = location::current()) const {
    return {*this, name, where};
  }

 private:
  template <class>
  friend class program_kernel;

  explicit program(std::shared_ptr<detail::Program> state) : state_(std::move(state)) {}

  std::shared_ptr<detail::ProgramKernel> find_kernel(const std::string& name,
                                                     std::initializer_list<detail::parameter_type> signature,
                                                     location where) const;

  std::shared_ptr<detail::Program> state_;
};

}  // namespace lambent
