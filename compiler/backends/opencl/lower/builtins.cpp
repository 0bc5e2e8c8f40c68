#include "backends/opencl/lower/builtins.hpp"

#include "ir/math_functions.hpp"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

#include <cmath>

namespace lambent::compiler::opencl {
namespace {

using namespace llvm;

// A declaration is named as in `opencl.s.min.i32`: the sign, the name, and the types that tell overloads apart.
constexpr StringLiteral prefix = "opencl.";

struct Equivalent {
  Intrinsic::ID intrinsic;
  Builtin builtin;
  SmallVector<unsigned, 3> operands;
};

const Equivalent* equivalent_of(Intrinsic::ID intrinsic) {
  static const Equivalent equivalents[] = {
      {Intrinsic::abs, {"abs"}, {0}},
      {Intrinsic::ctlz, {"clz", Sign::either}, {0}},
      {Intrinsic::ctpop, {"popcount", Sign::either}, {0}},
      {Intrinsic::fmuladd, {"fma"}, {0, 1, 2}},
      {Intrinsic::fshl, {"rotate", Sign::is_unsigned}, {0, 2}},
      {Intrinsic::powi, {"pown"}, {0, 1}},
      {Intrinsic::sadd_sat, {"add_sat"}, {0, 1}},
      {Intrinsic::smax, {"max"}, {0, 1}},
      {Intrinsic::smin, {"min"}, {0, 1}},
      {Intrinsic::ssub_sat, {"sub_sat"}, {0, 1}},
      {Intrinsic::uadd_sat, {"add_sat", Sign::is_unsigned}, {0, 1}},
      {Intrinsic::umax, {"max", Sign::is_unsigned}, {0, 1}},
      {Intrinsic::umin, {"min", Sign::is_unsigned}, {0, 1}},
      {Intrinsic::usub_sat, {"sub_sat", Sign::is_unsigned}, {0, 1}},
  };
  const auto* found = find_if(equivalents, [&](const Equivalent& entry) { return entry.intrinsic == intrinsic; });
  return found == std::end(equivalents) ? nullptr : found;
}

// OpenCL leaves ilogb's results for zero and NaN to the device. They must be the host's.
Value* with_host_ilogb(Builder& builder, Value* x, Value* exponent) {
  Value* zero = ConstantFP::getZero(x->getType());
  exponent = builder.CreateSelect(builder.CreateFCmpOEQ(x, zero), builder.getInt32(FP_ILOGB0), exponent);
  return builder.CreateSelect(builder.CreateFCmpUNO(x, zero), builder.getInt32(FP_ILOGBNAN), exponent);
}

Value* select_builtin(Builder& builder, Instruction& instruction) {
  auto* call = dyn_cast<CallInst>(&instruction);
  if (const MathFunction* math = math_function_of(instruction)) {
    SmallVector<Value*, 3> operands(call ? call->args() : instruction.operands());
    Value* result = call_builtin(builder, {math->name}, instruction.getType(), operands);
    return math->name == "ilogb" ? with_host_ilogb(builder, operands[0], result) : result;
  }
  const Equivalent* equivalent = call ? equivalent_of(call->getIntrinsicID()) : nullptr;
  if (!equivalent) return nullptr;
  return call_builtin(builder, equivalent->builtin, call->getType(),
                      map_to_vector(equivalent->operands, [&](unsigned index) { return call->getArgOperand(index); }));
}

}  // namespace

Value* call_builtin(Builder& builder, const Builtin& builtin, Type* result, ArrayRef<Value*> arguments) {
  auto types = map_to_vector(arguments, [](Value* argument) { return argument->getType(); });
  std::string name;
  raw_string_ostream out(name);
  out << prefix << static_cast<char>(builtin.sign) << '.' << builtin.name;
  for (Type* type : types) out << '.' << *type;
  FunctionCallee callee =
      builder.GetInsertBlock()->getModule()->getOrInsertFunction(name, FunctionType::get(result, types, false));
  auto* declaration = cast<Function>(callee.getCallee());
  declaration->setDoesNotThrow();
  declaration->setWillReturn();
  if (builtin.is_pure) declaration->setDoesNotAccessMemory();
  return builder.CreateCall(callee, arguments);
}

std::optional<Builtin> builtin_of(const Value& value) {
  const auto* call = dyn_cast<CallInst>(&value);
  StringRef name = call ? call->getCalledOperand()->getName() : "";
  if (!name.consume_front(prefix)) return std::nullopt;
  return Builtin{name.drop_front(2).split('.').first, static_cast<Sign>(name.front()), call->doesNotAccessMemory()};
}

void select_builtins(Function& function) { replace_each(function, select_builtin); }

}  // namespace lambent::compiler::opencl
