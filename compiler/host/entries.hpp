#pragma once

#include "extract/launch_facts.hpp"

#include <llvm/IR/Module.h>

#include <string>
#include <vector>

namespace lambent::compiler {

// An instantiation of detail::kernel_entry.
struct Entry {
  llvm::Function* function = nullptr;
  CaptureTree tree;
  bool is_checked = false;
  bool is_at_o1 = false;
  LiteralCounts counts = {};
};

// Finds the entries, and removes their annotations, which would keep them alive in the host's code.
// There are none, after an error, if no kernel could be compiled.
std::vector<Entry> take_entries(llvm::Module& host, bool is_at_o1);

// After errors. Empties the module, so that Clang does not go on to optimise it.
void abandon(llvm::Module& host);

// Replaces each lambent_descriptor_of(entry) by `descriptor`.
void resolve_descriptor(llvm::Function& entry, llvm::Constant& descriptor);

}  // namespace lambent::compiler
