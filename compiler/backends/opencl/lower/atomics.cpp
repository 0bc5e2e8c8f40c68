#include "backends/opencl/lower/atomics.hpp"

#include "backends/back_off.hpp"
#include "backends/opencl/lower/builtins.hpp"
#include "ir/atomic_loops.hpp"
#include "ir/small_atomics.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

namespace lambent::compiler::opencl {
namespace {

using namespace llvm;

Type* bits_type(Builder& builder, Type* type) { return builder.getIntNTy(type->getPrimitiveSizeInBits()); }

bool is_read_only(const Value* address) {
  SmallVector<const Value*> objects;
  getUnderlyingObjects(address, objects);
  return all_of(objects, [](const Value* object) {
    const auto* parameter = dyn_cast<Argument>(object);
    return parameter && parameter->hasNoAliasAttr() && parameter->onlyReadsMemory();
  });
}

void make_plain_where_unshared(Function& function) {
  for (Instruction& instruction : make_early_inc_range(instructions(function))) {
    Use* address = instruction.isAtomic() ? address_of(instruction) : nullptr;
    if (!address || (address->get()->getType()->getPointerAddressSpace() != private_space && !is_read_only(*address)))
      continue;
    make_non_atomic(instruction);
  }
}

// OpenCL 1.2 promises nothing of a volatile access across groups, so loads and stores become updates.
Value* load_or_store_as_update(Builder& builder, Instruction& instruction) {
  auto update = [&](auto& access, AtomicRMWInst::BinOp operation, Value* operand) {
    AtomicOrdering ordering =
        access.getOrdering() == AtomicOrdering::Unordered ? AtomicOrdering::Monotonic : access.getOrdering();
    return builder.CreateAtomicRMW(operation, access.getPointerOperand(),
                                   builder.CreateBitCast(operand, bits_type(builder, operand->getType())),
                                   access.getAlign(), ordering);
  };
  if (auto* load = dyn_cast<LoadInst>(&instruction); load && load->isAtomic())
    return builder.CreateBitCast(update(*load, AtomicRMWInst::Add, Constant::getNullValue(load->getType())),
                                 load->getType());
  if (auto* store = dyn_cast<StoreInst>(&instruction); store && store->isAtomic())
    return update(*store, AtomicRMWInst::Xchg, store->getValueOperand());
  return nullptr;
}

Value* call_atomic(Builder& builder, StringRef operation, Sign sign, ArrayRef<Value*> arguments) {
  Type* type = arguments.back()->getType();
  std::string name = ((type->isIntegerTy(64) ? "atom_" : "atomic_") + operation).str();
  return call_builtin(builder, {name, sign, false}, type, arguments);
}

Value* call_fence(Builder& builder) {
  return call_builtin(builder, {"mem_fence", Sign::either, false}, builder.getVoidTy(), {});
}

bool has_builtin(const AtomicRMWInst& update) {
  if (update.getOperation() == AtomicRMWInst::FAdd || update.getOperation() == AtomicRMWInst::FSub)
    return update.getPointerAddressSpace() == global_space;
  return !update.isFloatingPointOperation() &&
         !is_contained({AtomicRMWInst::Nand, AtomicRMWInst::UIncWrap, AtomicRMWInst::UDecWrap}, update.getOperation());
}

Value* update_in_loop(Builder& builder, Instruction& instruction) {
  auto* update = dyn_cast<AtomicRMWInst>(&instruction);
  if (!update || has_builtin(*update)) return nullptr;
  return emit_atomic_loop(
      builder, update->getPointerOperand(), update->getType(), update->getOrdering(), update->getSyncScopeID(),
      [&](Value* old) { return buildAtomicRMWValue(update->getOperation(), builder, old, update->getValOperand()); });
}

// Through a function that a driver with an instruction for it can be given in another form.
Value* add_floats(Builder& builder, AtomicRMWInst& update) {
  Value* operand = update.getValOperand();
  if (update.getOperation() == AtomicRMWInst::FSub) operand = builder.CreateFNeg(operand);
  return call_builtin(builder,
                      {update.getType()->isDoubleTy() ? "atom_add_double" : "atomic_add_float", Sign::either, false},
                      update.getType(), {update.getPointerOperand(), operand});
}

Value* lower_update(Builder& builder, AtomicRMWInst& update) {
  auto call = [&](StringRef operation, Sign sign) {
    Value* operand = builder.CreateBitCast(update.getValOperand(), bits_type(builder, update.getType()));
    return builder.CreateBitCast(call_atomic(builder, operation, sign, {update.getPointerOperand(), operand}),
                                 update.getType());
  };
  switch (update.getOperation()) {
    case AtomicRMWInst::Xchg:
    case AtomicRMWInst::Add:
    case AtomicRMWInst::Sub:
    case AtomicRMWInst::And:
    case AtomicRMWInst::Or:
    case AtomicRMWInst::Xor: return call(AtomicRMWInst::getOperationName(update.getOperation()), Sign::either);
    case AtomicRMWInst::Min: return call("min", Sign::is_signed);
    case AtomicRMWInst::Max: return call("max", Sign::is_signed);
    case AtomicRMWInst::UMin: return call("min", Sign::is_unsigned);
    case AtomicRMWInst::UMax: return call("max", Sign::is_unsigned);
    default: return add_floats(builder, update);
  }
}

Value* lower_swap(Builder& builder, AtomicCmpXchgInst& swap) {
  Value* seen = call_atomic(builder, "cmpxchg", Sign::either,
                            {swap.getPointerOperand(), swap.getCompareOperand(), swap.getNewValOperand()});
  seen->setName("seen");
  return make_pair(builder, swap.getType(), seen, builder.CreateICmpEQ(seen, swap.getCompareOperand()));
}

Value* lower(Builder& builder, Instruction& instruction) {
  if (isa<FenceInst>(instruction)) return call_fence(builder);
  auto* update = dyn_cast<AtomicRMWInst>(&instruction);
  auto* swap = dyn_cast<AtomicCmpXchgInst>(&instruction);
  if (!update && !swap) return nullptr;
  AtomicOrdering ordering = update ? update->getOrdering() : swap->getMergedOrdering();
  if (isReleaseOrStronger(ordering)) call_fence(builder);
  Value* result = update ? lower_update(builder, *update) : lower_swap(builder, *swap);
  if (isAcquireOrStronger(ordering)) call_fence(builder);
  return result;
}

}  // namespace

void lower_atomics(Function& function) {
  expand_atomic_extremes(function);
  make_plain_where_unshared(function);
  replace_each(function, load_or_store_as_update);
  widen_small_atomics(function);
  replace_each(function, update_in_loop);
  back_off_retries(function, [](IRBuilderBase& at, Value* nanoseconds) {
    Builder builder(&*at.GetInsertPoint());
    call_builtin(builder, {"atomic_pause", Sign::either, false}, builder.getVoidTy(), {nanoseconds});
  });
  replace_each(function, load_or_store_as_update);  // those that the loops have added
  replace_each(function, lower);
}

}  // namespace lambent::compiler::opencl
