// OpenCL C's built-in functions, as calls in the IR.
#pragma once

#include "backends/opencl/lower/rewriting.hpp"

#include <optional>

namespace lambent::compiler::opencl {

enum class Sign : char { either = 'e', is_signed = 's', is_unsigned = 'u' };

struct Builtin {
  llvm::StringRef name;
  Sign sign = Sign::is_signed;  // of the integer operands, which picks the overload
  bool is_pure = true;
};

llvm::Value* call_builtin(Builder& builder, const Builtin& builtin, llvm::Type* result,
                          llvm::ArrayRef<llvm::Value*> arguments);

std::optional<Builtin> builtin_of(const llvm::Value& value);

// Replaces the maths functions, and the intrinsics that the expanding passes leave, with built-in functions.
void select_builtins(llvm::Function& function);

}  // namespace lambent::compiler::opencl
