#include "analysis/running_ahead.hpp"

#include "ir/access.hpp"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace lambent::compiler {
namespace {

using namespace llvm;

bool are_apart(const Value* a, const Value* b) {
  if (a == b || !isa<Argument, AllocaInst, GlobalVariable>(a) || !isa<Argument, AllocaInst, GlobalVariable>(b))
    return false;
  return isIdentifiedFunctionLocal(a) || isIdentifiedFunctionLocal(b) ||
         (isa<GlobalVariable>(a) && isa<GlobalVariable>(b));
}

bool may_overlap(const Access& a, const Access& b) {
  SmallVector<const Value*, 2> others = objects_of(b);
  return any_of(objects_of(a), [&](const Value* one) {
    return !all_of(others, [&](const Value* other) { return are_apart(one, other); });
  });
}

bool has_shared_effect(Instruction& instruction) {
  SmallVector<Access, 2> accesses = accesses_of(instruction);
  return has_effect(instruction) && (accesses.empty() || any_of(accesses, [](const Access& access) {
                                       return !access.is_plain || (access.writes && !is_private(access));
                                     }));
}

}  // namespace

bool has_effect(const Instruction& instruction) {
  const auto* hint = dyn_cast<IntrinsicInst>(&instruction);
  return instruction.mayHaveSideEffects() && !(hint && hint->isAssumeLikeIntrinsic());
}

bool may_interfere(Instruction& a, Instruction& b) {
  auto is_opaque = [](Instruction& each) {
    SmallVector<Access, 2> accesses = accesses_of(each);
    return accesses.empty() ? has_effect(each) || (each.mayReadFromMemory() && !isa<IntrinsicInst>(each))
                            : !all_of(accesses, std::mem_fn(&Access::is_plain));
  };
  if (!a.mayReadOrWriteMemory() || !b.mayReadOrWriteMemory()) return false;
  return is_opaque(a) || is_opaque(b) || any_of(accesses_of(a), [&](const Access& one) {
           return any_of(accesses_of(b),
                         [&](const Access& other) { return (one.writes || other.writes) && may_overlap(one, other); });
         });
}

bool can_run_ahead(Instruction& last) {
  SmallVector<Instruction*> effects, reads;
  for (BasicBlock* block : inverse_depth_first(last.getParent()))
    for (Instruction& instruction : *block) {
      if (has_shared_effect(instruction)) effects.push_back(&instruction);
      if (instruction.mayReadFromMemory()) reads.push_back(&instruction);
      if (&instruction == &last) break;
    }
  return all_of(effects, [&](Instruction* effect) {
    auto* store = dyn_cast<StoreInst>(effect);
    return store && store->isSimple() && none_of(reads, [&](Instruction* read) {
             return may_interfere(*store, *read) && isPotentiallyReachable(store, read);
           });
  });
}

bool can_load_ahead(Instruction& load, const LoopInfo& loops) {
  return isa<LoadInst>(load) &&
         none_of(inverse_depth_first(load.getParent()), [&](BasicBlock* block) { return loops.getLoopFor(block); }) &&
         can_run_ahead(load);
}

Instruction& keep_only_before(Instruction& end) {
  Function& function = *end.getFunction();
  BasicBlock* block = end.getParent();
  BasicBlock* exit = BasicBlock::Create(function.getContext(), "exit", &function);
  ReturnInst::Create(function.getContext(), exit);
  block->splitBasicBlock(&end);
  block->getTerminator()->setSuccessor(0, exit);

  SmallPtrSet<BasicBlock*, 16> kept(idf_begin(block), idf_end(block));
  for (BasicBlock* from : kept) {
    Instruction* branch = from->getTerminator();
    for (unsigned side = 0; side < branch->getNumSuccessors(); ++side)
      if (BasicBlock* to = branch->getSuccessor(side); to != exit && !kept.contains(to)) {
        to->removePredecessor(from, /*KeepOneInputPHIs=*/true);
        branch->setSuccessor(side, exit);
      }
  }
  EliminateUnreachableBlocks(function);
  // A hint may rest on a store that is gone.
  for (Instruction& instruction : make_early_inc_range(instructions(function)))
    if (has_shared_effect(instruction) || isa<AssumeInst>(instruction)) instruction.eraseFromParent();
  return *block->getTerminator();
}

}  // namespace lambent::compiler
