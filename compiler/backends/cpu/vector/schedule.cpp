#include "backends/cpu/vector/schedule.hpp"

#include <llvm/ADT/PostOrderIterator.h>

namespace lambent::compiler::cpu {

using namespace llvm;

Schedule::Schedule(Function& function) : dominators_(function), loops_(dominators_) {
  order_blocks(function);
  carried_.resize(order_.size());
}

// The preorder of the dominator tree, with each inner loop taken as one node.
void Schedule::order_blocks(Function& function) {
  DenseMap<BasicBlock*, SmallVector<BasicBlock*, 2>> children, after_loop;
  for (BasicBlock* block : ReversePostOrderTraversal(&function)) {
    if (block->isEntryBlock()) continue;
    BasicBlock* parent = dominators_.getNode(block)->getIDom()->getBlock();
    const Loop* left = nullptr;
    for (const Loop* loop = loops_.getLoopFor(parent); loop && !loop->contains(block); loop = loop->getParentLoop())
      left = loop;
    (left ? after_loop[left->getHeader()] : children[parent]).push_back(block);
  }
  for (SmallVector<BasicBlock*> stack{&function.getEntryBlock()}; !stack.empty();) {
    BasicBlock* block = stack.pop_back_val();
    position_[block] = order_.size();
    order_.push_back(block);
    append_range(stack, reverse(after_loop[block]));
    append_range(stack, reverse(children[block]));
  }
}

void Schedule::plan(IsDivergent is_divergent) {
  for (bool changed = true; std::exchange(changed, false);) {
    waiting_ = carried_;
    for (auto [position, block] : enumerate(order_)) {
      auto targets = to_vector(successors(block));
      flow(position, {});
      if (is_divergent(*block))
        changed |= flow(position, targets);
      else
        for (BasicBlock* target : targets) changed |= flow(position, target);
    }
  }
}

// Returns whether a loop's header has learnt of more waiting lanes.
bool Schedule::flow(unsigned from, ArrayRef<BasicBlock*> targets) {
  Waiting onward = waiting_[from];
  for (BasicBlock* target : targets) onward[position_.at(target)] = 2 * from + 1;
  if (onward.empty()) return false;
  unsigned to = onward.extract(onward.begin()).key();
  bool is_back_edge = to <= from, grew = false;
  for (auto [position, time] : onward) {
    if (is_back_edge && time < 2 * to) continue;
    auto [entry, is_new] = (is_back_edge ? carried_ : waiting_)[to].try_emplace(position, 0);
    entry->second = is_back_edge ? 2 * to : std::max(entry->second, time);
    grew |= is_new && is_back_edge;
  }
  return grew;
}

SmallVector<BasicBlock*> Schedule::waiting_during(const BasicBlock& block) const {
  SmallVector<BasicBlock*> blocks;
  for (unsigned position : make_first_range(waiting(block))) blocks.push_back(order_[position]);
  return blocks;
}

bool Schedule::waits_during(const BasicBlock& target, const BasicBlock& block) const {
  return waiting(block).contains(position_.at(&target));
}

bool Schedule::is_join(const BasicBlock& block) const {
  return any_of(predecessors(&block), [&](const BasicBlock* before) { return waits_during(block, *before); });
}

bool Schedule::is_divergent(const Loop& loop) const { return !carried_[position_.at(loop.getHeader())].empty(); }

// A dominator has all the lanes of the block, and no others unless it has left some waiting.
const BasicBlock* Schedule::same_lanes_as(const BasicBlock& block) const {
  auto encloses = [&](const BasicBlock* dominator) {
    const Loop* loop = loops_.getLoopFor(dominator);
    return !loop || loop->contains(&block);
  };
  const DomTreeNode* node = dominators_.getNode(&block)->getIDom();
  while (node && !encloses(node->getBlock())) node = node->getIDom();
  if (!node) return nullptr;
  unsigned start = 2 * position_.at(node->getBlock());
  bool has_all = all_of(make_second_range(waiting(block)), [&](unsigned time) { return time <= start; });
  return has_all ? node->getBlock() : nullptr;
}

BasicBlock* Schedule::next(const BasicBlock& block, ArrayRef<BasicBlock*> targets) const {
  unsigned first = waiting(block).empty() ? order_.size() : waiting(block).begin()->first;
  for (BasicBlock* target : targets) first = std::min(first, position_.at(target));
  return first < order_.size() ? order_[first] : nullptr;
}

}  // namespace lambent::compiler::cpu
