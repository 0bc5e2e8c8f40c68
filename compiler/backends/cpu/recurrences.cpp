#include "backends/cpu/recurrences.hpp"

#include "analysis/item_loop.hpp"
#include "analysis/lane_shape.hpp"
#include "analysis/running_ahead.hpp"

#include <llvm/IR/IRBuilder.h>

namespace lambent::compiler::cpu {
namespace {

using namespace llvm;

// Null unless nothing else in the loop may write what the load reads.
StoreInst* only_writer(LoadInst& load, ArrayRef<Instruction*> writers) {
  auto rivals = make_filter_range(writers, [&](Instruction* each) { return may_interfere(load, *each); });
  return hasSingleElement(rivals) ? dyn_cast<StoreInst>(*rivals.begin()) : nullptr;
}

// Of an array's element, before it is extended as a signed number. Null for any other address.
Value* narrow_index(const GetElementPtrInst* address) {
  auto* index = address && address->getNumIndices() == 1 ? dyn_cast<CastInst>(address->getOperand(1)) : nullptr;
  return index && isa<SExtInst, ZExtInst>(index) && lanes::is_signed_extension(*index) ? index->getOperand(0) : nullptr;
}

// Whether the next step's `read` is this step's `written`.
bool follows(Value* read, Value* written, const Loop& loop, ScalarEvolution& evolution) {
  auto is_next = [&](Value* later, Value* earlier) {
    return evolution.SplitIntoInitAndPostInc(&loop, evolution.getSCEV(later)).second == evolution.getSCEV(earlier);
  };
  auto *from = dyn_cast<GetElementPtrInst>(read), *to = dyn_cast<GetElementPtrInst>(written);
  return is_next(read, written) ||
         (narrow_index(from) && narrow_index(to) && from->getSourceElementType() == to->getSourceElementType() &&
          is_next(from->getPointerOperand(), to->getPointerOperand()) && is_next(narrow_index(from), narrow_index(to)));
}

void carry_in(Loop& loop, LoopAnalyses& analyses) {
  ScalarEvolution& evolution = analyses.evolution;
  SmallVector<Instruction*> writers;
  for (BasicBlock* block : loop.blocks())
    for (Instruction& instruction : *block) {
      // Another thread's write might be meant to be seen.
      if (instruction.isAtomic() || instruction.isVolatile() || (isa<CallInst>(instruction) && has_effect(instruction)))
        return;
      if (instruction.mayWriteToMemory()) writers.push_back(&instruction);
    }
  // The first step surely makes the loads of the header.
  for (Instruction& instruction : make_early_inc_range(*loop.getHeader())) {
    auto* load = dyn_cast<LoadInst>(&instruction);
    StoreInst* store = load ? only_writer(*load, writers) : nullptr;
    if (!store || store->getValueOperand()->getType() != load->getType() ||
        !analyses.dominators.dominates(load, store) ||
        !analyses.dominators.dominates(store->getParent(), loop.getLoopLatch()))
      continue;
    Value* place = load->getPointerOperand();
    if (!follows(place, store->getPointerOperand(), loop, evolution)) continue;
    Value* start =
        emit_before(loop, evolution.SplitIntoInitAndPostInc(&loop, evolution.getSCEV(place)).first, evolution);
    if (!start) continue;
    Instruction* initial = IRBuilder<>(loop.getLoopPreheader()->getTerminator()).Insert(load->clone());
    initial->setOperand(LoadInst::getPointerOperandIndex(), start);
    PHINode* carried = PHINode::Create(load->getType(), 2, "carried", loop.getHeader()->begin());
    carried->addIncoming(initial, loop.getLoopPreheader());
    carried->addIncoming(store->getValueOperand(), loop.getLoopLatch());
    evolution.forgetValue(load);
    load->replaceAllUsesWith(carried);
    load->eraseFromParent();
  }
}

}  // namespace

void carry_recurrences(Function& item) {
  LoopAnalyses analyses(item);
  for (Loop* loop : analyses.loops.getLoopsInPreorder())
    if (loop->isInnermost() && loop->isLoopSimplifyForm()) carry_in(*loop, analyses);
}

}  // namespace lambent::compiler::cpu
