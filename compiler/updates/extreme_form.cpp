#include "ir/math_functions.hpp"
#include "ir/shared_update.hpp"
#include "updates/forms.hpp"

#include <llvm/IR/PatternMatch.h>

namespace lambent::compiler {
namespace {

using namespace llvm;
using namespace llvm::PatternMatch;
using detail::update_kind;

// Conversions keep the order of numbers, as long as they fit.
Value* without_conversions(Value* value) {
  while (isa<CastInst>(value) && !isa<BitCastInst>(value) && !cast<CastInst>(value)->getSrcTy()->isIntegerTy(1) &&
         !cast<CastInst>(value)->getSrcTy()->isPointerTy())
    value = cast<CastInst>(value)->getOperand(0);
  return value;
}

std::optional<long double> constant_number(const Value* value) {
  if (const auto* real = dyn_cast<ConstantFP>(value)) return real->getValueAPF().convertToDouble();
  const auto* whole = dyn_cast<ConstantInt>(value);
  return whole && whole->getBitWidth() <= 64 ? std::optional<long double>(whole->getSExtValue()) : std::nullopt;
}

bool is_same_number(Value* some, Value* other) {
  return without_conversions(some) == without_conversions(other) ||
         (constant_number(some) && constant_number(some) == constant_number(other));
}

// A test that `candidate` beats `record`, which is the place's value.
struct Win {
  CmpInst* test;
  Value* candidate;
  Value* record;
  bool is_least;
};

class ExtremeChain {
 public:
  ExtremeChain(const Place& place, const Influence& influence, Places& places)
      : place_(place), influence_(influence), dominators_(places.analyses.dominators) {}

  std::optional<Extreme> find() {
    for (StoreInst* store : place_.stores)
      if (!is_no_worse(store->getValueOperand(), wins_in(store->getParent()))) return std::nullopt;
    if (!kind_) return std::nullopt;
    bool uses_only_known_tests = all_of(influence_.values, [&](Instruction* value) {
      if (isa<CmpInst>(value)) return tests_.contains(value);
      return value->getType()->isIntegerTy(1) || isa<CastInst>(value) || records_.contains(value);
    });
    bool stores_only_candidates = all_of(place_.stores, [&](StoreInst* store) {
      return !influence_.deciders.contains(store->getParent()) || !influence_.has(store->getValueOperand());
    });
    return Extreme{*kind_, is_plain_ && uses_only_known_tests && stores_only_candidates && !influence_.escapes};
  }

 private:
  using Wins = SmallVector<Win, 2>;

  void add_wins(Value* condition, bool holds, Wins& wins) const {
    Value* left = nullptr;
    Value* right = nullptr;
    if (match(condition, m_Not(m_Value(left)))) return add_wins(left, !holds, wins);
    if (holds ? match(condition, m_LogicalAnd(m_Value(left), m_Value(right)))
              : match(condition, m_LogicalOr(m_Value(left), m_Value(right)))) {
      add_wins(left, holds, wins);
      return add_wins(right, holds, wins);
    }
    auto* test = dyn_cast<CmpInst>(condition);
    if (!test || influence_.has(test->getOperand(0)) == influence_.has(test->getOperand(1))) return;
    unsigned record = influence_.has(test->getOperand(0)) ? 0 : 1;
    CmpInst::Predicate predicate = holds ? test->getPredicate() : test->getInversePredicate();
    if (record == 0) predicate = CmpInst::getSwappedPredicate(predicate);
    if (isa<FCmpInst>(test)) predicate = CmpInst::getOrderedPredicate(predicate);
    predicate = CmpInst::getStrictPredicate(predicate);
    bool is_least = is_contained({CmpInst::ICMP_SLT, CmpInst::ICMP_ULT, CmpInst::FCMP_OLT}, predicate);
    if (is_least || is_contained({CmpInst::ICMP_SGT, CmpInst::ICMP_UGT, CmpInst::FCMP_OGT}, predicate))
      wins.push_back({test, test->getOperand(1 - record), test->getOperand(record), is_least});
  }

  void add_wins_on_edge(BasicBlock* from, BasicBlock* to, Wins& wins) const {
    auto* branch = dyn_cast<BranchInst>(from->getTerminator());
    if (branch && branch->isConditional() && branch->getSuccessor(0) != branch->getSuccessor(1))
      add_wins(branch->getCondition(), branch->getSuccessor(0) == to, wins);
  }

