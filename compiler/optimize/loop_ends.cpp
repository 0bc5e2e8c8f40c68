#include "optimize/loop_ends.hpp"

#include "ir/loop_analyses.hpp"

#include <llvm/IR/PatternMatch.h>

namespace lambent::compiler {
namespace {

using namespace llvm;
using namespace llvm::PatternMatch;

// In a type where nothing wraps, so that the terms of its sums can cancel.
const SCEV* exactly(Value* number, ScalarEvolution& evolution, unsigned depth = 4) {
  Value *left = nullptr, *right = nullptr;
  if (depth != 0 && match(number, m_NSWAdd(m_Value(left), m_Value(right))))
    return evolution.getAddExpr(exactly(left, evolution, depth - 1), exactly(right, evolution, depth - 1));
  if (depth != 0 && match(number, m_NSWSub(m_Value(left), m_Value(right))))
    return evolution.getMinusSCEV(exactly(left, evolution, depth - 1), exactly(right, evolution, depth - 1));
  return evolution.getSignExtendExpr(evolution.getSCEV(number),
                                     cast<IntegerType>(number->getType())->getExtendedType());
}

void end_at_equality(const Loop& loop, ScalarEvolution& evolution) {
  ICmpInst* test = loop.getLoopLatch() ? loop.getLatchCmpInst() : nullptr;
  if (!test || !test->isSigned() || !test->hasOneUse() || !loop.getLoopPredecessor() ||
      !test->getOperand(0)->getType()->isIntegerTy() || !loop.isLoopInvariant(test->getOperand(1)))
    return;
  const bool stays_if = loop.getLoopLatch()->getTerminator()->getSuccessor(0) == loop.getHeader();
  const CmpInst::Predicate stays = stays_if ? test->getPredicate() : test->getInversePredicate();
  if (!CmpInst::isStrictPredicate(stays)) return;
  const int stride = stays == CmpInst::ICMP_SLT ? 1 : -1;
  for (PHINode& counter : loop.getHeader()->phis()) {
    Value* next = counter.getIncomingValueForBlock(loop.getLoopLatch());
    const APInt* step = nullptr;
    if (!is_contained<Value*>({&counter, next}, test->getOperand(0)) ||
        !match(next, m_Add(m_Specific(&counter), m_APInt(step))) || step->trySExtValue() != stride)
      continue;
    const SCEV *first = exactly(counter.getIncomingValueForBlock(loop.getLoopPredecessor()), evolution),
               *end = exactly(test->getOperand(1), evolution);
    const SCEV* gap = stride == 1 ? evolution.getMinusSCEV(end, first) : evolution.getMinusSCEV(first, end);
    if (evolution.getSignedRangeMin(evolution.applyLoopGuards(gap, &loop)).sge(test->getOperand(0) == next ? 1 : 0))
      return test->setPredicate(stays_if ? CmpInst::ICMP_NE : CmpInst::ICMP_EQ);
  }
}

}  // namespace

void end_loops_at_equality(Function& item) {
  LoopAnalyses analyses(item);
  for (const Loop* loop : analyses.loops.getLoopsInPreorder()) end_at_equality(*loop, analyses.evolution);
}

}  // namespace lambent::compiler
