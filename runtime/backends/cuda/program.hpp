// Hand-written CUDA C++, loaded on a card, and the launch of its kernels.
#pragma once

#include "backends/cuda/driver.hpp"
#include "backends/program.hpp"

namespace lambent::detail::cuda {

std::shared_ptr<Program> build_source(const Context& context, Device& device, ProgramSource source);

}  // namespace lambent::detail::cuda
