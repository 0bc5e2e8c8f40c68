#include "ir/small_atomics.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

namespace lambent::compiler {
namespace {

using namespace llvm;

using Change = function_ref<Value*(IRBuilder<>&, Value* old)>;

// Atomically replaces the `type` at `address` with update(old), in front of `at`, and returns the old value.
Value* update_within_word(Instruction& at, Value* address, Type* type, AtomicOrdering ordering, Change update) {
  IRBuilder<> builder(&at);
  Type* word_type = builder.getInt32Ty();
  Value* byte = builder.CreateAnd(builder.CreatePtrToInt(address, builder.getInt64Ty()), 3);
  Value* word = builder.CreatePtrAdd(address, builder.CreateNeg(byte), "word");
  Value* shift = builder.CreateShl(builder.CreateTrunc(byte, word_type), 3, "shift");
  Value* mask = builder.CreateShl(builder.getInt32((1U << type->getIntegerBitWidth()) - 1), shift, "mask");

  BasicBlock* before = at.getParent();
  BasicBlock* after = before->splitBasicBlock(&at);
  BasicBlock* loop = BasicBlock::Create(at.getContext(), "retry", at.getFunction(), after);
  before->getTerminator()->setSuccessor(0, loop);
  builder.SetInsertPoint(loop);
  PHINode* guess = builder.CreatePHI(word_type, 2, "guess");
  Value* old = builder.CreateTrunc(builder.CreateLShr(guess, shift), type, "old");
  Value* part = builder.CreateShl(builder.CreateZExt(update(builder, old), word_type), shift);
  Value* wanted = builder.CreateOr(builder.CreateAnd(guess, builder.CreateNot(mask)), part);
  Value* outcome = builder.CreateAtomicCmpXchg(word, guess, wanted, Align(4), ordering,
                                               AtomicCmpXchgInst::getStrongestFailureOrdering(ordering));
  guess->addIncoming(builder.getInt32(0), before);
  guess->addIncoming(builder.CreateExtractValue(outcome, 0), loop);
  builder.CreateCondBr(builder.CreateExtractValue(outcome, 1), after, loop);
  return old;
}

Value* widen(AtomicRMWInst& atomic) {
  return update_within_word(atomic, atomic.getPointerOperand(), atomic.getType(), atomic.getOrdering(),
                            [&](IRBuilder<>& builder, Value* old) {
                              return buildAtomicRMWValue(atomic.getOperation(), builder, old, atomic.getValOperand());
                            });
}

Value* widen(AtomicCmpXchgInst& atomic) {
  Value* expected = atomic.getCompareOperand();
  Value* matches = nullptr;
  Value* old = update_within_word(atomic, atomic.getPointerOperand(), expected->getType(), atomic.getMergedOrdering(),
                                  [&](IRBuilder<>& builder, Value* seen) {
                                    matches = builder.CreateICmpEQ(seen, expected);
                                    return builder.CreateSelect(matches, atomic.getNewValOperand(), seen);
                                  });
  IRBuilder<> builder(&atomic);
  return builder.CreateInsertValue(builder.CreateInsertValue(PoisonValue::get(atomic.getType()), old, 0), matches, 1);
}

bool is_small(const Value* operand) {
  return operand->getType()->isIntegerTy(8) || operand->getType()->isIntegerTy(16);
}

}  // namespace

void make_non_atomic(Instruction& access) {
  if (auto* load = dyn_cast<LoadInst>(&access))
    load->setAtomic(AtomicOrdering::NotAtomic);
  else if (auto* store = dyn_cast<StoreInst>(&access))
    store->setAtomic(AtomicOrdering::NotAtomic);
  else if (auto* update = dyn_cast<AtomicRMWInst>(&access))
    lowerAtomicRMWInst(update);
  else
    lowerAtomicCmpXchgInst(cast<AtomicCmpXchgInst>(&access));
}

void widen_small_atomics(Function& function) {
  for (Instruction* instruction : to_vector(make_pointer_range(instructions(function)))) {
    Value* widened = nullptr;
    if (auto* update = dyn_cast<AtomicRMWInst>(instruction); update && is_small(update)) widened = widen(*update);
    if (auto* swap = dyn_cast<AtomicCmpXchgInst>(instruction); swap && is_small(swap->getCompareOperand()))
      widened = widen(*swap);
    if (!widened) continue;
    instruction->replaceAllUsesWith(widened);
    instruction->eraseFromParent();
  }
}

}  // namespace lambent::compiler
