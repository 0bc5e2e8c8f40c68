// Instructions that are written as text, since LLVM's names for them differ between its versions.
#pragma once

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>

namespace lambent::compiler::ptx {

inline constexpr llvm::StringLiteral to_half = "cvt.rn.f16.f32 $0, $1;", to_bfloat16 = "cvt.rn.bf16.f32 $0, $1;";

inline llvm::CallInst* emit_pure_assembly(llvm::IRBuilderBase& builder, llvm::Type* result, llvm::StringRef text,
                                          llvm::StringRef constraints, llvm::ArrayRef<llvm::Value*> operands) {
  auto* type = llvm::FunctionType::get(result, map_to_vector(operands, std::mem_fn(&llvm::Value::getType)), false);
  llvm::CallInst* call =
      builder.CreateCall(llvm::InlineAsm::get(type, text, constraints, /*hasSideEffects=*/false), operands);
  call->setDoesNotAccessMemory();
  call->setDoesNotThrow();
  call->addFnAttr(llvm::Attribute::WillReturn);
  return call;
}

}  // namespace lambent::compiler::ptx
