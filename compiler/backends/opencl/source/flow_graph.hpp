#pragma once

#include "backends/opencl/source/value_writer.hpp"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>

namespace lambent::compiler::opencl {

struct Edge {
  const llvm::BasicBlock* from = nullptr;
  const llvm::BasicBlock* to = nullptr;  // null for leaving the function
};

// A block, with any blocks that only continue its condition, as `b` does in `a && b`.
struct Node {
  llvm::SmallVector<Edge, 2> edges;  // one for each target; of two, the first is taken when the condition holds
  Expression holds;
  Expression fails;
  unsigned forward_entries = 0;
  bool is_nested = false;  // written inside the one branch that leads to it
  // The blocks written after this one's code, and after the loop that it heads, in order.
  llvm::SmallVector<const llvm::BasicBlock*, 2> followers;
  llvm::SmallVector<const llvm::BasicBlock*, 2> loop_followers;
};

// Decides where each block is written, along the dominator tree, after Ramsey's "Beyond Relooper". A block with one way
// in is nested in that branch. Any other follows its immediate dominator, or the loops that it lies outside of.
// The control flow must be reducible.
class FlowGraph {
 public:
  FlowGraph(llvm::Function& function, ValueWriter& values);

  const Node& operator[](const llvm::BasicBlock* block) const { return nodes_.find(block)->second; }
  bool heads_loop(const llvm::BasicBlock* block) const { return loops_.isLoopHeader(block); }

 private:
  bool is_forward(const Edge& edge) const { return edge.to && !dominators_.dominates(edge.to, edge.from); }
  void add_node(const llvm::BasicBlock& block, ValueWriter& values);
  bool absorb_condition(const llvm::BasicBlock* block, ValueWriter& values);
  const llvm::Loop* outermost_loop_left(const llvm::BasicBlock* from, const llvm::BasicBlock* to) const;
  void choose_loop_follower(const llvm::Loop& loop);

  llvm::DominatorTree dominators_;
  llvm::LoopInfo loops_;
  llvm::DenseMap<const llvm::BasicBlock*, Node> nodes_;
};

}  // namespace lambent::compiler::opencl
