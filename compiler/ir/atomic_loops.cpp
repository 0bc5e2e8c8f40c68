#include "ir/atomic_loops.hpp"

#include <llvm/IR/InstIterator.h>

namespace lambent::compiler {

using namespace llvm;

Value* emit_atomic_loop(IRBuilderBase& builder, Value* place, Type* type, AtomicOrdering ordering, SyncScope::ID scope,
                        function_ref<Value*(Value* old)> change) {
  Type* bits = builder.getIntNTy(type->getScalarSizeInBits());
  Align alignment(type->getScalarSizeInBits() / 8);
  LoadInst* first = builder.CreateAlignedLoad(bits, place, alignment, "first");
  first->setAtomic(AtomicOrdering::Monotonic, scope);
  Instruction* next = &*builder.GetInsertPoint();
  BasicBlock* before = builder.GetInsertBlock();
  BasicBlock* after = before->splitBasicBlock(next);
  auto add_block = [&](StringRef name) {
    return BasicBlock::Create(type->getContext(), name, after->getParent(), after);
  };
  BasicBlock* loop = add_block("retry");
  before->getTerminator()->setSuccessor(0, loop);

  builder.SetInsertPoint(loop);
  PHINode* expected = builder.CreatePHI(bits, 2, "expected");
  Value* old = builder.CreateBitCast(expected, type);
  Value* wanted = builder.CreateBitCast(change(old), bits);
  if (ordering == AtomicOrdering::Monotonic)
    builder.SetInsertPoint(
        builder.CreateCondBr(builder.CreateICmpEQ(wanted, expected), after, add_block("changes"))->getSuccessor(1));
  Value* outcome = builder.CreateAtomicCmpXchg(place, expected, wanted, alignment, ordering,
                                               AtomicCmpXchgInst::getStrongestFailureOrdering(ordering), scope);
  expected->addIncoming(first, before);
  expected->addIncoming(builder.CreateExtractValue(outcome, 0, "seen"), builder.GetInsertBlock());
  builder.CreateCondBr(builder.CreateExtractValue(outcome, 1), after, loop);
  builder.SetInsertPoint(next);
  return old;
}

Value* emit_extreme(IRBuilderBase& builder, bool is_least, Value* some, Value* other) {
  unsigned width = some->getType()->getScalarSizeInBits();
  Type* bits = builder.getIntNTy(width);
  Value* largest = builder.getInt(APInt::getSignedMaxValue(width));
  Value* infinity = builder.CreateBitCast(ConstantFP::getInfinity(some->getType()), bits);
  // The winner has the lower rank.
  auto rank_of = [&](Value* number) {
    Value* size = builder.CreateAnd(number, largest);
    Value* rank = builder.CreateXor(size, builder.CreateAShr(number, width - 1));
    return builder.CreateSelect(builder.CreateICmpSGT(size, infinity), largest,
                                is_least ? rank : builder.CreateNot(rank));
  };
  Value* first = builder.CreateBitCast(some, bits);
  Value* second = builder.CreateBitCast(other, bits);
  Value* first_rank = rank_of(first);
  return builder.CreateBitCast(builder.CreateSelect(builder.CreateICmpSLT(rank_of(second), first_rank), second, first),
                               some->getType());
}

void expand_atomic_extremes(Function& function) {
  for (Instruction* instruction : to_vector(make_pointer_range(instructions(function)))) {
    auto* atomic = dyn_cast<AtomicRMWInst>(instruction);
    if (!atomic || !is_contained({AtomicRMWInst::FMin, AtomicRMWInst::FMax}, atomic->getOperation())) continue;
    IRBuilder<> builder(atomic);
    atomic->replaceAllUsesWith(emit_atomic_loop(
        builder, atomic->getPointerOperand(), atomic->getType(), atomic->getOrdering(), atomic->getSyncScopeID(),
        [&](Value* old) {
          return emit_extreme(builder, atomic->getOperation() == AtomicRMWInst::FMin, old, atomic->getValOperand());
        }));
    atomic->eraseFromParent();
  }
}

}  // namespace lambent::compiler
