#include "backends/cpu/vector/borders.hpp"

#include "backends/cpu/vector/tuning.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

namespace lambent::compiler::cpu {
namespace {

using namespace llvm;

bool has_bound(const Instruction& instruction) {
  return isa<ICmpInst, MinMaxIntrinsic>(instruction) || instruction.isIntDivRem();
}

std::optional<Border> border_at(Instruction& instruction, ShapeOf shape_of) {
  if (!has_bound(instruction)) return std::nullopt;
  Value *moving = instruction.getOperand(0), *bound = instruction.getOperand(1);
  if (shape_of(moving).is_uniform() && !instruction.isIntDivRem()) std::swap(moving, bound);
  Shape shape = shape_of(moving);
  const bool bound_moves = shape_of(bound) == shape && !instruction.isIntDivRem();
  // In a narrower type, a vector could wrap all the way round.
  if (shape.kind != Shape::linear || shape.stride == 0 || !(shape_of(bound).is_uniform() || bound_moves) ||
      !(moving->getType()->isIntegerTy(32) || moving->getType()->isIntegerTy(64)))
    return std::nullopt;
  if (const auto* divisor = dyn_cast<ConstantInt>(bound); divisor && instruction.isIntDivRem())
    if (divisor->getSExtValue() < tuning::shortest_constant_run * std::abs(shape.stride)) return std::nullopt;
  return Border{&instruction, moving, bound, shape.stride, bound_moves};
}

// Where a 32-bit number that becomes an address would wrap.
std::optional<Border> wrap_at(Instruction& instruction, ShapeOf shape_of) {
  if (!isa<SExtInst, ZExtInst>(instruction) || !instruction.getOperand(0)->getType()->isIntegerTy(32) ||
      !instruction.getType()->isIntegerTy(64) || infer_shape(instruction, shape_of).kind == Shape::linear)
    return std::nullopt;
  Value* moving = instruction.getOperand(0);
  Shape shape = shape_of(moving);
  if (shape.kind != Shape::linear || shape.stride == 0) return std::nullopt;
  return Border{&instruction, moving, moving, shape.stride};
}

class BorderSearch {
 public:
  BorderSearch(const Divergence& item, ArrayRef<CountedLoop> loops)
      : item_(item), entry_values_(find_entry_values(item.function())) {
    for (BasicBlock* block : item.schedule().order()) {
      for (const CountedLoop& loop : loops)
        if (loop.header == block) enter(loop);
      for (Instruction& instruction : *block) {
        if (found.all.size() == tuning::max_borders) return;
        entry_values_.contains(&instruction) ? visit_entry_value(instruction) : visit_in_loop(instruction);
      }
    }
  }

  Shape operator()(const Value* value) const { return assumed_.contains(value) ? assumed_.at(value) : item_(value); }

  Borders found;

 private:
  struct Growth {
    const CountedLoop* loop = nullptr;
    std::int64_t per_step = 0;
  };

  void enter(const CountedLoop& loop) {
    if (!(*this)(loop.repeats).is_uniform()) return;
    if (item_.branches_apart(*loop.exit->getParent())) found.even_loops.push_back(&loop);
    for (const auto& [variable, first, stride] : loop.counters) {
      const Shape shape = (*this)(first);
      assumed_[variable] = shape;
      growths_[variable] = {&loop, stride};
    }
  }

  // Returns whether the result keeps moving.
  bool add(const Border& border) {
    found.all.push_back(border);
    const bool keeps_moving = isa<MinMaxIntrinsic, CastInst>(border.instruction) || border.is_remainder();
    assumed_[border.instruction] = {Shape::linear, keeps_moving ? border.stride : 0};
    return keeps_moving;
  }

  void visit_entry_value(Instruction& instruction) {
    std::optional<Border> border = border_at(instruction, *this);
    if (!border) border = wrap_at(instruction, *this);
    const Shape shape = infer_shape(instruction, *this);
    assumed_[&instruction] = shape;
    if (border) add(*border);
  }

  // For what follows from entry values and the counters of one loop.
  void visit_in_loop(Instruction& instruction) {
    const CountedLoop* loop = nullptr;
    for (const Value* operand : instruction.operands()) {
      if (is_known_at_entry(*operand, entry_values_)) continue;
      const CountedLoop* own = growths_.lookup(operand).loop;
      if (!own || (loop && loop != own)) return;
      loop = own;
    }
    if (!loop || (loop->exit->getCondition() == &instruction && instruction.hasOneUse())) return;
    auto along_steps = [&](const Value* value) { return Shape{Shape::linear, growths_.lookup(value).per_step}; };
    if (std::optional<std::int64_t> per_step = linear_stride(instruction, along_steps)) {
      const Shape shape = infer_shape(instruction, *this);
      assumed_[&instruction] = shape;
      growths_[&instruction] = {loop, *per_step};
      return;
    }
    std::optional<Border> border = border_at(instruction, *this);
    if (!border || border->bound_moves || growths_.contains(border->bound)) return;
    border->loop = loop;
    border->per_step = growths_.at(border->moving).per_step;
    if (std::abs(border->per_step) <= max_border_growth && add(*border))
      growths_[&instruction] = {loop, border->per_step};
  }

  const Divergence& item_;
  EntryValues entry_values_;
  DenseMap<const Value*, Shape> assumed_;
  DenseMap<const Value*, Growth> growths_;
};

}  // namespace

bool Border::is_remainder() const {
  return instruction->getOpcode() == Instruction::SRem || instruction->getOpcode() == Instruction::URem;
}

bool Border::is_equality() const { return isa<ICmpInst>(instruction) && cast<ICmpInst>(instruction)->isEquality(); }

bool Border::is_signed() const {
  if (const auto* comparison = dyn_cast<ICmpInst>(instruction)) return !comparison->isUnsigned();
  if (const auto* clamp = dyn_cast<MinMaxIntrinsic>(instruction)) return clamp->isSigned();
  if (isa<SExtInst>(instruction)) return true;
  return instruction->getOpcode() == Instruction::SDiv || instruction->getOpcode() == Instruction::SRem;
}

bool may_have_borders_in_loops(const Divergence& item) {
  return any_of(instructions(item.function()), [&](const Instruction& each) {
    return has_bound(each) && !item(&each).is_uniform() && item.schedule().loops().getLoopFor(each.getParent()) &&
           item(each.getOperand(0)).has_stride() && item(each.getOperand(1)).has_stride();
  });
}

Borders find_borders(const Divergence& item, ArrayRef<CountedLoop> loops) { return BorderSearch(item, loops).found; }

}  // namespace lambent::compiler::cpu
