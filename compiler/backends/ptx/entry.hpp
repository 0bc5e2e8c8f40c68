#pragma once

#include "backends/ptx/streams.hpp"

namespace lambent::compiler::ptx {

// Replaces the item by the function that a CUDA thread runs, with the parameters that detail::ptx_code describes.
// `has_maps` adds that of detail/tensor_product.hpp.
llvm::Function& build_entry(Kernel& kernel, const Streams& streams, bool has_maps);

}  // namespace lambent::compiler::ptx
