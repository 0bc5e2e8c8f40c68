// A CUDA stream that does not synchronise with the default one.
#pragma once

#include "backends/backend.hpp"
#include "backends/cuda/driver.hpp"

#include <memory>

namespace lambent::detail::cuda {

std::unique_ptr<Stream> open_stream(const Context& context);

}  // namespace lambent::detail::cuda
