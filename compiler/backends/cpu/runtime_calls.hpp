#pragma once

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

namespace lambent::compiler::cpu {

// Of a function that returns nothing and never throws, as those of runtime/backends/cpu/transposition.cpp.
inline void call_runtime(llvm::IRBuilder<>& builder, llvm::StringRef name, llvm::ArrayRef<llvm::Value*> arguments) {
  auto* type = llvm::FunctionType::get(builder.getVoidTy(),
                                       llvm::map_to_vector(arguments, std::mem_fn(&llvm::Value::getType)), false);
  builder.CreateCall(builder.GetInsertBlock()->getModule()->getOrInsertFunction(name, type), arguments)
      ->setDoesNotThrow();
}

}  // namespace lambent::compiler::cpu
