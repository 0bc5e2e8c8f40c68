#include "backends/ptx/zero_dividends.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace lambent::compiler::ptx {

using namespace llvm;

void skip_zero_dividends(Function& entry) {
  for (Instruction* division : to_vector(make_pointer_range(instructions(entry)))) {
    if (division->getOpcode() != Instruction::FDiv || !division->getType()->isDoubleTy() ||
        isa<Constant>(division->getOperand(0)))
      continue;
    IRBuilder<> builder(division);
    Value *dividend = division->getOperand(0), *divisor = division->getOperand(1),
          *zero = ConstantFP::getZero(division->getType());
    Value* is_zero = builder.CreateAnd(builder.CreateFCmpOEQ(dividend, zero), builder.CreateFCmpONE(divisor, zero));
    Instruction *skipping = nullptr, *dividing = nullptr;
    SplitBlockAndInsertIfThenElse(builder.CreateFreeze(is_zero), division, &skipping, &dividing);
    PHINode* quotient = PHINode::Create(division->getType(), 2, "quotient", division->getIterator());
    division->replaceAllUsesWith(quotient);
    division->moveBefore(dividing);
    builder.SetInsertPoint(skipping);
    Value* sign = builder.CreateBinaryIntrinsic(Intrinsic::copysign, ConstantFP::get(division->getType(), 1), divisor);
    quotient->addIncoming(builder.CreateFMul(dividend, sign), skipping->getParent());
    quotient->addIncoming(division, dividing->getParent());
  }
}

}  // namespace lambent::compiler::ptx
