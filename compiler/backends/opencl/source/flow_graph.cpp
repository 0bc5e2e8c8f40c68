#include "backends/opencl/source/flow_graph.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/CFG.h>

namespace lambent::compiler::opencl {
namespace {

using namespace llvm;

constexpr std::size_t longest_condition = 160;

bool only_returns(const BasicBlock& block) { return isa<ReturnInst, UnreachableInst>(block.front()); }

bool bring_same_values(const Edge& first, const Edge& second) {
  return first.to == second.to && (!first.to || all_of(first.to->phis(), [&](const PHINode& phi) {
           return phi.getIncomingValueForBlock(first.from) == phi.getIncomingValueForBlock(second.from);
         }));
}

}  // namespace

FlowGraph::FlowGraph(Function& function, ValueWriter& values) : dominators_(function), loops_(dominators_) {
  ReversePostOrderTraversal<const Function*> order(&function);
  for (const BasicBlock* block : order) add_node(*block, values);
  for (const BasicBlock* block : order)
    for (const Edge& edge : (*this)[block].edges)
      if (is_forward(edge)) ++nodes_[edge.to].forward_entries;
  for (const BasicBlock* block : reverse(order))
    while (absorb_condition(block, values)) {
    }

  for (const BasicBlock* block : order) {
    if (!nodes_.contains(block)) continue;
    nodes_[block].is_nested = nodes_[block].forward_entries == 1;
    if (nodes_[block].forward_entries <= 1) continue;
    const DomTreeNode* dominator = dominators_[block]->getIDom();
    while (!nodes_.contains(dominator->getBlock())) dominator = dominator->getIDom();
    if (const Loop* left = outermost_loop_left(dominator->getBlock(), block))
      nodes_[left->getHeader()].loop_followers.push_back(block);
    else
      nodes_[dominator->getBlock()].followers.push_back(block);
  }
  for (const Loop* loop : loops_.getLoopsInPreorder()) choose_loop_follower(*loop);
}

void FlowGraph::add_node(const BasicBlock& block, ValueWriter& values) {
  Node& node = nodes_[&block];
  SmallSetVector<const BasicBlock*, 4> targets;
  for (const BasicBlock* target : successors(&block)) targets.insert(only_returns(*target) ? nullptr : target);
  if (targets.empty()) targets.insert(nullptr);
  for (const BasicBlock* target : targets) node.edges.push_back({&block, target});
  if (const auto* branch = dyn_cast<BranchInst>(block.getTerminator()); branch && targets.size() == 2) {
    node.holds = values.condition(branch->getCondition(), false);
    node.fails = values.condition(branch->getCondition(), true);
  }
}

bool FlowGraph::absorb_condition(const BasicBlock* block, ValueWriter& values) {
  Node& node = nodes_.find(block)->second;
  if (node.holds.text.empty()) return false;
  for (unsigned side : {0, 1}) {
    const BasicBlock* test = node.edges[side].to;
    if (!test || heads_loop(test) || loops_.getLoopFor(test) != loops_.getLoopFor(block)) continue;
    Node inner = (*this)[test];
    if (inner.forward_entries != 1 || inner.holds.text.empty() ||
        node.holds.text.size() + inner.holds.text.size() > longest_condition ||
        !all_of(drop_end(*test), [&](const Instruction& instruction) { return values.is_folded(&instruction); }))
      continue;
    const Edge shared = node.edges[1 - side];
    if (bring_same_values(shared, inner.edges[side])) {
      std::swap(inner.edges[0], inner.edges[1]);
      std::swap(inner.holds, inner.fails);
    }
    if (!bring_same_values(shared, inner.edges[1 - side])) continue;

    node.holds = infix(node.holds, side == 0 ? "&&" : "||", inner.holds, node.holds.type);
    node.fails = infix(node.fails, side == 0 ? "||" : "&&", inner.fails, node.fails.type);
    node.edges[side] = inner.edges[side];
    if (is_forward(shared)) --nodes_[shared.to].forward_entries;
    nodes_.erase(test);
    return true;
  }
  return false;
}

const Loop* FlowGraph::outermost_loop_left(const BasicBlock* from, const BasicBlock* to) const {
  const Loop* left = nullptr;
  for (const Loop* loop = loops_.getLoopFor(from); loop && !loop->contains(to); loop = loop->getParentLoop())
    left = loop;
  return left;
}

// Code that runs after a loop reads best after it. That is possible for one exit, if the others end in `return`.
void FlowGraph::choose_loop_follower(const Loop& loop) {
  if (!(*this)[loop.getHeader()].loop_followers.empty()) return;
  const BasicBlock* best = nullptr;
  std::pair<bool, std::size_t> best_rank;
  unsigned rejoining_exits = 0;
  for (const BasicBlock* block : loop.blocks()) {
    if (!nodes_.contains(block)) continue;
    for (const Edge& exit : (*this)[block].edges) {
      if (!exit.to || outermost_loop_left(block, exit.to) != &loop) continue;
      if (!(*this)[exit.to].is_nested || !is_forward(exit)) return;
      SmallVector<BasicBlock*> region;
      dominators_.getDescendants(const_cast<BasicBlock*>(exit.to), region);
      std::pair<bool, std::size_t> rank;  // whether it rejoins other code, and its size
      for (const BasicBlock* member : region) {
        rank.second += member->size();
        for (const BasicBlock* next : successors(member))
          rank.first |= !only_returns(*next) && !dominators_.dominates(exit.to, next);
      }
      rejoining_exits += rank.first;
      if (rank > best_rank) std::tie(best, best_rank) = std::pair(exit.to, rank);
    }
  }
  if (!best || rejoining_exits > 1) return;
  nodes_[best].is_nested = false;
  nodes_[loop.getHeader()].loop_followers.push_back(best);
}

}  // namespace lambent::compiler::opencl
