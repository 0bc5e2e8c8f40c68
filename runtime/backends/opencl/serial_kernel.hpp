// A kernel over groups in its serial form, where one work-item runs each group.
#pragma once

#include "backends/opencl/kernel.hpp"

namespace lambent::detail::opencl {

class SerialKernel final : public Kernel {
 public:
  SerialKernel(const Context& context, const device_info& device, Capabilities capabilities,
               const kernel_descriptor& descriptor, const kernel_variant& variant);

  void launch(const KernelCall& call, cl_command_queue queue, std::vector<Owned<cl_event>>* events) override;

 private:
  std::int64_t capacity_;  // the most items in a group that the program is built for
};

}  // namespace lambent::detail::opencl
