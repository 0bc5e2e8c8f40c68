#include "backends/opencl/lower/printable.hpp"

#include "backends/opencl/lower/builtins.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Verifier.h>

namespace lambent::compiler::opencl {
namespace {

using namespace llvm;

bool is_printable_value(const Value* value) {
  Type* type = value->getType();
  if (isa<Constant>(value) && !isa<ConstantData>(value)) {
    const auto* expression = dyn_cast<ConstantExpr>(value);
    return expression && expression->getOpcode() == Instruction::IntToPtr &&
           isa<ConstantInt>(expression->getOperand(0));
  }
  return type->isVoidTy() || type->isLabelTy() || type->isFloatTy() || type->isDoubleTy() ||
         (type->isIntOrPtrTy() && !is_odd_integer(type));
}

bool is_printable(const Instruction& instruction) {
  if (!is_printable_value(&instruction) || instruction.isAtomic()) return false;
  if (const auto* call = dyn_cast<CallInst>(&instruction))
    return builtin_of(*call) && all_of(call->args(), is_printable_value);
  if (const auto* variable = dyn_cast<AllocaInst>(&instruction)) return isa<ConstantInt>(variable->getArraySize());
  return all_of(instruction.operands(), is_printable_value) && !isa<AddrSpaceCastInst>(instruction) &&
         isa<BinaryOperator, UnaryOperator, CastInst, CmpInst, SelectInst, PHINode, GetElementPtrInst, LoadInst,
             StoreInst, BranchInst, SwitchInst, ReturnInst, UnreachableInst>(instruction);
}

}  // namespace

Error check_printable(const Function& function) {
  std::string problems;
  raw_string_ostream out(problems);
  if (!verifyFunction(function, &out))
    for (const Instruction& instruction : instructions(function))
      if (!is_printable(instruction)) out << instruction << '\n';
  if (problems.empty()) return Error::success();
  return createStringError("the OpenCL back end cannot translate:\n" + problems);
}

}  // namespace lambent::compiler::opencl
