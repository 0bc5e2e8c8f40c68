#include "backends/gpu/window.hpp"

#include "analysis/work.hpp"
#include "optimize/straight_code.hpp"
#include "versions/llvm.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/PatternMatch.h>

namespace lambent::compiler::gpu {
namespace {

using namespace llvm;
using namespace llvm::PatternMatch;

// What a number grows by, in the wrapping arithmetic of its width.
struct Slope {
  std::uint64_t per_item = 0, per_step = 0;
  // Whether it grows so without wrapping, when read with a sign, and without one.
  bool holds_signed = true, holds_unsigned = true;

  Slope times(std::int64_t factor) const {
    return {per_item * factor, per_step * factor, holds_signed, holds_unsigned};
  }
  Slope plus(const Slope& other) const {
    return {per_item + other.per_item, per_step + other.per_step, holds_signed && other.holds_signed,
            holds_unsigned && other.holds_unsigned};
  }
  Slope limited(bool if_signed, bool if_unsigned) const {
    return {per_item, per_step, holds_signed && if_signed, holds_unsigned && if_unsigned};
  }
  Slope after(const Value& operation) const {
    const auto* flags = dyn_cast<OverflowingBinaryOperator>(&operation);
    return flags ? limited(flags->hasNoSignedWrap(), flags->hasNoUnsignedWrap()) : *this;
  }
};

struct Motion {
  bool with_items = false, with_steps = false;
  bool slides = true;  // it follows from the sum of the index and the step, or backwards from their difference
  std::optional<Slope> slope = Slope{};
};

class Motions {
 public:
  Motions(const ItemLoop& loop, const Argument& index, bool backwards) : loop_(loop), backwards_(backwards) {
    motions_[&index] = along({1, 0, index.getRange().has_value(), true});
    for (const BasicBlock* block : ReversePostOrderTraversal(loop.body->getParent()))
      for (const Instruction& instruction : *block) {
        const Motion motion = infer(instruction);
        motions_[&instruction] = motion;
      }
  }

  Motion operator()(const Value* value) const { return motions_.lookup(value); }

 private:
  Motion along(const Slope& slope) const {
    return {slope.per_item != 0, slope.per_step != 0, slope.per_step == (backwards_ ? -slope.per_item : slope.per_item),
            slope};
  }

  Motion infer(const Instruction& instruction) const {
    if (loop_.counters.contains(&instruction)) return of_counter(cast<PHINode>(instruction));
    if (!follows_from_operands(instruction)) return {true, true, false, std::nullopt};
    Motion motion;
    bool has_slopes = true;
    for (const Motion& operand : map_range(instruction.operand_values(), std::cref(*this))) {
      motion.with_items |= operand.with_items;
      motion.with_steps |= operand.with_steps;
      motion.slides &= operand.slides;
      has_slopes &= operand.slope.has_value();
    }
    if (!motion.with_items && !motion.with_steps) return {};
    if (const auto* test = dyn_cast<ICmpInst>(&instruction); test && has_slopes)
      motion.slides |= difference_slides(*test);
    motion.slope = has_slopes ? slope_of(instruction) : std::nullopt;
    return motion.slope ? along(*motion.slope) : motion;
  }

  // As in `k <= i`.
  bool difference_slides(const ICmpInst& test) const {
    const Slope gap = (*this)(test.getOperand(0)).slope->plus((*this)(test.getOperand(1)).slope->times(-1));
    return along(gap).slides && (test.isEquality() || (test.isSigned() ? gap.holds_signed : gap.holds_unsigned));
  }

  Motion of_counter(const PHINode& counter) const {
    const auto [first, stride] = loop_.counters.parts_of(&counter);
    const Motion start = (*this)(first);
    const auto* constant = dyn_cast<ConstantInt>(stride);
    if (!start.slope || !constant || constant->getBitWidth() > 64)
      return {start.with_items || (*this)(stride).with_items, true, false, std::nullopt};
    const Value* next = counter.getIncomingValueForBlock(loop_.body);
    const bool adds = match(next, m_Add(m_Specific(&counter), m_Specific(constant)));
    const Slope step{0, std::uint64_t(constant->getSExtValue()), adds, adds && !constant->isNegative()};
    return along(start.slope->plus(step).after(*next));
  }

