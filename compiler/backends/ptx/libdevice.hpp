#pragma once

#include "ir/pass_runner.hpp"

#include <llvm/IR/Function.h>
#include <llvm/Support/Error.h>

namespace lambent::compiler::ptx {

// Replaces the maths functions that are no single instruction by NVIDIA's own, from libdevice, and inlines them.
llvm::Error link_libdevice(llvm::Function& entry, PassRunner& passes);

}  // namespace lambent::compiler::ptx
