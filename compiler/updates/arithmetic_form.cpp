#include "ir/math_functions.hpp"
#include "updates/forms.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/PatternMatch.h>

namespace lambent::compiler {
namespace {

using namespace llvm;
using detail::update_kind;

// What an operation does to its operand at `position`.
std::optional<update_kind> effect_on(const Instruction& operation, unsigned position) {
  auto only_at = [&](unsigned wanted, update_kind kind) {
    return position == wanted ? std::optional(kind) : std::nullopt;
  };
  switch (operation.getOpcode()) {
    case Instruction::Add: return update_kind::add;
    case Instruction::Sub: return only_at(0, update_kind::add);
    case Instruction::Mul: return update_kind::multiply;
    case Instruction::Shl: return only_at(0, update_kind::multiply);
    case Instruction::And: return update_kind::bit_and;
    case Instruction::Or: return update_kind::bit_or;
    case Instruction::Xor: return update_kind::bit_xor;
    case Instruction::FAdd: return update_kind::float_add;
    case Instruction::FSub: return only_at(0, update_kind::float_add);
    case Instruction::FMul: return update_kind::float_multiply;
    case Instruction::FDiv: return only_at(0, update_kind::float_multiply);
    default: break;
  }
  const MathFunction* math = math_function_of(operation);
  bool is_fused =
      (math && math->name == "fma") || PatternMatch::match(&operation, PatternMatch::m_Intrinsic<Intrinsic::fmuladd>());
  return is_fused ? only_at(2, update_kind::float_add) : std::nullopt;
}

bool is_zero_or_one(const Value* value, const DataLayout& layout) {
  return value->getType()->isIntegerTy() && computeKnownBits(value, layout).countMaxActiveBits() <= 1;
}

class ArithmeticChain {
 public:
  ArithmeticChain(const Place& place, const Influence& influence)
      : influence_(influence), is_bool_(holds_a_bool(place)), bits_(8 * *place.where.size) {}

  bool add(const Instruction& link) {
    auto carries = [&](const Value* operand) { return influence_.has(operand) || isa<UndefValue>(operand); };
    if (isa<PHINode, FreezeInst>(link)) return all_of(link.operands(), carries);
    if (isa<SelectInst>(link)) return !carries(link.getOperand(0)) && all_of(drop_begin(link.operands()), carries);
    if (isa<BitCastInst>(link)) return link.getType()->getPrimitiveSizeInBits() == bits_;
    if (isa<ZExtInst, SExtInst, TruncInst, FPExtInst, FPTruncInst>(link))
      return is_bool_ ? !isa<SExtInst>(link) : link.getType()->getPrimitiveSizeInBits() >= bits_;
    if (count_if(link.operands(), [&](const Value* operand) { return influence_.has(operand); }) != 1) return false;
    if (const auto* test = dyn_cast<ICmpInst>(&link)) return is_bool_ && is_parity_test(*test);
    std::optional<update_kind> effect = effect_on(link, find_if(link.operands(), carries)->getOperandNo());
    return effect && (!is_bool_ || *effect == update_kind::bit_xor) && agrees(*effect);
  }

  std::optional<update_kind> kind;

 private:
  bool agrees(update_kind another) { return another == (kind ? *kind : kind.emplace(another)); }

  // C++ turns a number back into a bool with `!= 0`, which like `!=` between bools is an exclusive or.
  bool is_parity_test(const ICmpInst& test) {
    return test.isEquality() && agrees(update_kind::bit_xor) &&
           all_of(test.operands(), [&](const Value* side) { return is_zero_or_one(side, test.getDataLayout()); });
  }

  const Influence& influence_;
  bool is_bool_;
  std::uint64_t bits_;
};

}  // namespace

bool holds_a_bool(const Place& place) {
  return *place.where.size == 1 && all_of(place.loads, [](const LoadInst* load) {
    return all_of(load->users(),
                  [](const User* user) { return isa<TruncInst>(user) && user->getType()->isIntegerTy(1); });
  });
}

std::optional<update_kind> find_arithmetic(const Place& place, const Influence& influence) {
  if (influence.escapes || !influence.deciders.empty()) return std::nullopt;
  ArithmeticChain chain(place, influence);
  for (const Instruction* link : influence.values)
    if (!is_contained(place.loads, link) && !chain.add(*link)) return std::nullopt;
  return chain.kind;
}

}  // namespace lambent::compiler
