#pragma once

#include "backends/ptx/streams.hpp"

namespace lambent::compiler::ptx {

// Replaces the item by the function that a CUDA thread runs, with the parameters that detail::ptx_code describes.
llvm::Function& build_entry(Kernel& kernel, const Streams& streams);

}  // namespace lambent::compiler::ptx
