#include "ir/shared_update.hpp"

#include "ir/atomic_loops.hpp"
#include "versions/llvm.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

namespace lambent::compiler {
namespace {

using namespace llvm;
using detail::update_kind;

// The kind, the ordering and the type follow.
constexpr StringLiteral update_prefix = "lambent_update.";

constexpr std::pair<update_kind, AtomicRMWInst::BinOp> atomic_operations[] = {
    {update_kind::add, AtomicRMWInst::Add},           {update_kind::add, AtomicRMWInst::Sub},
    {update_kind::bit_and, AtomicRMWInst::And},       {update_kind::bit_or, AtomicRMWInst::Or},
    {update_kind::bit_xor, AtomicRMWInst::Xor},       {update_kind::signed_min, AtomicRMWInst::Min},
    {update_kind::signed_max, AtomicRMWInst::Max},    {update_kind::unsigned_min, AtomicRMWInst::UMin},
    {update_kind::unsigned_max, AtomicRMWInst::UMax}, {update_kind::float_add, AtomicRMWInst::FAdd},
    {update_kind::float_add, AtomicRMWInst::FSub},    {update_kind::float_min, AtomicRMWInst::FMin},
    {update_kind::float_max, AtomicRMWInst::FMax}};

std::optional<AtomicRMWInst::BinOp> atomic_operation_of(update_kind kind) {
  for (auto [listed, operation] : atomic_operations)
    if (listed == kind) return operation;
  return std::nullopt;
}

}  // namespace

bool is_update(const Instruction& instruction) {
  const auto* call = dyn_cast<CallInst>(&instruction);
  return call && call->getCalledOperand()->getName().starts_with(update_prefix);
}

SmallVector<Update> updates_of(Function& function) {
  SmallVector<Update> updates;
  for (Instruction& instruction : instructions(function)) {
    if (!is_update(instruction)) continue;
    auto* call = cast<CallInst>(&instruction);
    StringRef name = call->getCalledOperand()->getName().drop_front(update_prefix.size());
    unsigned kind = 0, ordering = 0;
    name.consumeInteger(10, kind);
    name.drop_front().split('.').first.getAsInteger(10, ordering);
    updates.push_back({call, update_kind(kind), AtomicOrdering(ordering)});
  }
  return updates;
}

void emit_update(IRBuilderBase& builder, update_kind kind, Value* place, Value* operand, AtomicOrdering ordering) {
  std::string name = formatv("{0}{1}.{2}.{3}", update_prefix, unsigned(kind), unsigned(ordering),
                             operand->getType()->getScalarSizeInBits());
  FunctionCallee callee = builder.GetInsertBlock()->getModule()->getOrInsertFunction(
      name, builder.getVoidTy(), place->getType(), operand->getType());
  auto* function = cast<Function>(callee.getCallee());
  function->setDoesNotThrow();
  function->setWillReturn();
  function->setOnlyAccessesArgMemory();
  function->addFnAttr(Attribute::NoMerge);
  mark_not_captured(*function->getArg(0));
  builder.CreateCall(callee, {place, operand});
}

void emit_atomic_update(IRBuilderBase& builder, update_kind kind, Value* place, Value* operand, AtomicOrdering ordering,
                        SyncScope::ID scope) {
  if (std::optional<AtomicRMWInst::BinOp> operation = atomic_operation_of(kind)) {
    builder.CreateAtomicRMW(*operation, place, operand, Align(operand->getType()->getScalarSizeInBits() / 8), ordering,
                            scope);
    return;
  }
  emit_atomic_loop(builder, place, operand->getType(), ordering, scope,
                   [&](Value* old) { return emit_combination(builder, kind, old, operand); });
}

void make_updates_atomic(Function& function) {
  for (const Update& update : updates_of(function)) {
    IRBuilder<> builder(update.call);
    emit_atomic_update(builder, update.kind, update.place(), update.operand(), update.ordering);
    update.call->eraseFromParent();
  }
}

Value* emit_combination(IRBuilderBase& builder, update_kind kind, Value* old, Value* operand) {
  switch (kind) {
    case update_kind::multiply: return builder.CreateMul(old, operand);
    case update_kind::float_multiply: return builder.CreateFMul(old, operand);
    case update_kind::float_min:
    case update_kind::float_max: return emit_extreme(builder, kind == update_kind::float_min, old, operand);
    default: return buildAtomicRMWValue(*atomic_operation_of(kind), builder, old, operand);
  }
}

Type* number_type(update_kind kind, unsigned size, LLVMContext& context) {
  if (!is_float(kind)) return Type::getIntNTy(context, 8 * size);
  return size == sizeof(float) ? Type::getFloatTy(context) : Type::getDoubleTy(context);
}

Constant* identity(update_kind kind, Type* type) {
  unsigned bits = type->getScalarSizeInBits();
  return ConstantExpr::getBitCast(
      ConstantInt::get(Type::getIntNTy(type->getContext(), bits), detail::identity_of(kind, bits / 8)), type);
}

std::optional<update_kind> kind_of(const AtomicRMWInst& atomic) {
  for (auto [kind, operation] : atomic_operations)
    if (operation == atomic.getOperation()) return kind;
  return std::nullopt;
}

}  // namespace lambent::compiler