  Wins wins_in(BasicBlock* block) const {
    Wins wins;
    for (BranchInst* branch : influence_.deciders.lookup(block))
      for (BasicBlock* next : branch->successors())
        if (dominators_.dominates(BasicBlockEdge(branch->getParent(), next), block))
          add_wins_on_edge(branch->getParent(), next, wins);
    return wins;
  }

  // The order is that of the place's own type, which the first conversion of its value tells.
  bool agrees(bool is_least, Value* record, bool compares_signed) {
    for (; isa<CastInst>(record) && influence_.has(record); record = cast<CastInst>(record)->getOperand(0)) {
      if (isa<ZExtInst, UIToFPInst>(record)) compares_signed = false;
      if (isa<SIToFPInst>(record)) compares_signed = true;
    }
    update_kind kind = is_least ? update_kind::float_min : update_kind::float_max;
    if (place_.where.type->isIntegerTy() && compares_signed)
      kind = is_least ? update_kind::signed_min : update_kind::signed_max;
    else if (place_.where.type->isIntegerTy())
      kind = is_least ? update_kind::unsigned_min : update_kind::unsigned_max;
    return kind == (kind_ ? *kind_ : kind_.emplace(kind));
  }

  // Whether `value` is at least as good as what the place held, given some tests.
  bool is_no_worse(Value* value, const Wins& wins) {
    if (influence_.has(value)) return is_record(value);
    const Win* win = find_if(wins, [&](const Win& each) { return is_same_number(each.candidate, value); });
    if (win == wins.end() || !is_record(win->record)) return false;
    tests_.insert(win->test);
    is_plain_ &= all_of(wins, [&](const Win& each) { return is_same_number(each.candidate, value); });
    return agrees(win->is_least, win->record, win->test->isSigned());
  }

  bool is_record(Value* value) {
    if (!influence_.has(value)) return false;
    auto* instruction = cast<Instruction>(value);
    if (!records_.insert(instruction).second || is_contained(place_.loads, instruction)) return true;
    if (auto* conversion = dyn_cast<CastInst>(instruction))
      return keeps_every_value(*conversion) && is_record(conversion->getOperand(0));
    if (auto* choice = dyn_cast<SelectInst>(instruction))
      return all_of(std::array{true, false}, [&](bool holds) {
        Wins wins;
        add_wins(choice->getCondition(), holds, wins);
        return is_no_worse(holds ? choice->getTrueValue() : choice->getFalseValue(), wins);
      });
    if (auto* phi = dyn_cast<PHINode>(instruction))
      return all_of(phi->blocks(), [&](BasicBlock* from) {
        Wins wins = wins_in(from);
        add_wins_on_edge(from, phi->getParent(), wins);
        return is_no_worse(phi->getIncomingValueForBlock(from), wins);
      });
    return is_better_of_two(*instruction);
  }

  bool keeps_every_value(const CastInst& conversion) const {
    if (isa<BitCastInst>(conversion) || (place_.where.type->isFloatingPointTy() && conversion.getType()->isIntegerTy()))
      return false;
    return (conversion.getType()->isFloatingPointTy() && place_.where.type->isIntegerTy()) ||
           conversion.getType()->getPrimitiveSizeInBits() >= place_.where.type->getPrimitiveSizeInBits();
  }

  bool is_better_of_two(Instruction& call) {
    const MathFunction* math = math_function_of(call);
    const auto* whole = dyn_cast<MinMaxIntrinsic>(&call);
    if (!whole && (!math || (math->name != "fmin" && math->name != "fmax"))) return false;
    bool is_least = whole ? ICmpInst::isLT(whole->getPredicate()) : math->name == "fmin";
    return all_of(cast<CallInst>(call).args(), [&](Value* side) {
      return !influence_.has(side) || (is_record(side) && agrees(is_least, side, whole && whole->isSigned()));
    });
  }

  const Place& place_;
  const Influence& influence_;
  const DominatorTree& dominators_;
  std::optional<update_kind> kind_;
  SmallPtrSet<const Value*, 8> records_, tests_;
  bool is_plain_ = true;
};

}  // namespace

std::optional<Extreme> find_extreme(const Place& place, const Influence& influence, Places& places) {
  return ExtremeChain(place, influence, places).find();
}

}  // namespace lambent::compiler
