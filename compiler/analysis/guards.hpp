// The tests that an item passes on its way to a block, as detail::access_guard.
#pragma once

#include "analysis/address_steps.hpp"
#include "ir/loop_analyses.hpp"

#include <llvm/Analysis/PostDominators.h>

namespace lambent::compiler {

class GuardWriter {
 public:
  struct Path {
    std::int32_t last_guard = -1;
    bool is_certain = true;  // an item that passes the guards gets there
  };

  GuardWriter(LoopAnalyses& analyses, const llvm::PostDominatorTree& followers, StepWriter& writer)
      : analyses_(analyses), followers_(followers), writer_(writer) {}

  std::vector<detail::access_guard> guards;

  Path path_to(const llvm::BasicBlock& block);

  // Whether the number counts the iterations of a loop that has ended by `block`.
  static bool outlives_its_loop(const llvm::SCEV* number, const llvm::BasicBlock& block);

 private:
  Path continue_path(Path path, const llvm::BasicBlock& from, const llvm::BasicBlock& to);
  void add_condition(Path& path, llvm::Value& condition, bool holds, const llvm::BasicBlock& to);
  void add_comparison(Path& path, llvm::CmpInst::Predicate predicate, llvm::Value* left, llvm::Value* right,
                      const llvm::BasicBlock& to);

  LoopAnalyses& analyses_;
  const llvm::PostDominatorTree& followers_;
  StepWriter& writer_;
  llvm::DenseMap<const llvm::BasicBlock*, Path> paths_;
};

}  // namespace lambent::compiler
