#include "backends/cpu/vector_math.hpp"

#include "ir/math_functions.hpp"
#include "ir/target.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/VFABIDemangler.h>
#include <llvm/Support/FormatVariadic.h>

namespace lambent::compiler::cpu {
namespace {

using namespace llvm;

constexpr StringLiteral since_glibc_22[] = {"cos", "exp", "log", "pow", "sin"};
constexpr StringLiteral since_glibc_35[] = {"acos",  "acosh", "asin",  "asinh", "atan",  "atan2", "atanh",
                                            "cbrt",  "cosh",  "erf",   "erfc",  "exp10", "exp2",  "expm1",
                                            "hypot", "log10", "log1p", "log2",  "sinh",  "tan",   "tanh"};

// Of the x86-64 vector function ABI.
char letter_for(unsigned bits) { return bits == 128 ? 'b' : bits == 256 ? 'd' : 'e'; }

}  // namespace

bool has_vector_math(const Instruction& instruction) {
  const MathFunction* math = math_function_of(instruction);
  const Module& module = *instruction.getModule();
  if (!math || !isa<CallInst>(instruction) || is_for_arm(module)) return false;
  return (is_contained(since_glibc_22, math->name) && has_glibc(module, 22)) ||
         (is_contained(since_glibc_35, math->name) && has_glibc(module, 35));
}

Function& declare_vector_math(CallInst& call, unsigned lanes) {
  std::string name =
      formatv("_ZGV{0}N{1}{2}_{3}{4}", letter_for(lanes * call.getType()->getScalarSizeInBits()), lanes,
              std::string(call.arg_size(), 'v'), math_function_of(call)->name, call.getType()->isFloatTy() ? "f" : "");
  Type* vector = FixedVectorType::get(call.getType(), lanes);
  FunctionType* type = FunctionType::get(vector, SmallVector<Type*>(call.arg_size(), vector), false);
  auto* declaration = cast<Function>(call.getModule()->getOrInsertFunction(name, type).getCallee());
  declaration->setDoesNotAccessMemory();
  declaration->setDoesNotThrow();
  declaration->setWillReturn();
  return *declaration;
}

void offer_vector_math(Function& function, unsigned vector_bits) {
  for (Instruction& instruction : make_filter_range(instructions(function), has_vector_math)) {
    auto& call = cast<CallInst>(instruction);
    SmallVector<std::string> offers;
    for (unsigned bits = 128; bits <= vector_bits; bits *= 2) {
      unsigned lanes = bits / call.getType()->getScalarSizeInBits();
      offers.push_back(formatv("_ZGV_LLVM_N{0}{1}_{2}({3})", lanes, std::string(call.arg_size(), 'v'),
                               call.getCalledFunction()->getName(), declare_vector_math(call, lanes).getName()));
    }
    VFABI::setVectorVariantNames(&call, offers);
  }
}

void withdraw_vector_math(Function& function) {
  for (Instruction& instruction : instructions(function))
    if (auto* call = dyn_cast<CallInst>(&instruction))
      call->setAttributes(call->getAttributes().removeFnAttribute(call->getContext(), VFABI::MappingsAttrName));
}

}  // namespace lambent::compiler::cpu
