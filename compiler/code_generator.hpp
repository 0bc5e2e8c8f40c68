// Takes an optimised kernel and its variants through every back end.
#pragma once

#include "cpu/backend.hpp"
#include "kernel/checks/variants.hpp"
#include "opencl/backend.hpp"
#include "ptx/backend.hpp"

namespace lambent::compiler {

// One variant. Its CPU functions are linked in later; a name is empty if there is none.
struct CompiledCode {
  ptx::Code ptx;
  opencl::Code opencl;
  std::array<std::string, detail::isa_count> cpu_functions;
  std::uint64_t cpu_item_bytes = 0;
};

// All that a detail::kernel_descriptor holds.
struct CompiledKernel {
  Interface interface;
  CompiledCode code;
  std::optional<CompiledCode> disjoint;
  opencl::Code serial_opencl;
  std::string watched_function;
  std::optional<CompiledCode> combining;
  std::unique_ptr<CompiledKernel> combining_on_gpu, combining_on_processor;  // both, with `combining`
  std::unique_ptr<CompiledKernel> fallback;
};

class CodeGenerator {
 public:
  // With the least, there is no combining code, and the CPU gets only its lowest instruction set.
  enum class Effort { full, least };

  CodeGenerator(const llvm::Module& host, PassRunner& passes) : passes_(passes), cpu_(host) {}

  // It spends the kernels. The names of CPU functions start with `prefix`.
  llvm::Expected<CompiledKernel> generate(Kernel& kernel, Variants& variants, const std::string& prefix, Effort effort,
                                          const Diagnostics& diagnostics);
  std::vector<std::unique_ptr<llvm::Module>> take_cpu_modules() { return std::exchange(cpu_modules_, {}); }

 private:
  llvm::Error generate_combining(const Kernel& kernel, const std::string& prefix, const Diagnostics& diagnostics,
                                 CompiledKernel& compiled);
  llvm::Error generate_variant(Kernel& kernel, const std::string& prefix, const Diagnostics& diagnostics,
                               CompiledCode& code);
  llvm::Error generate_for_cpu(Kernel& kernel, const std::string& prefix, const Diagnostics& diagnostics,
                               CompiledCode& code);

  PassRunner& passes_;
#ifdef LAMBENT_HAS_CUDA
  ptx::Backend ptx_;
#endif
  cpu::Backend cpu_;
  std::vector<std::unique_ptr<llvm::Module>> cpu_modules_;
};

}  // namespace lambent::compiler
