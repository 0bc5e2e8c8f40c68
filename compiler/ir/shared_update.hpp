// A shared update, such as `sum += x[i]`, as a kernel has it until it goes to a back end: a call that takes the place
// and the operand. Nothing that the item does later depends on it, so it may be put off until the launch ends.
#pragma once

#include <lambent/detail/updates.hpp>

#include <llvm/IR/IRBuilder.h>

namespace lambent::compiler {

struct Update {
  llvm::CallInst* call;
  detail::update_kind kind;
  llvm::AtomicOrdering ordering;  // that it needs if it is not put off

  llvm::Value* place() const { return call->getArgOperand(0); }
  llvm::Value* operand() const { return call->getArgOperand(1); }
};

bool is_update(const llvm::Instruction& instruction);
llvm::SmallVector<Update> updates_of(llvm::Function& function);

void emit_update(llvm::IRBuilderBase& builder, detail::update_kind kind, llvm::Value* place, llvm::Value* operand,
                 llvm::AtomicOrdering ordering = llvm::AtomicOrdering::Monotonic);

// The update, made at once. The builder must stand before an instruction, since its block may be split.
void emit_atomic_update(llvm::IRBuilderBase& builder, detail::update_kind kind, llvm::Value* place,
                        llvm::Value* operand, llvm::AtomicOrdering ordering = llvm::AtomicOrdering::Monotonic,
                        llvm::SyncScope::ID scope = llvm::SyncScope::System);
void make_updates_atomic(llvm::Function& function);

// What an update makes of a place that holds `old`.
llvm::Value* emit_combination(llvm::IRBuilderBase& builder, detail::update_kind kind, llvm::Value* old,
                              llvm::Value* operand);

inline bool is_float(detail::update_kind kind) { return kind >= detail::update_kind::float_add; }
llvm::Type* number_type(detail::update_kind kind, unsigned size, llvm::LLVMContext& context);
llvm::Constant* identity(detail::update_kind kind, llvm::Type* type);

// The kind of update that an atomic makes. A subtraction counts as an addition.
std::optional<detail::update_kind> kind_of(const llvm::AtomicRMWInst& atomic);

}  // namespace lambent::compiler