  // Its operands have slopes.
  std::optional<Slope> slope_of(const Instruction& instruction) const {
    if (!instruction.getType()->isIntOrPtrTy() || instruction.getType()->getScalarSizeInBits() > 64)
      return std::nullopt;
    auto operand = [&](unsigned number) { return *(*this)(instruction.getOperand(number)).slope; };
    const APInt* constant = nullptr;
    if (match(&instruction, m_AddLike(m_Value(), m_Value()))) return operand(0).plus(operand(1)).after(instruction);
    if (match(&instruction, m_Sub(m_Value(), m_Value())))
      return operand(0).plus(operand(1).times(-1)).after(instruction);
    if (match(&instruction, m_Not(m_Value()))) return operand(0).times(-1);
    if (match(&instruction, m_Mul(m_Value(), m_APInt(constant))))
      return operand(0).times(constant->getSExtValue()).limited(true, !constant->isNegative()).after(instruction);
    if (match(&instruction, m_Shl(m_Value(), m_APInt(constant))) && constant->ult(32))
      return operand(0).times(std::int64_t{1} << constant->getZExtValue()).after(instruction);
    if (isa<TruncInst>(instruction))
      return operand(0).limited(instruction.hasNoSignedWrap(), instruction.hasNoUnsignedWrap());
    if (match(&instruction, m_SExtLike(m_Value())) && operand(0).holds_signed)
      return Slope{operand(0).per_item, operand(0).per_step, true, isa<ZExtInst>(instruction)};
    if (isa<ZExtInst>(instruction) && operand(0).holds_unsigned) return Slope{operand(0).per_item, operand(0).per_step};
    const auto* address = dyn_cast<GetElementPtrInst>(&instruction);
    OffsetTerms terms;
    APInt offset(64, 0);
    if (!address || !address->collectOffset(address->getDataLayout(), 64, terms, offset)) return std::nullopt;
    Slope sum = operand(0).limited(false, false);
    for (const auto& [term, scale] : terms) {
      if (!term->getType()->isIntegerTy(64)) return std::nullopt;
      sum = sum.plus((*this)(term).slope->times(scale.getSExtValue()));
    }
    return sum;
  }

  const ItemLoop& loop_;
  bool backwards_;
  DenseMap<const Value*, Motion> motions_;
};

// The one that changes a variable, as in `inside ? sum + x : sum`.
bool likely_answer(const Value& test) {
  return none_of(test.users(), [&](const User* user) {
    return match(user, m_Select(m_Specific(&test), m_Value(), m_Value())) &&
           isa<PHINode, Constant>(user->getOperand(1)) && !isa<Constant>(user->getOperand(2));
  });
}

std::optional<Window> sort_values(const ItemLoop& loop, const Motions& motion_of) {
  Window window;
  auto is_shared = [&](Value* value) {
    if (!motion_of(value).with_items) return true;
    if (!loop.computes(value)) return false;
    if (motion_of(value).slides) {
      if (value->getType()->isIntegerTy(1))
        window.tests.try_emplace(value, likely_answer(*value));
      else
        window.sliding.insert(value);
      return true;
    }
    auto* load = dyn_cast<LoadInst>(value);
    if (!load) return false;
    const auto [address, condition] = look_through_guard(load->getPointerOperand());
    if (!condition || motion_of(address).with_items || !motion_of(condition).slides) return false;
    window.guarded.insert(load);
    window.tests[condition] = cast<SelectInst>(load->getPointerOperand())->getTrueValue() == address;
    return true;
  };
  std::optional<OwnWork> work = find_own_work(loop, is_shared);
  if (!work) return std::nullopt;
  static_cast<OwnWork&>(window) = std::move(*work);
  for (PHINode& phi : loop.body->phis())
    if (!motion_of(phi.getIncomingValueForBlock(loop.body)).with_items && !motion_of(&phi).with_items)
      window.counters.push_back(&phi);
  return window.sliding.empty() && window.tests.empty() ? std::nullopt : std::optional(std::move(window));
}

}  // namespace

unsigned Window::cost() const {
  unsigned sum = 0;
  for (const Instruction* each : own) sum += gpu_cost_of(*each);
  return sum;
}

std::optional<Window> find_window(const ItemLoop& loop, const Argument& index) {
  for (const bool backwards : {false, true}) {
    std::optional<Window> window = sort_values(loop, Motions(loop, index, backwards));
    if (!window) continue;
    window->runs_backwards = backwards;
    return window;
  }
  return std::nullopt;
}

}  // namespace lambent::compiler::gpu
