#pragma once

#include <llvm/IR/Module.h>

#include <string>
#include <vector>

namespace lambent::compiler {

// An instantiation of detail::kernel_entry.
struct Entry {
  llvm::Function* function = nullptr;
  std::string capture_tree;  // as JSON; empty if the front end did not run
  bool is_checked = false;
};

// Finds the entries, and removes their annotations, which would keep them alive in the host's code.
// `listers` gets the symbol of each function that lists a container's arrays, by its annotation.
std::vector<Entry> take_entries(llvm::Module& host, llvm::StringMap<std::string>& listers);

// Of the user's launches of a kernel. One whose count is not written as a constant stands as the largest number.
struct LiteralCounts {
  std::uint64_t least = UINT64_MAX;
  std::uint64_t most = UINT64_MAX;
};
LiteralCounts find_literal_counts(const llvm::Function& entry);

// Replaces each lambent_descriptor_of(entry) by `descriptor`.
void resolve_descriptor(llvm::Function& entry, llvm::Constant& descriptor);

}  // namespace lambent::compiler
