// What the runtime must be told before one of the host's instructions.
#pragma once

#include <lambent/detail/residency.hpp>

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Instructions.h>

#include <vector>

namespace lambent::compiler::residency {

using Action = detail::host_action;

struct Check {
  Action action;
  llvm::Value* address = nullptr;  // a gather or a scatter has a vector of them
  std::int64_t offset = 0;         // from that
  llvm::Value* length = nullptr;   // if it is not null, it stands for `bytes`
  std::int64_t bytes = 0;
  llvm::Instruction* before = nullptr;
  const llvm::DILocation* place = nullptr;
  // No call that may launch lies between two places of one zone, if the first dominates the second.
  unsigned zone = 0;

  bool is_access() const { return action == Action::read || action == Action::write; }
  bool is_short_access() const {
    return is_access() && length == nullptr && bytes <= std::int64_t(detail::short_access_bytes) &&
           address->getType()->isPointerTy();
  }
};

// The log names the user's lines, and for a library's code that of the user's call.
inline bool is_in_library(const llvm::DIScope* scope) {
  llvm::StringRef file = scope ? scope->getFilename() : "";
  return file.contains("/usr/include/") || file.contains("bin/../include/") || file.contains("include/c++/") ||
         file.contains("include/lambent/");
}

// Null within a library's function that was not inlined into the user's.
inline const llvm::DILocation* users_place(const llvm::DILocation* place) {
  while (place && is_in_library(place->getScope())) place = place->getInlinedAt();
  return place;
}

using Checks = std::vector<Check>;

}  // namespace lambent::compiler::residency
