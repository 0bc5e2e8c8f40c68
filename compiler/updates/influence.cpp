#include "updates/influence.hpp"

#include "ir/builtins.hpp"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>

namespace lambent::compiler {

using namespace llvm;

Influence::Influence(ArrayRef<LoadInst*> loads, const Place& place, Places& places) : place_(place), places_(places) {
  values.insert(loads.begin(), loads.end());
  for (std::size_t next = 0; next < values.size(); ++next)
    for (User* user : values[next]->users()) reach(*cast<Instruction>(user));
}

void Influence::reach(Instruction& user) {
  if (auto* branch = dyn_cast<BranchInst>(&user)) return reach_by_control(*branch);
  if (user.mayHaveSideEffects() || user.isTerminator()) return reach_effect(user);
  const Loop* loop = places_.analyses.loops.getLoopFor(user.getParent());
  if (isa<PHINode>(user) && loop && loop->getHeader() == user.getParent())
    mixes_iterations |= !places_.analyses.evolution.isLoopInvariant(place_.where.address, loop);
  values.insert(&user);
}

void Influence::reach_by_control(BranchInst& branch) {
  const DomTreeNode* node = places_.followers.getNode(branch.getParent());
  BasicBlock* join = node && node->getIDom() ? node->getIDom()->getBlock() : nullptr;
  df_iterator_default_set<BasicBlock*> seen;
  if (join) seen.insert(join);
  for (BasicBlock* next : branch.successors())
    for (BasicBlock* block : depth_first_ext(next, seen)) {
      deciders[block].push_back(&branch);
      escapes |= block == branch.getParent();  // it decides when a loop ends
      for (Instruction& instruction : *block)
        if (instruction.mayHaveSideEffects()) reach_effect(instruction);
    }
  if (!join) return;
  // Other paths may end there too, which the test has no say in.
  for (PHINode& phi : join->phis()) {
    SmallVector<const Value*, 4> chosen;
    for (BasicBlock* from : phi.blocks())
      if (from == branch.getParent() || (from != join && seen.contains(from)))
        chosen.push_back(phi.getIncomingValueForBlock(from));
    if (!all_equal(chosen)) reach(phi);
  }
}

// A check that fails ends the launch, in whatever order the items come.
void Influence::reach_effect(Instruction& effect) {
  if (is_contained(place_.stores, &effect)) {
    stores.insert(cast<StoreInst>(&effect));
    return;
  }
  SmallVector<Access, 2> accesses = accesses_of(effect);
  bool is_check = builtin_of(effect) == Builtin::subscript ||
                  (accesses.size() == 1 && getUnderlyingObject(accesses[0].pointer->get()) == places_.kernel.record());
  bool is_hint = isa<IntrinsicInst>(effect) && cast<IntrinsicInst>(effect).isAssumeLikeIntrinsic();
  escapes |= !is_check && !is_hint;
}

}  // namespace lambent::compiler
