#include "analysis/conditions.hpp"

#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/IR/PatternMatch.h>

namespace lambent::compiler {

using namespace llvm;
using namespace llvm::PatternMatch;

// For `value` of the form `index + constant`, perhaps widened.
void IndexConditions::narrow(Value& value, CmpInst::Predicate predicate, Value& limit) {
  if (!value.getType()->isIntegerTy()) return;
  const SCEV* number = evolution_.getSCEV(&value);
  const SCEV* shift = evolution_.getZero(value.getType());
  if (const auto* sum = dyn_cast<SCEVAddExpr>(number); sum && isa<SCEVConstant>(sum->getOperand(0)))
    shift = sum->getOperand(0);
  const SCEV* widened = evolution_.getMinusSCEV(number, shift);
  const auto* unknown =
      dyn_cast<SCEVUnknown>(isa<SCEVZeroExtendExpr, SCEVSignExtendExpr>(widened) ? widened->operands()[0] : widened);
  const auto* index = unknown ? dyn_cast<Argument>(unknown->getValue()) : nullptr;
  if (!index || index->getArgNo() < first_index_) return;

  const SCEV* bound = evolution_.getSCEV(&limit);
  // An index must stay the same throughout every loop.
  auto varies = [](const SCEV* part) {
    return isa<SCEVAddRecExpr>(part) || (isa<SCEVUnknown>(part) && !isa<Argument>(cast<SCEVUnknown>(part)->getValue()));
  };
  if (SCEVExprContains(bound, varies)) return;
  if (predicate == CmpInst::ICMP_NE && bound->isZero()) predicate = CmpInst::ICMP_UGT;
  if (ICmpInst::isEquality(predicate)) return;
  bool is_upper = ICmpInst::isLT(predicate) || ICmpInst::isLE(predicate);
  if (CmpInst::isStrictPredicate(predicate))
    bound = evolution_.getAddExpr(bound, evolution_.getConstant(value.getType(), is_upper ? -1 : 1, /*isSigned=*/true));
  SCEVTypes kind =
      CmpInst::isSigned(predicate) ? (is_upper ? scSMinExpr : scSMaxExpr) : (is_upper ? scUMinExpr : scUMaxExpr);
  SmallVector<const SCEV*, 2> operands{apply(number), bound};
  narrowed_[index] = evolution_.getTruncateOrNoop(
      evolution_.getMinusSCEV(evolution_.getMinMaxExpr(kind, operands), shift), index->getType());
}

void IndexConditions::assume(Value& condition, bool holds) {
  Value* left = nullptr;
  Value* right = nullptr;
  if (holds ? match(&condition, m_LogicalAnd(m_Value(left), m_Value(right)))
            : match(&condition, m_LogicalOr(m_Value(left), m_Value(right)))) {
    assume(*left, holds);
    assume(*right, holds);
  } else if (auto* comparison = dyn_cast<ICmpInst>(&condition)) {
    CmpInst::Predicate predicate = holds ? comparison->getPredicate() : comparison->getInversePredicate();
    narrow(*comparison->getOperand(0), predicate, *comparison->getOperand(1));
    narrow(*comparison->getOperand(1), CmpInst::getSwappedPredicate(predicate), *comparison->getOperand(0));
  }
}

void IndexConditions::assume_reached(const BasicBlock& block, const DominatorTree& dominators) {
  constexpr unsigned max_branches = 16;
  const DomTreeNode* node = dominators.getNode(&block);
  for (unsigned count = 0; node && count < max_branches; node = node->getIDom(), ++count) {
    const auto* branch = dyn_cast<BranchInst>(node->getBlock()->getTerminator());
    if (!branch || !branch->isConditional()) continue;
    for (unsigned side : {0, 1})
      if (dominators.dominates(BasicBlockEdge(node->getBlock(), branch->getSuccessor(side)), &block))
        assume(*branch->getCondition(), side == 0);
  }
}

const SCEV* IndexConditions::apply(const SCEV* number) {
  return narrowed_.empty() ? number : SCEVParameterRewriter::rewrite(number, evolution_, narrowed_);
}

}  // namespace lambent::compiler
