// How a dry run's item speaks of what only the loops around it have: see detail/dry_run.hpp.
#pragma once

#include "versions/llvm.hpp"

#include <lambent/detail/dry_run.hpp>

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

namespace lambent::compiler {

// Functions without parameters, for the dry_run_state and for a copy of its `arrays`.
inline constexpr llvm::StringLiteral dry_run_state_function = "lambent.dry_run.state";
inline constexpr llvm::StringLiteral dry_run_arrays_function = "lambent.dry_run.arrays";

// Declares a function of those arguments, which returns and does not throw, and calls it.
inline llvm::CallInst* emit_marker(llvm::IRBuilderBase& builder, const llvm::Twine& name, llvm::Type* result,
                                   llvm::ArrayRef<llvm::Value*> arguments, llvm::MemoryEffects effects) {
  llvm::SmallVector<llvm::Type*> types;
  for (const llvm::Value* argument : arguments) types.push_back(argument->getType());
  llvm::FunctionCallee callee = builder.GetInsertBlock()->getModule()->getOrInsertFunction(
      name.str(), llvm::FunctionType::get(result, types, false));
  auto* function = llvm::cast<llvm::Function>(callee.getCallee());
  function->setMemoryEffects(effects);
  function->setDoesNotThrow();
  function->setWillReturn();
  for (llvm::Argument& parameter : function->args())
    if (parameter.getType()->isPointerTy() && result->isVoidTy()) mark_not_captured(parameter);
  return builder.CreateCall(callee, arguments);
}

inline llvm::Value* emit_dry_run_part(llvm::IRBuilderBase& builder, llvm::StringRef function, std::uint64_t offset) {
  return builder.CreateInBoundsPtrAdd(
      emit_marker(builder, function, builder.getPtrTy(), {}, llvm::MemoryEffects::none()), builder.getInt64(offset));
}

}  // namespace lambent::compiler
