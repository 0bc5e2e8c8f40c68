#include "backends/cpu/vector/wide_masks.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

namespace lambent::compiler::cpu {

using namespace llvm;

void widen_masks_between_blocks(Function& function, unsigned register_bits) {
  MapVector<Value*, Value*> wide;
  auto wide_type = [&](Value* mask) {
    auto* type = cast<FixedVectorType>(mask->getType());
    return type->getWithNewBitWidth(std::clamp(register_bits / type->getNumElements(), 8U, 64U));
  };
  auto is_distant = [](Use& use) {
    auto* user = cast<Instruction>(use.getUser());
    return isa<PHINode>(user) || isa<PHINode>(use.get()) ||
           user->getParent() != cast<Instruction>(use.get())->getParent();
  };
  for (Instruction& mask : instructions(function))
    if (mask.getType()->isVectorTy() && mask.getType()->isIntOrIntVectorTy(1) &&
        (isa<PHINode>(mask) || any_of(mask.uses(), is_distant)))
      wide[&mask] = nullptr;

  for (auto& [mask, widened] : wide) {
    auto* definition = cast<Instruction>(mask);
    widened = isa<PHINode>(mask) ? IRBuilder<>(definition).CreatePHI(wide_type(mask), 2)
                                 : IRBuilder<>(definition->getNextNode()).CreateSExt(mask, wide_type(mask));
  }
  for (auto [mask, widened] : wide) {
    if (auto* phi = dyn_cast<PHINode>(mask))
      for (auto [value, block] : zip(phi->incoming_values(), phi->blocks()))
        cast<PHINode>(widened)->addIncoming(
            isa<Constant>(value) ? IRBuilder<>(phi).CreateSExt(value, wide_type(mask)) : wide.lookup(value), block);
    for (Use& use : make_early_inc_range(mask->uses()))
      if (auto* user = cast<Instruction>(use.getUser()); !isa<PHINode>(user) && is_distant(use))
        use.set(IRBuilder<>(user).CreateIsNeg(widened));
  }
  for (Value* mask : make_first_range(wide))
    if (auto* phi = dyn_cast<PHINode>(mask)) {
      phi->replaceAllUsesWith(PoisonValue::get(phi->getType()));
      phi->eraseFromParent();
    }
}

}  // namespace lambent::compiler::cpu
