// Settles the gates of <lambent/detail/optional_kernels.hpp>. A kernel that only gates lead to is *optional*: if it
// cannot be compiled, they close, and that is no error.
#pragma once

#include "host/entries.hpp"

#include <lambent/detail/optional_kernels.hpp>

#include <llvm/IR/IRBuilder.h>

#include <deque>

namespace lambent::compiler {

class Gates {
 public:
  // Marks the trees of the optional entries.
  Gates(llvm::Module& host, llvm::MutableArrayRef<Entry> entries);

  // Whether a gate that is still open leads to an optional entry.
  bool needs(const llvm::Function& entry) const;
  void refuse(const llvm::Function& entry, const std::string& reason);
  // The link will define that descriptor, with a version of 0 if it cannot compile the kernel.
  void wait_for_link(const llvm::Function& entry, llvm::Constant& descriptor);

  // Replaces each gate by its answer, and for --report prints that.
  void resolve();

 private:
  struct Gate {
    llvm::CallBase* call;
    llvm::Function* work;
    detail::gate_kind kind;
    bool reports;
    std::string obstacle;
    llvm::SmallVector<llvm::Constant*> unfinished = {};
    llvm::SmallVector<Gate*> loops = {};  // of a region
    Gate* region = nullptr;               // in whose own text a loop stands
  };

  void find_gates_of(Entry& entry);
  void examine_region(Gate& region);
  static std::string obstacle_of(const Gate& gate);
  static std::string describe(const Gate& gate);
  static llvm::Value* emit_answer(const Gate& gate, llvm::IRBuilderBase& builder);

  std::deque<Gate> gates_;
  llvm::DenseMap<const llvm::Function*, llvm::SmallVector<Gate*, 1>> by_work_, by_entry_;
};

// Returns the descriptor that closes the entry's gates.
llvm::GlobalVariable& refuse_at_link(const Entry& entry, const std::string& reason);

}  // namespace lambent::compiler
