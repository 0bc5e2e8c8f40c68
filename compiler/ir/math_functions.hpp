// The one table of maths functions that back ends must supply. The rest of <cmath> is built on them, in library/.
#pragma once

#include <llvm/ADT/StringRef.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Intrinsics.h>

namespace lambent::compiler {

// Operands and result are all float or all double, but for ldexp's exponent and ilogb's result, which are i32.
struct MathFunction {
  llvm::StringLiteral name;  // C's name for the double version
  llvm::Intrinsic::ID intrinsic = llvm::Intrinsic::not_intrinsic;
};

llvm::ArrayRef<MathFunction> math_functions();

// The function that `instruction` computes, whether it is a C library call, an intrinsic or `frem`; else null.
// The optimiser turns one form into another, so back ends ask here and never match names themselves.
const MathFunction* math_function_of(const llvm::Instruction& instruction);

// Frees maths calls of errno, and turns them into intrinsics where those exist, so that the optimiser can move them.
void canonicalize_math(llvm::Function& function);

}  // namespace lambent::compiler
