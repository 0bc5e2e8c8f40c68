// The order in which a vector of items visits a function's blocks. A branch on which they all agree stays a branch.
// After any other, the blocks that some lane waits at are visited one after another, earliest first. This is partial
// linearisation (Moll and Hack, 2018).
#pragma once

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>

#include <map>
#include <vector>

namespace lambent::compiler::cpu {

class Schedule {
 public:
  using IsDivergent = llvm::function_ref<bool(const llvm::BasicBlock&)>;

  // The function must be in normal form.
  explicit Schedule(llvm::Function& function);

  // From one call to the next, branches may only become divergent.
  void plan(IsDivergent is_divergent);

  // Topological. A loop's blocks stand together, and so do those of the loop that one of them dominates. So a value
  // still dominates its uses when the blocks are run in this order.
  llvm::ArrayRef<llvm::BasicBlock*> order() const { return order_; }
  const llvm::LoopInfo& loops() const { return loops_; }
  const llvm::DominatorTree& dominators() const { return dominators_; }

  // The blocks at which other lanes may be waiting while `block` runs.
  llvm::SmallVector<llvm::BasicBlock*> waiting_during(const llvm::BasicBlock& block) const;
  bool waits_during(const llvm::BasicBlock& target, const llvm::BasicBlock& block) const;
  // Whether lanes can come to `block` by different edges, or in different iterations, and then run it together.
  bool is_join(const llvm::BasicBlock& block) const;
  // Whether some lanes can leave the loop while others go on.
  bool is_divergent(const llvm::Loop& loop) const;
  // An earlier block that always has just the lanes of this one, or null.
  const llvm::BasicBlock* same_lanes_as(const llvm::BasicBlock& block) const;
  // Where to go from `block` once its lanes have moved to `targets`. With none, this skips all that it dominates.
  llvm::BasicBlock* next(const llvm::BasicBlock& block, llvm::ArrayRef<llvm::BasicBlock*> targets) const;

 private:
  // For the position of each block with waiting lanes, when the last of them came: 2p + 1 is the end of the block at
  // position p, and 2p stands for the earlier iterations of the loop that starts there.
  using Waiting = std::map<unsigned, unsigned>;

  void order_blocks(llvm::Function& function);
  bool flow(unsigned from, llvm::ArrayRef<llvm::BasicBlock*> targets);
  const Waiting& waiting(const llvm::BasicBlock& block) const { return waiting_[position_.at(&block)]; }

  llvm::DominatorTree dominators_;
  llvm::LoopInfo loops_;
  std::vector<llvm::BasicBlock*> order_;
  llvm::DenseMap<const llvm::BasicBlock*, unsigned> position_;
  std::vector<Waiting> waiting_;
  std::vector<Waiting> carried_;  // over the back edge, at a loop's header
};

}  // namespace lambent::compiler::cpu
