#include "ir/math_functions.hpp"

#include "versions/llvm.hpp"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

namespace lambent::compiler {
namespace {

using namespace llvm;

constexpr MathFunction functions[] = {
    {"acos"},
    {"acosh"},
    {"asin"},
    {"asinh"},
    {"atan"},
    {"atan2"},
    {"atanh"},
    {"cbrt"},
    {"ceil", Intrinsic::ceil},
    {"copysign", Intrinsic::copysign},
    {"cos", Intrinsic::cos},
    {"cosh"},
    {"erf"},
    {"erfc"},
    {"exp", Intrinsic::exp},
    {"exp10", Intrinsic::exp10},
    {"exp2", Intrinsic::exp2},
    {"expm1"},
    {"fabs", Intrinsic::fabs},
    {"floor", Intrinsic::floor},
    {"fma", Intrinsic::fma},
    {"fmax", Intrinsic::maxnum},
    {"fmin", Intrinsic::minnum},
    {"fmod"},
    {"hypot"},
    {"ilogb"},
    {"ldexp", Intrinsic::ldexp},
    {"lgamma"},
    {"log", Intrinsic::log},
    {"log10", Intrinsic::log10},
    {"log1p"},
    {"log2", Intrinsic::log2},
    {"logb"},
    {"nextafter"},
    {"pow", Intrinsic::pow},
    {"remainder"},
    {"rint", Intrinsic::rint},
    {"round", Intrinsic::round},
    {"sin", Intrinsic::sin},
    {"sinh"},
    {"sqrt", Intrinsic::sqrt},
    {"tan"},
    {"tanh"},
    {"tgamma"},
    {"trunc", Intrinsic::trunc},
};

// Intrinsics that mean a function of the table without being its canonical form. Kernels round to nearest.
constexpr MathFunction synonyms[] = {
    {"acos", Intrinsic::acos}, {"asin", Intrinsic::asin},      {"atan", Intrinsic::atan},
    {"cosh", Intrinsic::cosh}, {"sinh", Intrinsic::sinh},      {"tan", Intrinsic::tan},
    {"tanh", Intrinsic::tanh}, {"rint", Intrinsic::nearbyint}, {"rint", Intrinsic::roundeven},
};

const MathFunction* named(StringRef name) {
  const auto* found = find_if(functions, [&](const MathFunction& function) { return function.name == name; });
  return found == std::end(functions) ? nullptr : found;
}

const MathFunction* of_intrinsic(Intrinsic::ID id) {
  for (const MathFunction& function : functions)
    if (function.intrinsic == id) return &function;
  for (const MathFunction& synonym : synonyms)
    if (synonym.intrinsic == id) return named(synonym.name);
  static const Intrinsic::ID atan2 = intrinsic_named("atan2");
  return id == atan2 ? named("atan2") : nullptr;
}

Value* emit_canonical(const MathFunction& math, Instruction& original) {
  IRBuilder<> builder(&original);
  if (isa<FPMathOperator>(original)) builder.setFastMathFlags(original.getFastMathFlags());
  auto* call = dyn_cast<CallInst>(&original);
  SmallVector<Value*, 3> operands(call ? call->args() : original.operands());
  if (math.intrinsic != Intrinsic::not_intrinsic)
    return builder.CreateIntrinsic(original.getType(), math.intrinsic, operands);
  // LLVM does not fold this one, and <random> calls it for every real number.
  if (math.name == "nextafter" && all_of(operands, IsaPred<ConstantFP>)) {
    APFloat from = cast<ConstantFP>(operands[0])->getValueAPF();
    APFloat::cmpResult order = from.compare(cast<ConstantFP>(operands[1])->getValueAPF());
    if (order == APFloat::cmpLessThan || order == APFloat::cmpGreaterThan) {
      from.next(/*nextDown=*/order == APFloat::cmpGreaterThan);
      return ConstantFP::get(original.getType(), from);
    }
  }

  auto types = map_to_vector(operands, [](Value* operand) { return operand->getType(); });
  FunctionCallee callee = original.getModule()->getOrInsertFunction(
      (math.name + (types[0]->isFloatTy() ? "f" : "")).str(), FunctionType::get(original.getType(), types, false));
  auto* declaration = cast<Function>(callee.getCallee());
  declaration->setAttributes({});
  declaration->setDoesNotAccessMemory();
  declaration->setDoesNotThrow();
  declaration->setWillReturn();
  declaration->setSpeculatable();
  return builder.CreateCall(callee, operands);
}

}  // namespace

ArrayRef<MathFunction> math_functions() { return functions; }

const MathFunction* math_function_of(const Instruction& instruction) {
  if (instruction.getNumOperands() == 0) return nullptr;
  Type* type = instruction.getOperand(0)->getType();
  if (!type->isFloatTy() && !type->isDoubleTy()) return nullptr;
  if (instruction.getOpcode() == Instruction::FRem) return named("fmod");

  const auto* call = dyn_cast<CallInst>(&instruction);
  const Function* callee = call ? call->getCalledFunction() : nullptr;
  if (!callee || !callee->isDeclaration()) return nullptr;
  if (callee->isIntrinsic()) return of_intrinsic(callee->getIntrinsicID());
  StringRef name = callee->getName();
  return type->isDoubleTy() || name.consume_back("f") ? named(name) : nullptr;
}

void canonicalize_math(Function& function) {
  for (Instruction& instruction : make_early_inc_range(instructions(function))) {
    const MathFunction* math = math_function_of(instruction);
    if (!math) continue;
    Value* canonical = emit_canonical(*math, instruction);
    if (!isa<Constant>(canonical)) canonical->takeName(&instruction);
    instruction.replaceAllUsesWith(canonical);
    instruction.eraseFromParent();
  }
}

}  // namespace lambent::compiler
