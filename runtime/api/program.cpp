// The members of lambent::program and lambent::program_kernel.
#include "api/hand_written/program_kernel.hpp"
#include "api/hand_written/source_file.hpp"
#include "observe/log.hpp"
#include "queue/handles.hpp"
#include "support/failure.hpp"

#include <lambent/program.hpp>

#include <fmt/ranges.h>

#include <chrono>

namespace lambent::detail {
namespace {

std::shared_ptr<Program> build_program(const device& handle, backend language, ProgramSource source) {
  Device& device = access::state(handle);
  if (device.backend != language) {
    const bool is_cuda = language == backend::cuda;
    fail<unsupported_error>("{} cannot run {}; build it for a device such as lambent::device::find(\"{}\")", device.id,
                            is_cuda ? "CUDA C++" : "OpenCL C", is_cuda ? "cuda" : "opencl");
  }
  if (const std::size_t zero = source.text.find('\0'); zero != std::string::npos) {
    if (source.text.find_first_not_of('\0', zero) != std::string::npos) {
      fail<usage_error>("the source has a zero byte at offset {}, where a compiler would stop; remove it", zero);
    }
    source.text.resize(zero);
  }
  log(Topic::code, "{} for {}, built with '{}':\n{}", source.origin(), device.id, source.options, source.text);
  const Activity build("compile", nullptr);
  const auto start = std::chrono::steady_clock::now();
  std::shared_ptr<Program> program = static_cast<Accelerator&>(device).build(std::move(source));
  program->compile_seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  trace_build(build, program->compile_seconds);
  return program;
}

}  // namespace

void Program::fail_to_find(const std::string& name, const std::vector<std::string>& kernels) const {
  fail<usage_error>("'{}' does not name one kernel in {} on {}; {}", name, source.origin(), device.id,
                    kernels.empty() ? "it has none" : fmt::format("it has {}", fmt::join(kernels, "; ")));
}

event launch_program_kernel(const std::shared_ptr<ProgramKernel>& kernel, const queue& queue, const launch_shape& shape,
                            std::initializer_list<erased_argument> arguments, std::source_location where) {
  const CallSite site(where);
  return kernel->launch(queue, shape, arguments);
}

kernel_info describe_program_kernel(const ProgramKernel& kernel) { return kernel.info(); }

}  // namespace lambent::detail

namespace lambent {

program program::opencl(const device& device, const std::string& source, const std::string& options, location where) {
  const detail::CallSite site(where);
  return program(detail::build_program(device, backend::opencl, {source, options}));
}

program program::cuda(const device& device, const std::string& source, const std::string& options, location where) {
  const detail::CallSite site(where);
  return program(detail::build_program(device, backend::cuda, {source, options}));
}

program program::opencl_file(const device& device, const std::string& path, const std::string& options,
                             location where) {
  const detail::CallSite site(where);
  return program(detail::build_program(device, backend::opencl, {detail::read_source_file(path), options, path}));
}

program program::cuda_file(const device& device, const std::string& path, const std::string& options, location where) {
  const detail::CallSite site(where);
  return program(detail::build_program(device, backend::cuda, {detail::read_source_file(path), options, path}));
}

std::shared_ptr<detail::ProgramKernel> program::find_kernel(const std::string& name,
                                                            std::initializer_list<detail::parameter_type> signature,
                                                            location where) const {
  const detail::CallSite site(where);
  return std::make_shared<detail::ProgramKernel>(state_, name, signature);
}

}  // namespace lambent
