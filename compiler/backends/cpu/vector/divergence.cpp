#include "backends/cpu/vector/divergence.hpp"

#include <llvm/IR/Instructions.h>

namespace lambent::compiler::cpu {
namespace {

using namespace llvm;

// A shape only ever loses certainty, which ends the search. A likely one keeps the operands' stride, as accesses rely
// on.
Shape settle(Shape before, Shape now) {
  if (before.kind == Shape::unknown || before == now || now.kind > before.kind) return now;
  return {Shape::varying};
}

}  // namespace

std::vector<Shape> shapes_along(const Function& function, unsigned from_end) {
  std::vector<Shape> shapes(function.arg_size(), Shape::uniform());
  shapes[shapes.size() - from_end].stride = 1;
  return shapes;
}

Divergence::Divergence(Function& function, ArrayRef<Shape> arguments) : function_(function), schedule_(function) {
  for (auto [argument, shape] : zip_equal(function.args(), arguments)) shapes_[&argument] = shape;
  do schedule_.plan([&](const BasicBlock& block) { return branches_apart(block); });
  while (update_shapes());
}

Shape Divergence::operator()(const Value* value) const {
  return isa<Instruction, Argument>(value) ? shapes_.lookup(value) : Shape::uniform();
}

bool Divergence::branches_apart(const BasicBlock& block) const {
  return (*this)(block.getTerminator()).kind > Shape::linear;
}

Shape Divergence::infer(const Instruction& instruction) const {
  const auto* phi = dyn_cast<PHINode>(&instruction);
  if (!phi) return infer_shape(instruction, *this);
  bool is_same_choice = !schedule_.is_join(*phi->getParent());
  Shape shape;
  for (const Value* incoming : phi->incoming_values())
    if (!isa<UndefValue>(incoming)) shape = choose_between(shape, (*this)(incoming), is_same_choice);
  if (shape.kind == Shape::unknown) return Shape::uniform();
  return choose_between(shape, shape, is_same_choice);
}

bool Divergence::update_shapes() {
  bool changed = false;
  for (BasicBlock* block : schedule_.order())
    for (const Instruction& instruction : *block) {
      Shape before = shapes_.lookup(&instruction), now = settle(before, infer(instruction));
      shapes_[&instruction] = now;
      changed |= now != before;
    }
  return changed;
}

}  // namespace lambent::compiler::cpu
