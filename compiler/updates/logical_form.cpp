#include "updates/forms.hpp"

#include "versions/llvm.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/PatternMatch.h>

namespace lambent::compiler {
namespace {

using namespace llvm;
using namespace llvm::PatternMatch;

constexpr unsigned deepest_logic = 32;

// Follows the kernel as far as it can, supposing that the place holds zero or that it does not.
class Supposition {
 public:
  Supposition(const Place& place, const Influence& influence, const DominatorTree& dominators, bool truth)
      : place_(place), influence_(influence), dominators_(dominators), truth_(truth) {}

  bool lasts() {
    return all_of(place_.stores, [&](StoreInst* store) {
      return !may_reach(store->getParent(), 0) || truth_of(store->getValueOperand(), 0) == truth_;
    });
  }

 private:
  using Truth = std::optional<bool>;

  bool may_take(BasicBlock* from, BasicBlock* to, unsigned depth) {
    auto* branch = dyn_cast<BranchInst>(from->getTerminator());
    Truth condition = branch && branch->isConditional() ? truth_of(branch->getCondition(), depth + 1) : Truth();
    return !condition || branch->getSuccessor(*condition ? 0 : 1) == to;
  }

  bool may_reach(BasicBlock* block, unsigned depth) {
    return all_of(influence_.deciders.lookup(block), [&](BranchInst* branch) {
      return all_of(branch->successors(), [&](BasicBlock* next) {
        return !dominators_.dominates(BasicBlockEdge(branch->getParent(), next), block) ||
               may_take(branch->getParent(), next, depth);
      });
    });
  }

  Truth truth_of(Value* value, unsigned depth) {
    if (const auto* constant = dyn_cast<ConstantInt>(value)) return !constant->isZero();
    if (!influence_.has(value) || depth > deepest_logic) return std::nullopt;
    if (auto known = known_.find(value); known != known_.end()) return known->second;
    known_[value] = std::nullopt;
    Truth truth = compute(*cast<Instruction>(value), depth + 1);
    return known_[value] = truth;
  }

  Truth compute(Instruction& instruction, unsigned depth) {
    if (is_contained(place_.loads, &instruction)) return truth_;
    auto operand = [&](unsigned position) { return truth_of(instruction.getOperand(position), depth); };
    auto opposite = [](Truth truth) { return truth ? Truth(!*truth) : truth; };
    MatchedPredicate predicate{};
    if (match(&instruction, m_ICmp(predicate, m_Value(), m_Zero())) && ICmpInst::isEquality(predicate))
      return predicate == ICmpInst::ICMP_NE ? operand(0) : opposite(operand(0));
    if (instruction.getType()->isIntegerTy(1) && match(&instruction, m_Not(m_Value()))) return opposite(operand(0));
    switch (instruction.getOpcode()) {
      case Instruction::Trunc:
        return is_contained(place_.loads, instruction.getOperand(0)) || operand(0) == false ? operand(0) : Truth();
      case Instruction::ZExt:
      case Instruction::SExt:
      case Instruction::Freeze: return operand(0);
      case Instruction::Mul:
      case Instruction::And: return operand(0) == false || operand(1) == false ? Truth(false) : Truth();
      case Instruction::Or: return operand(0) == true || operand(1) == true ? Truth(true) : Truth();
      case Instruction::Select:
        if (Truth condition = operand(0)) return operand(*condition ? 1 : 2);
        return operand(1) == operand(2) ? operand(1) : Truth();
      case Instruction::PHI: return truth_of_phi(cast<PHINode>(instruction), depth);
      default: return std::nullopt;
    }
  }

  Truth truth_of_phi(PHINode& phi, unsigned depth) {
    SmallVector<Truth, 2> truths;
    for (BasicBlock* from : phi.blocks())
      if (may_reach(from, depth) && may_take(from, phi.getParent(), depth))
        truths.push_back(truth_of(phi.getIncomingValueForBlock(from), depth));
    return !truths.empty() && all_equal(truths) ? truths.front() : Truth();
  }

  const Place& place_;
  const Influence& influence_;
  const DominatorTree& dominators_;
  bool truth_;
  DenseMap<const Value*, Truth> known_;
};

bool is_only_tested(const LoadInst* load) {
  return all_of(load->users(), [](const User* user) {
    MatchedPredicate predicate{};
    return match(user, m_ICmp(predicate, m_Value(), m_Zero())) && ICmpInst::isEquality(predicate);
  });
}

}  // namespace

std::optional<bool> find_lasting_truth(const Place& place, const Influence& influence, Places& places) {
  auto stores_a_truth = [](const StoreInst* store) {
    return computeKnownBits(store->getValueOperand(), store->getDataLayout()).countMaxActiveBits() <= 1;
  };
  if (influence.escapes || !place.where.type->isIntegerTy() || !all_of(place.stores, stores_a_truth) ||
      !(holds_a_bool(place) || all_of(place.loads, is_only_tested)))
    return std::nullopt;
  for (bool truth : {false, true})
    if (Supposition(place, influence, places.analyses.dominators, truth).lasts()) return truth;
  return std::nullopt;
}

}  // namespace lambent::compiler
