#pragma once

#include "kernel/kernel.hpp"
#include "opencl/backend.hpp"
#include "ptx/backend.hpp"

namespace lambent::compiler {

// One kernel, from every back end. Its CPU functions are linked in later, under these names.
struct CompiledCode {
  ptx::Code ptx;
  opencl::Code opencl;
  opencl::Code serial_opencl;  // only in the general code of a kernel over groups
  std::string cpu_prefix;      // empty if it has none
  std::uint64_t cpu_item_bytes = 0;
};

// The symbol of the detail::watched_function of a checked kernel, which is also linked in later.
std::string watched_function_name(const llvm::Function& entry);

// Adds a detail::kernel_descriptor, and all that it points to, to the module of `entry`. It is shared between object
// files just as the entry is. `variants` holds the general code, then that for disjoint arrays if there is any.
llvm::GlobalVariable& emit_descriptor(llvm::Function& entry, const Interface& interface,
                                      llvm::ArrayRef<CompiledCode> variants);

}  // namespace lambent::compiler
