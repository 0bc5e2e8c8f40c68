// A kernel's PTX, compiled by the driver, and its launch.
#pragma once

#include "backends/backend.hpp"
#include "backends/cuda/driver.hpp"

namespace lambent::detail::cuda {

// Everything here needs the context to be current.
class Launchable : public LoadedKernel {
 public:
  virtual void launch(const KernelCall& call, CUstream stream) const = 0;
};

class Module {
 public:
  // From PTX or machine code. A build_error names `subject`, and gives `advice` unless the driver is too old.
  Module(const Context& context, const char* image, const std::string& subject, const char* advice);
  Module(const Module&) = delete;
  Module& operator=(const Module&) = delete;
  // Waits for the device, where its kernels may still be running. Needs no current context.
  ~Module();

  CUfunction find(const char* symbol) const;

 private:
  Context context_;
  CUmodule handle_ = nullptr;
};

KernelFacts read_facts(const Context& context, CUfunction function);
// Without this a launch gets only 48 KiB.
void allow_all_local_memory(const Context& context, const device_info& device, CUfunction function);

// Builds the variant's PTX.
class CompiledFunction : public Launchable {
 protected:
  CompiledFunction(const Context& context, const device_info& device, const kernel_descriptor& descriptor,
                   const kernel_variant& variant);

  Context context_;
  const device_info& device_;
  CUfunction function_ = nullptr;

 private:
  std::optional<Module> module_;
};

class Kernel final : public CompiledFunction {
 public:
  Kernel(const Context& context, const device_info& device, const kernel_descriptor& descriptor,
         const kernel_variant& variant);

  void launch(const KernelCall& call, CUstream stream) const override;

 private:
  std::uint64_t moved_local_bytes_;
  std::int64_t items_per_thread_;
  std::int64_t block_size_ = 0;
};

}  // namespace lambent::detail::cuda
