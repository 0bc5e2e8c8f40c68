#include "backends/opencl/source/folding.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/Instructions.h>

namespace lambent::compiler::opencl {
namespace {

using namespace llvm;

// In operations. A longer expression no longer fits a line.
constexpr unsigned largest_expression = 12;

// A phi reads its operand at the end of the block that the operand comes from.
const Instruction* reader_of(const Use& use) {
  const auto* phi = dyn_cast<PHINode>(use.getUser());
  return phi ? phi->getIncomingBlock(use)->getTerminator() : cast<Instruction>(use.getUser());
}

bool has_one_local_use(const Instruction& instruction) {
  return instruction.hasOneUse() && reader_of(*instruction.use_begin())->getParent() == instruction.getParent();
}

bool is_part_of_address(const Instruction& instruction) {
  if (isa<GetElementPtrInst>(instruction))
    return all_of(instruction.users(),
                  [](const User* user) { return isa<LoadInst, StoreInst, CallInst, GetElementPtrInst>(user); });
  return isa<SExtInst, ZExtInst>(instruction) && all_of(instruction.users(), IsaPred<GetElementPtrInst>);
}

bool may_fold(const Instruction& instruction) {
  if (isa<PHINode, AllocaInst>(instruction) || instruction.mayHaveSideEffects() || instruction.use_empty())
    return false;
  return has_one_local_use(instruction) || is_part_of_address(instruction);
}

// Whether C might skip the operand. A load there would cost a branch.
bool is_conditional(const Use& use) {
  const User* user = use.getUser();
  if (isa<SelectInst>(user)) return use.getOperandNo() != 0;
  return isa<BinaryOperator>(user) && user->getType()->isIntegerTy(1) && use.getOperandNo() != 0;
}

Folded limit_sizes(const Function& function) {
  Folded folded;
  DenseMap<const Value*, unsigned> sizes;
  auto size_of = [&](const Value* value) { return folded.contains(value) ? sizes.lookup(value) : 0; };
  for (const BasicBlock* block : ReversePostOrderTraversal<const Function*>(&function)) {
    for (const Instruction& instruction : *block) {
      if (isa<PHINode>(instruction)) continue;
      unsigned size =
          isa<GetElementPtrInst>(instruction) && cast<GetElementPtrInst>(instruction).hasAllConstantIndices() ? 0 : 1;
      for (const Value* operand : instruction.operands()) size += size_of(operand);
      while (size > largest_expression) {
        const Value* largest = *max_element(instruction.operands(),
                                            [&](const Value* a, const Value* b) { return size_of(a) < size_of(b); });
        size -= size_of(largest);
        folded.erase(largest);
      }
      sizes[&instruction] = size;
      if (may_fold(instruction)) folded.insert(&instruction);
    }
  }
  return folded;
}

// Where an instruction ends up.
struct Place {
  unsigned later_writes = 0;  // in the block, from its statement on
  bool is_conditional = false;
  bool is_repeated = false;
};

void keep_order_and_cost(const BasicBlock& block, Folded& folded) {
  DenseMap<const Instruction*, Place> places;
  unsigned later_writes = 0;
  for (const Instruction& instruction : reverse(block)) {
    if (instruction.mayWriteToMemory()) ++later_writes;
    Place place{later_writes};
    if (folded.contains(&instruction) && has_one_local_use(instruction)) {
      const Use& use = *instruction.use_begin();
      Place target = places.lookup(reader_of(use));
      target.is_conditional |= is_conditional(use);
      bool load_stays = isa<LoadInst>(instruction) && (target.later_writes != later_writes || target.is_conditional);
      if (load_stays || (target.is_repeated && !is_part_of_address(instruction)))
        folded.erase(&instruction);
      else
        place = target;
    } else if (folded.contains(&instruction)) {
      place.is_repeated = true;
    }
    places[&instruction] = place;
  }
}

}  // namespace

Folded choose_folded(const Function& function) {
  Folded folded = limit_sizes(function);
  for (const BasicBlock& block : function) keep_order_and_cost(block, folded);
  return folded;
}

}  // namespace lambent::compiler::opencl
