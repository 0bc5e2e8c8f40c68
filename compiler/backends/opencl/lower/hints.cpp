#include "backends/opencl/lower/hints.hpp"

#include "backends/opencl/lower/rewriting.hpp"

#include <llvm/Analysis/MemoryBuiltins.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

namespace lambent::compiler::opencl {
namespace {

using namespace llvm;

void make_frozen_values_defined(Function& function) {
  SetVector<Instruction*> feeding;
  for (Instruction& instruction : instructions(function))
    if (isa<FreezeInst>(instruction)) feeding.insert(&instruction);
  for (std::size_t next = 0; next < feeding.size(); ++next) {
    Instruction* instruction = feeding[next];
    instruction->dropPoisonGeneratingFlags();
    if (isa<LoadInst>(instruction)) continue;
    for (Value* operand : instruction->operands())
      if (auto* source = dyn_cast<Instruction>(operand)) feeding.insert(source);
  }
}

Value* without_hint(Builder& builder, Instruction& instruction) {
  if (isa<FreezeInst>(instruction)) return instruction.getOperand(0);
  auto* call = dyn_cast<IntrinsicInst>(&instruction);
  if (!call) return nullptr;
  switch (call->getIntrinsicID()) {
    case Intrinsic::annotation:
    case Intrinsic::arithmetic_fence:
    case Intrinsic::canonicalize:
    case Intrinsic::expect:
    case Intrinsic::expect_with_probability:
    case Intrinsic::launder_invariant_group:
    case Intrinsic::ptr_annotation:
    case Intrinsic::ssa_copy:
    case Intrinsic::strip_invariant_group: return call->getArgOperand(0);
    case Intrinsic::objectsize: return lowerObjectSizeCall(call, call->getDataLayout(), nullptr, true);
    case Intrinsic::invariant_start: return Constant::getNullValue(call->getType());
    case Intrinsic::debugtrap:
    case Intrinsic::donothing:
    case Intrinsic::is_constant:
    case Intrinsic::prefetch:
    case Intrinsic::trap:
    case Intrinsic::ubsantrap: return builder.getFalse();
    default: return call->isAssumeLikeIntrinsic() ? builder.getFalse() : nullptr;
  }
}

}  // namespace

void remove_hints(Function& function) {
  make_frozen_values_defined(function);
  replace_each(function, without_hint);
  for (Instruction& instruction : instructions(function))
    for (Use& operand : instruction.operands())
      if (isa<UndefValue>(operand)) operand.set(Constant::getNullValue(operand->getType()));
}

}  // namespace lambent::compiler::opencl
