#include "backends/back_off.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace lambent::compiler {
namespace {

using namespace llvm;

bool decides_exit(AtomicCmpXchgInst& swap, const Loop& loop) {
  SmallSetVector<Instruction*, 8> outcomes;
  outcomes.insert(&swap);
  for (std::size_t next = 0; next < outcomes.size(); ++next) {
    for (User* user : outcomes[next]->users()) {
      auto* each = cast<Instruction>(user);
      if (!loop.contains(each)) continue;
      if (each->isTerminator() && loop.isLoopExiting(each->getParent())) return true;
      if (!isa<PHINode>(each) || each->getParent() != loop.getHeader()) outcomes.insert(each);
    }
  }
  return false;
}

// No more than a group can meet in its local memory.
bool is_in_local_memory(const AtomicCmpXchgInst& swap) {
  return isa<GlobalVariable>(getUnderlyingObject(swap.getPointerOperand()));
}

Value* count_iterations(const Loop& loop) {
  BasicBlock* header = loop.getHeader();
  IRBuilder<> builder(header, header->begin());
  PHINode* tries = builder.CreatePHI(builder.getInt32Ty(), 2, "tries");
  builder.SetInsertPoint(header->getFirstInsertionPt());
  Value* next = builder.CreateAdd(tries, builder.getInt32(1));
  for (BasicBlock* before : predecessors(header))
    tries->addIncoming(loop.contains(before) ? next : builder.getInt32(0), before);
  return tries;
}

void pause_after_failure(AtomicCmpXchgInst& swap, Value* tries, function_ref<void(IRBuilderBase&, Value*)> emit_pause) {
  SmallVector<Use*> uses(make_pointer_range(swap.uses()));
  Instruction* next = swap.getNextNode();
  IRBuilder<> builder(next);
  Value* seen = builder.CreateExtractValue(&swap, 0);
  Value* has_succeeded = builder.CreateExtractValue(&swap, 1);
  Value* pauses = builder.CreateAnd(builder.CreateNot(has_succeeded),
                                    builder.CreateICmpUGT(tries, builder.getInt32(tries_without_pause)));
  builder.SetInsertPoint(SplitBlockAndInsertIfThen(pauses, next, /*Unreachable=*/false));
  Value* count =
      builder.CreateBinaryIntrinsic(Intrinsic::umin, builder.CreateSub(tries, builder.getInt32(tries_without_pause)),
                                    builder.getInt32(most_growing_pauses));
  emit_pause(builder, builder.CreateMul(builder.CreateMul(count, count), builder.getInt32(pause_nanoseconds)));
  LoadInst* newer = builder.CreateAlignedLoad(seen->getType(), swap.getPointerOperand(), swap.getAlign(), "newer");
  newer->setAtomic(swap.getFailureOrdering(), swap.getSyncScopeID());
  // A failure must not give the expected value.
  Value* later = builder.CreateSelect(builder.CreateICmpEQ(newer, swap.getCompareOperand()), seen, newer);

  BasicBlock* paused = builder.GetInsertBlock();
  builder.SetInsertPoint(next);
  PHINode* latest = builder.CreatePHI(seen->getType(), 2, "seen");
  latest->addIncoming(seen, swap.getParent());
  latest->addIncoming(later, paused);
  Value* outcome = builder.CreateInsertValue(builder.CreateInsertValue(PoisonValue::get(swap.getType()), latest, 0),
                                             has_succeeded, 1);
  for (Use* use : uses) use->set(outcome);
}

}  // namespace

void back_off_retries(Function& function, function_ref<void(IRBuilderBase&, Value*)> emit_pause) {
  if (none_of(instructions(function), IsaPred<AtomicCmpXchgInst>)) return;
  LoopInfo loops{DominatorTree(function)};
  SmallVector<std::pair<AtomicCmpXchgInst*, Value*>> retried;
  for (Instruction* instruction : to_vector(make_pointer_range(instructions(function)))) {
    auto* swap = dyn_cast<AtomicCmpXchgInst>(instruction);
    Loop* loop = swap ? loops.getLoopFor(swap->getParent()) : nullptr;
    if (loop && loop->isLoopInvariant(swap->getPointerOperand()) && !is_in_local_memory(*swap) &&
        decides_exit(*swap, *loop))
      retried.emplace_back(swap, count_iterations(*loop));
  }
  for (auto [swap, tries] : retried) pause_after_failure(*swap, tries, emit_pause);
}

}  // namespace lambent::compiler
