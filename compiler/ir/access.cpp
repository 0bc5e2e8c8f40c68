#include "ir/access.hpp"

#include "ir/shared_update.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

namespace lambent::compiler {

using namespace llvm;

SmallVector<const Value*, 2> objects_of(const Access& access) {
  SmallVector<const Value*, 2> objects;
  getUnderlyingObjects(access.pointer->get(), objects, nullptr, /*MaxLookup=*/0);
  return objects;
}

bool is_private(const Access& access) { return all_of(objects_of(access), IsaPred<AllocaInst>); }

bool may_hold_address(Type* type) {
  if (type->isAggregateType()) return any_of(type->subtypes(), may_hold_address);
  return type->isPtrOrPtrVectorTy() || (type->isIntOrIntVectorTy() && type->getPrimitiveSizeInBits() >= 64);
}

bool Access::may_move_address() const { return type ? may_hold_address(type) : size.value_or(8) >= 8; }

bool Access::is_atomic() const { return instruction().isAtomic() || is_update(instruction()); }

Value* emit_length(IRBuilderBase& builder, const Access& access) {
  if (access.size) return builder.getInt64(*access.size);
  return builder.CreateZExt(cast<MemIntrinsic>(access.instruction()).getLength(), builder.getInt64Ty());
}

SmallVector<Access, 2> accesses_of(Instruction& instruction) {
  bool is_plain = !instruction.isAtomic() && !instruction.isVolatile();
  auto typed = [&](unsigned operand, Type* type, Value* stored, bool reads) {
    auto size = std::int64_t(instruction.getDataLayout().getTypeStoreSize(type));
    return Access{&instruction.getOperandUse(operand), size, type, stored, reads, stored != nullptr, is_plain};
  };
  if (isa<LoadInst>(instruction)) return {typed(0, instruction.getType(), nullptr, true)};
  if (auto* store = dyn_cast<StoreInst>(&instruction))
    return {typed(1, store->getValueOperand()->getType(), store->getValueOperand(), false)};
  if (auto* update = dyn_cast<AtomicRMWInst>(&instruction))
    return {typed(0, update->getType(), update->getValOperand(), true)};
  if (auto* swap = dyn_cast<AtomicCmpXchgInst>(&instruction))
    return {typed(0, swap->getNewValOperand()->getType(), swap->getNewValOperand(), true)};

  if (is_update(instruction)) {
    Access access = typed(0, instruction.getOperand(1)->getType(), instruction.getOperand(1), true);
    access.is_plain = false;
    return {access};
  }

  auto* block = dyn_cast<MemIntrinsic>(&instruction);
  if (!block) return {};
  std::optional<std::int64_t> size;
  if (auto* length = dyn_cast<ConstantInt>(block->getLength())) size = length->getSExtValue();
  if (size == 0) return {};
  if (size < 0 && size) size.reset();  // in dead code, or the user's own mistake
  Access destination{.pointer = &block->getRawDestUse(), .size = size, .writes = true, .is_plain = is_plain};
  auto* copy = dyn_cast<MemTransferInst>(block);
  if (!copy) return {destination};
  return {Access{.pointer = &copy->getRawSourceUse(), .size = size, .reads = true, .is_plain = is_plain}, destination};
}

std::vector<Access> accesses_of(Function& function) {
  std::vector<Access> accesses;
  for (Instruction& instruction : instructions(function)) append_range(accesses, accesses_of(instruction));
  return accesses;
}

std::int64_t size_of_access(const Instruction& access) {
  return std::int64_t(access.getDataLayout().getTypeStoreSize(isa<LoadInst>(access) ? access.getType()
                                                                                    : access.getOperand(0)->getType()));
}

}  // namespace lambent::compiler
