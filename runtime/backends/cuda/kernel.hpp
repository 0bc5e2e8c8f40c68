// A kernel's PTX, compiled by the driver, and its launch.
#pragma once

#include "backends/backend.hpp"
#include "backends/cuda/driver.hpp"

namespace lambent::detail::cuda {

// Both members need the context to be current.
class Kernel final : public LoadedKernel {
 public:
  Kernel(const Context& context, const device_info& device, const kernel_descriptor& descriptor, const ptx_code& code);

  void launch(const KernelCall& call, CUstream stream) const;

 private:
  Context context_;
  const device_info& device_;
  CUfunction function_ = nullptr;
  std::int64_t items_per_thread_;
  std::int64_t block_size_ = 0;
};

}  // namespace lambent::detail::cuda
