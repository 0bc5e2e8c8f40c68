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

// As of glibc 2.35.
constexpr StringLiteral in_libmvec[] = {"acos",  "acosh", "asin", "asinh", "atan",  "atan2", "atanh", "cbrt",  "cos",
                                        "cosh",  "erf",   "erfc", "exp",   "exp10", "exp2",  "expm1", "hypot", "log",
                                        "log10", "log1p", "log2", "pow",   "sin",   "sinh",  "tan",   "tanh"};

// Of the x86-64 vector function ABI.
char letter_for(unsigned bits) { return bits == 128 ? 'b' : bits == 256 ? 'd' : 'e'; }

}  // namespace

bool has_vector_math(const Instruction& instruction) {
  const MathFunction* math = math_function_of(instruction);
  // On AArch64 only the newest glibc has them, which the machine that runs the program need not have.
  return math && isa<CallInst>(instruction) && is_contained(in_libmvec, math->name) &&
         !is_for_arm(*instruction.getModule());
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
