#include "backends/opencl/lower/booleans.hpp"

#include "backends/opencl/lower/rewriting.hpp"

namespace lambent::compiler::opencl {
namespace {

using namespace llvm;

Value* rewrite_boolean(Builder& builder, Instruction& instruction) {
  if (!isa<BinaryOperator, CastInst, ICmpInst>(instruction)) return nullptr;
  Value* x = instruction.getOperand(0);
  Type* type = instruction.getType();
  if (isa<FPToSIInst, FPToUIInst>(instruction) && type->isIntegerTy(1))
    return builder.CreateTrunc(builder.CreateFPToSI(x, builder.getInt32Ty()), type);
  if (!x->getType()->isIntegerTy(1) || instruction.isBitwiseLogicOp()) return nullptr;

  if (isa<SExtInst, SIToFPInst>(instruction)) {
    Value* if_true = builder.CreateCast(cast<CastInst>(instruction).getOpcode(), builder.getTrue(), type);
    return builder.CreateSelect(x, if_true, Constant::getNullValue(type));
  }
  auto* comparison = dyn_cast<ICmpInst>(&instruction);
  if (isa<CastInst>(instruction) || (comparison && comparison->isEquality())) return nullptr;
  auto widen = [&](Value* bit) {
    return builder.CreateSelect(bit, builder.getInt32(comparison && comparison->isSigned() ? -1 : 1),
                                builder.getInt32(0));
  };
  Value* left = widen(x);
  Value* right = widen(instruction.getOperand(1));
  if (comparison) return builder.CreateICmp(comparison->getPredicate(), left, right);
  return builder.CreateTrunc(builder.CreateBinOp(cast<BinaryOperator>(instruction).getOpcode(), left, right), type);
}

}  // namespace

void restrict_booleans(Function& function) { replace_each(function, rewrite_boolean); }

}  // namespace lambent::compiler::opencl
