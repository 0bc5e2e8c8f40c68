// Takes an optimised kernel's forms through every back end.
#pragma once

#include "backends/cpu/backend.hpp"
#include "backends/gpu/tiling.hpp"
#include "backends/opencl/backend.hpp"
#include "backends/ptx/backend.hpp"
#include "ir/diagnostics.hpp"
#include "ir/kernel_forms.hpp"

namespace lambent::compiler {

// As detail::kernel_variant. Its CPU functions are linked in later; a name is empty if there is none.
struct CompiledVariant {
  std::uint32_t guard = 0;
  detail::variant_shape shape = detail::variant_shape::items;
  std::uint32_t added_arrays = 0;
  std::uint32_t added_values = 0;
  std::uint64_t private_bytes = 0;
  std::uint64_t item_bytes = 0;
  detail::cpu_tiles tiles = {};
  std::optional<gpu::TilePlan> tile_plan = {};
  ptx::Code ptx = {};
  opencl::Code opencl = {};
  std::array<std::string, detail::isa_count> cpu_functions = {};
};

// As detail::collapse_plan.
struct CollapsePlan {
  std::vector<detail::footprint_step> steps;
  std::vector<std::int64_t> last_indices;
  AccessPatterns patterns;
};

// All that a detail::kernel_descriptor holds.
struct CompiledKernel {
  Interface interface;
  std::vector<CompiledVariant> variants;
  std::optional<CollapsePlan> collapse;
  std::optional<ptx::ProductPlan> product;
  std::string instrumented_function;
  std::string dry_run_function;
  std::unique_ptr<CompiledKernel> fallback;
  std::unique_ptr<CompiledKernel> probe;  // also the fallback's
};

class CodeGenerator {
 public:
  CodeGenerator(const llvm::Module& host, PassRunner& passes) : passes_(passes), cpu_(host) {}

  // The names of CPU functions start with `prefix`. Empty after an error.
  std::optional<CompiledKernel> generate(KernelForms forms, std::optional<KernelForms> fallback, llvm::StringRef prefix,
                                         Diagnostics& diagnostics);
  std::vector<std::unique_ptr<llvm::Module>> take_cpu_modules() { return std::exchange(cpu_modules_, {}); }

 private:
  llvm::Error generate(KernelForms& forms, const std::string& prefix, const Diagnostics& diagnostics,
                       CompiledKernel& compiled);
  llvm::Error add_combining_variants(Kernel& kernel, const std::string& prefix, const Diagnostics& diagnostics,
                                     CompiledKernel& compiled);
  llvm::Error add_collapsed_variants(CollapsedKernel collapsed, const std::string& prefix,
                                     const Diagnostics& diagnostics, CompiledKernel& compiled);
  llvm::Error add_tensor_variants(KernelForms& forms, CompiledKernel& compiled);
  llvm::Error add_tiled_variant(KernelForms& forms, const Diagnostics& diagnostics, CompiledKernel& compiled);
  llvm::Error generate_code(Kernel& kernel, const std::string& prefix, const Diagnostics& diagnostics,
                            CompiledVariant& variant);
  llvm::Error generate_for_cpu(Kernel& kernel, const std::string& prefix, const Diagnostics& diagnostics,
                               CompiledVariant& variant);

  PassRunner& passes_;
#ifdef LAMBENT_HAS_CUDA
  ptx::Backend ptx_;
#endif
  cpu::Backend cpu_;
  std::vector<std::unique_ptr<llvm::Module>> cpu_modules_;
};

}  // namespace lambent::compiler
