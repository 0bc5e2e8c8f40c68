#include "analysis/strides.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>

namespace lambent::compiler {
namespace {

using namespace llvm;

// Neighbours within this many bytes share what memory delivers at once.
constexpr std::int64_t near_stride = 32;

}  // namespace

Strides::Strides(Function& function, ArrayRef<const Argument*> indices) {
  for (const Argument* index : indices) shapes_[index] = {lanes::Shape::linear, 1};
  for (BasicBlock* block : ReversePostOrderTraversal(&function))
    for (const Instruction& instruction : *block) infer(instruction);
}

Strides::Strides(const Loop& loop, ScalarEvolution& evolution) {
  for (PHINode& variable : loop.getHeader()->phis()) {
    const auto* moving =
        evolution.isSCEVable(variable.getType()) ? dyn_cast<SCEVAddRecExpr>(evolution.getSCEV(&variable)) : nullptr;
    const auto* stride = moving ? dyn_cast<SCEVConstant>(moving->getOperand(1)) : nullptr;
    shapes_[&variable] = stride && stride->getAPInt().isSignedIntN(16)
                             ? lanes::Shape{lanes::Shape::linear, stride->getAPInt().getSExtValue()}
                             : lanes::Shape{lanes::Shape::varying};
  }
  for (BasicBlock* block : ReversePostOrderTraversal(loop.getHeader()->getParent()))
    if (loop.contains(block))
      for (const Instruction& instruction : *block)
        if (!shapes_.contains(&instruction)) infer(instruction);
}

// A loop's variable is taken to keep the shape that it starts with.
void Strides::infer(const Instruction& instruction) {
  lanes::Shape shape = lanes::Shape::uniform();
  if (const auto* phi = dyn_cast<PHINode>(&instruction)) {
    for (const Value* incoming : phi->incoming_values())
      if (shapes_.contains(incoming))
        shape = shape.is_uniform() ? (*this)(incoming) : choose_between(shape, (*this)(incoming), true);
  } else if (!isa<AllocaInst>(instruction)) {
    shape = lanes::infer_shape(instruction, *this);
  }
  shapes_[&instruction] = shape;
}

lanes::Shape Strides::operator()(const Value* value) const {
  auto known = shapes_.find(value);
  return known != shapes_.end() ? known->second : lanes::Shape::uniform();
}

bool Strides::stays(const Instruction& access) const {
  const Value* pointer = getLoadStorePointerOperand(&access);
  return pointer && (*this)(pointer).has_stride() && (*this)(pointer).stride == 0;
}

bool Strides::runs_along_memory(const Instruction& access) const {
  return isa<LoadInst, StoreInst>(access) && !stays(access) && !leaps(access);
}

bool Strides::leaps(const Instruction& access) const {
  const Value* pointer = getLoadStorePointerOperand(&access);
  return pointer && (!(*this)(pointer).has_stride() || std::abs((*this)(pointer).stride) > near_stride);
}

}  // namespace lambent::compiler
