#include "cpu/vector_math.hpp"

#include "kernel/math_functions.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/VFABIDemangler.h>
#include <llvm/Support/FormatVariadic.h>

namespace lambent::compiler::cpu {
namespace {

using namespace llvm;

// As of glibc 2.35.
constexpr StringLiteral in_libmvec[] = {"acos",  "acosh", "asin", "asinh", "atan",  "atan2", "atanh", "cbrt",  "cos",
                                        "cosh",  "erf",   "erfc", "exp",   "exp10", "exp2",  "expm1", "hypot", "log",
                                        "log10", "log1p", "log2", "pow",   "sin",   "sinh",  "tan",   "tanh"};

// The letters of the x86-64 vector function ABI.
constexpr std::pair<unsigned, char> widths[] = {{128, 'b'}, {256, 'd'}, {512, 'e'}};

}  // namespace

void offer_vector_math(Function& function, unsigned vector_bits) {
  Module& module = *function.getParent();
  for (Instruction& instruction : instructions(function)) {
    const MathFunction* math = math_function_of(instruction);
    auto* call = dyn_cast<CallInst>(&instruction);
    if (!call || !math || !is_contained(in_libmvec, math->name)) continue;

    std::string operands(call->arg_size(), 'v');
    SmallVector<std::string> offers;
    for (auto [bits, letter] : widths) {
      if (bits > vector_bits) break;
      unsigned lanes = bits / call->getType()->getScalarSizeInBits();
      std::string name = formatv("_ZGV{0}N{1}{2}_{3}{4}", letter, lanes, operands, math->name,
                                 call->getType()->isFloatTy() ? "f" : "");
      Type* vector = FixedVectorType::get(call->getType(), lanes);
      FunctionType* type = FunctionType::get(vector, SmallVector<Type*>(call->arg_size(), vector), false);
      auto* declaration = cast<Function>(module.getOrInsertFunction(name, type).getCallee());
      declaration->setDoesNotAccessMemory();
      declaration->setDoesNotThrow();
      declaration->setWillReturn();
      offers.push_back(
          formatv("_ZGV_LLVM_N{0}{1}_{2}({3})", lanes, operands, call->getCalledFunction()->getName(), name));
    }
    VFABI::setVectorVariantNames(call, offers);
  }
}

void withdraw_vector_math(Function& function) {
  for (Instruction& instruction : instructions(function))
    if (auto* call = dyn_cast<CallInst>(&instruction))
      call->setAttributes(call->getAttributes().removeFnAttribute(call->getContext(), VFABI::MappingsAttrName));
}

}  // namespace lambent::compiler::cpu
