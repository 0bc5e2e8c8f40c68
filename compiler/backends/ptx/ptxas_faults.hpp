#pragma once

#include <llvm/ADT/StringRef.h>

#include <string>

namespace lambent::compiler::ptx {

// Spells otherwise the valid instructions that ptxas gets wrong.
std::string avoid_ptxas_faults(llvm::StringRef text);

}  // namespace lambent::compiler::ptx
