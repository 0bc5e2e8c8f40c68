#include "analysis/guards.hpp"

#include <llvm/IR/PatternMatch.h>

namespace lambent::compiler {

using namespace llvm;
using namespace llvm::PatternMatch;

bool GuardWriter::outlives_its_loop(const SCEV* number, const BasicBlock& block) {
  return SCEVExprContains(number, [&](const SCEV* part) {
    return isa<SCEVAddRecExpr>(part) && !cast<SCEVAddRecExpr>(part)->getLoop()->contains(&block);
  });
}

GuardWriter::Path GuardWriter::path_to(const BasicBlock& block) {
  SmallVector<const DomTreeNode*> unknown;
  const DomTreeNode* node = analyses_.dominators.getNode(&block);
  for (; node && node->getIDom() && !paths_.contains(node->getBlock()); node = node->getIDom()) unknown.push_back(node);
  Path path = node ? paths_.lookup(node->getBlock()) : Path{-1, false};
  for (const DomTreeNode* next : reverse(unknown)) {
    // What follows a loop has nothing to do with the tests inside it.
    const DomTreeNode* from = next->getIDom();
    for (const DomTreeNode* earlier = from; earlier && followers_.dominates(next->getBlock(), earlier->getBlock());
         earlier = earlier->getIDom()) {
      from = earlier;
      const Loop* loop = analyses_.loops.getLoopFor(earlier->getBlock());
      if (!loop || loop->contains(next->getBlock())) break;
    }
    path = paths_[next->getBlock()] =
        continue_path(paths_.lookup(from->getBlock()), *from->getBlock(), *next->getBlock());
  }
  return path;
}

GuardWriter::Path GuardWriter::continue_path(Path path, const BasicBlock& from, const BasicBlock& to) {
  if (followers_.dominates(&to, &from)) {
    // An iteration may go round again, or leave, before it gets there.
    const Loop* loop = analyses_.loops.getLoopFor(&to);
    if (loop && loop->getHeader() != &to && isa<SCEVCouldNotCompute>(analyses_.evolution.getBackedgeTakenCount(loop)))
      path.is_certain = false;
    return path;
  }
  const auto* branch = dyn_cast<BranchInst>(from.getTerminator());
  if (branch && branch->isConditional())
    for (unsigned side : {0, 1})
      if (analyses_.dominators.dominates(BasicBlockEdge(&from, branch->getSuccessor(side)), &to)) {
        add_condition(path, *branch->getCondition(), side == 0, to);
        return path;
      }
  path.is_certain = false;
  return path;
}

void GuardWriter::add_condition(Path& path, Value& condition, bool holds, const BasicBlock& to) {
  Value* left = nullptr;
  Value* right = nullptr;
  if (match(&condition, m_CombineOr(m_Not(m_Value(left)), m_Freeze(m_Value(left)))))
    return add_condition(path, *left, holds == isa<FreezeInst>(condition), to);
  if (holds ? match(&condition, m_LogicalAnd(m_Value(left), m_Value(right)))
            : match(&condition, m_LogicalOr(m_Value(left), m_Value(right)))) {
    add_condition(path, *left, holds, to);
    return add_condition(path, *right, holds, to);
  }
  if (auto* comparison = dyn_cast<ICmpInst>(&condition))
    return add_comparison(path, holds ? comparison->getPredicate() : comparison->getInversePredicate(),
                          comparison->getOperand(0), comparison->getOperand(1), to);
  add_comparison(path, holds ? CmpInst::ICMP_NE : CmpInst::ICMP_EQ, &condition,
                 ConstantInt::getFalse(condition.getType()), to);
}

void GuardWriter::add_comparison(Path& path, CmpInst::Predicate predicate, Value* left, Value* right,
                                 const BasicBlock& to) {
  if (ICmpInst::isGT(predicate) || ICmpInst::isGE(predicate))
    return add_comparison(path, CmpInst::getSwappedPredicate(predicate), right, left, to);
  SmallVector<std::int32_t, 2> sides;
  for (Value* side : {left, right}) {
    if (!side->getType()->isIntegerTy() || side->getType()->getIntegerBitWidth() > 64) break;
    const SCEV* number = analyses_.evolution.getSCEV(side);
    if (outlives_its_loop(number, to)) break;
    if (Step step = writer_.exact(number, /*is_signed=*/true); !writer_.is_guess(step)) sides.push_back(step);
  }
  if (sides.size() != 2) {
    path.is_certain = false;
    return;
  }
  using enum detail::guard_test;
  detail::guard_test test = predicate == CmpInst::ICMP_EQ ? equal : unequal;
  if (CmpInst::isSigned(predicate)) test = ICmpInst::isLT(predicate) ? less : at_most;
  if (CmpInst::isUnsigned(predicate)) test = ICmpInst::isLT(predicate) ? unsigned_less : unsigned_at_most;
  guards.push_back({sides[0], sides[1], test, path.last_guard});
  path.last_guard = std::int32_t(guards.size() - 1);
}

}  // namespace lambent::compiler
