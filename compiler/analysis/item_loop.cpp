#include "analysis/item_loop.hpp"

#include "analysis/running_ahead.hpp"
#include "versions/llvm.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

namespace lambent::compiler {

using namespace llvm;

bool follows_from_operands(const Instruction& instruction) {
  if (const auto* load = dyn_cast<LoadInst>(&instruction)) return load->isSimple();
  return !isa<PHINode, AllocaInst>(instruction) && !instruction.mayReadOrWriteMemory() &&
         !instruction.mayHaveSideEffects();
}

const SCEV* steps_of(const Loop& loop, ScalarEvolution& evolution) {
  if (!loop.getLoopPreheader() || !loop.getExitingBlock()) return nullptr;
  const BasicBlock *exiting = loop.getExitingBlock(), *latch = loop.getLoopLatch();
  if (!latch || (exiting != latch && (latch->getSinglePredecessor() != exiting || latch->size() != 1))) return nullptr;
  const SCEV* repeats = evolution.getBackedgeTakenCount(&loop);
  if (isa<SCEVCouldNotCompute>(repeats) || evolution.getTypeSizeInBits(repeats->getType()) > 64) return nullptr;
  Type* word = Type::getInt64Ty(latch->getContext());
  return evolution.getAddExpr(evolution.getNoopOrZeroExtend(repeats, word), evolution.getOne(word));
}

Value* emit_before(const Loop& loop, const SCEV* number, ScalarEvolution& evolution) {
  Instruction* place = loop.getLoopPreheader()->getTerminator();
  SCEVExpander expander = make_expander(evolution, "before");
  return expander.isSafeToExpandAt(number, place) ? expander.expandCodeFor(number, number->getType(), place) : nullptr;
}

Counters::Counters(const Loop& loop, ScalarEvolution& evolution) {
  for (PHINode& phi : loop.getHeader()->phis()) {
    const auto* moving =
        evolution.isSCEVable(phi.getType()) ? dyn_cast<SCEVAddRecExpr>(evolution.getSCEV(&phi)) : nullptr;
    if (!moving || !moving->isAffine() || moving->getLoop() != &loop) continue;
    if (Value* stride = emit_before(loop, moving->getStepRecurrence(evolution), evolution))
      parts_[&phi] = {phi.getIncomingValueForBlock(loop.getLoopPreheader()), stride};
  }
}

Value* Counters::emit(IRBuilderBase& builder, const Value* counter, Value* step,
                      function_ref<Value*(Value*)> copy_of) const {
  Value *start = copy_of(parts_of(counter)[0]), *stride = copy_of(parts_of(counter)[1]);
  Value* distance = builder.CreateMul(builder.CreateZExtOrTrunc(step, stride->getType()), stride);
  return start->getType()->isPointerTy() ? builder.CreatePtrAdd(start, distance) : builder.CreateAdd(start, distance);
}

Expected<ItemLoop> ItemLoop::of(Loop& loop, unsigned dimensions, LoopAnalyses& analyses) {
  ScalarEvolution& evolution = analyses.evolution;
  if (loop.getParentLoop() || !loop.isInnermost()) return createStringError("loops are nested here");
  const SCEV* steps = steps_of(loop, evolution);
  if (!steps) return createStringError("this loop's length is not known when it starts");
  if (loop.getNumBlocks() != 1 || !isa<BranchInst>(loop.getHeader()->getTerminator()))
    return createStringError("this loop has a branch");
  if (any_of(*loop.getHeader(), has_effect))
    return createStringError("this loop writes memory; sum in a variable, and store that afterwards");

  ItemLoop result;
  result.before = loop.getLoopPreheader();
  result.body = loop.getHeader();
  result.after = loop.getExitBlock();
  if (!can_run_ahead(*result.body->getTerminator()))
    return createStringError("this loop may read what its item has written, or follows an atomic");
  result.steps = emit_before(loop, steps, evolution);
  result.counters = Counters(loop, evolution);
  for (PHINode& phi : result.body->phis())
    if (!result.counters.contains(&phi)) result.carried.push_back(&phi);
  for (Instruction& instruction : *result.body)
    if (any_of(instruction.users(), [&](User* user) { return cast<Instruction>(user)->getParent() != result.body; }))
      result.results.push_back(&instruction);
  result.find_sources(*result.body->getParent(), dimensions);
  if (!result.steps || result.sources_of(result.steps) != 0)
    return createStringError("this loop's length differs between items");
  return result;
}

// A private variable has all sources, and so has what is read from it.
void ItemLoop::find_sources(Function& item, unsigned dimensions) {
  for (unsigned dimension = 0; dimension < dimensions; ++dimension)
    sources_[item.getArg(item.arg_size() - dimensions + dimension)] = 1U << dimension;
  for (BasicBlock* block : ReversePostOrderTraversal(&item))
    for (Instruction& instruction : *block) {
      Sources sources = 0;
      if (counters.contains(&instruction))
        for (const Value* part : counters.parts_of(&instruction)) sources |= sources_of(part);
      else if (!follows_from_operands(instruction))
        sources = all_sources;
      else
        for (const Value* operand : instruction.operands()) sources |= sources_of(operand);
      sources_[&instruction] = sources;
    }
}

ItemLoop::Sources ItemLoop::sources_of(const Value* value) const { return sources_.lookup(value); }

SmallVector<LoopVariable> ItemLoop::variables() const {
  SmallVector<LoopVariable> all;
  for (PHINode* variable : carried)
    all.push_back({variable->getIncomingValueForBlock(before), variable, variable->getIncomingValueForBlock(body)});
  for (Instruction* result : results)
    if (none_of(all, [&](const LoopVariable& each) { return each.last == result; }))
      all.push_back({nullptr, nullptr, result});
  return all;
}

}  // namespace lambent::compiler
