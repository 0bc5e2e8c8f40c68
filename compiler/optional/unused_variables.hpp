// Settles lambent_must_be_unused, of <lambent/detail/optional_kernels.hpp>.
#pragma once

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Module.h>

#include <string>
#include <vector>

namespace lambent::compiler {

struct UsedVariable {
  const llvm::DILocation* place;  // of the loop
  std::string name;
};

// Removes the markers, and returns those that do not hold. It comes before any of Clang's passes.
std::vector<UsedVariable> take_unused_markers(llvm::Module& host);

}  // namespace lambent::compiler
