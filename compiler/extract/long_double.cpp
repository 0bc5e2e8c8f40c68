#include "extract/long_double.hpp"

#include "ir/target.hpp"

#include <llvm/ADT/StringSwitch.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

#include <cmath>
#include <cstring>

namespace lambent::compiler {
namespace {

using namespace llvm;

// The plugin runs on the machine type that it compiles for, so its own long double is the program's.
constexpr unsigned significant_bytes = 10;

long double to_native(const ConstantFP& constant) {
  long double value = 0;
  std::memcpy(&value, constant.getValueAPF().bitcastToAPInt().getRawData(), significant_bytes);
  return value;
}

Constant* from_native(Type* type, long double value) {
  std::uint64_t words[2] = {};
  std::memcpy(words, &value, significant_bytes);
  return ConstantFP::get(type, APFloat(APFloat::x87DoubleExtended(), APInt(8 * significant_bytes, words)));
}

std::optional<long double> evaluate(StringRef name, ArrayRef<long double> operands) {
  if (!(name.consume_front("llvm.") && name.consume_back(".f80")) && !name.consume_back("l")) return std::nullopt;
  if (name == "pow" && operands.size() == 2) return powl(operands[0], operands[1]);
  auto* function = StringSwitch<long double (*)(long double)>(name)
                       .Case("log", logl)
                       .Case("log2", log2l)
                       .Case("log10", log10l)
                       .Case("exp", expl)
                       .Case("sqrt", sqrtl)
                       .Case("sin", sinl)
                       .Case("cos", cosl)
                       .Case("tan", tanl)
                       .Case("asin", asinl)
                       .Case("acos", acosl)
                       .Case("atan", atanl)
                       .Case("ceil", ceill)
                       .Case("floor", floorl)
                       .Case("fabs", fabsl)
                       .Default(nullptr);
  if (function && operands.size() == 1) return function(operands[0]);
  return std::nullopt;
}

bool is_long_double(const Instruction& instruction) { return instruction.getType()->isX86_FP80Ty(); }

bool request_unrolling(Function& function) {
  DominatorTree dominators(function);
  LoopInfo loops(dominators);
  bool found = false;
  for (BasicBlock& block : function)
    if (Loop* loop = loops.getLoopFor(&block); loop && any_of(block, is_long_double)) {
      loop->setLoopID(make_loop_hints(function.getContext(), {{"llvm.loop.unroll.full"}}));
      found = true;
    }
  return found;
}

bool evaluate_calls(Function& function) {
  bool changed = false;
  for (Instruction& instruction : make_early_inc_range(instructions(function))) {
    auto* call = dyn_cast<CallInst>(&instruction);
    if (!call || !call->getType()->isX86_FP80Ty()) continue;
    SmallVector<long double, 2> operands;
    for (Value* argument : call->args())
      if (auto* constant = dyn_cast<ConstantFP>(argument); constant && constant->getType()->isX86_FP80Ty())
        operands.push_back(to_native(*constant));
    if (operands.size() != call->arg_size()) continue;
    if (std::optional<long double> result = evaluate(call->getCalledOperand()->getName(), operands)) {
      call->replaceAllUsesWith(from_native(call->getType(), *result));
      call->eraseFromParent();
      changed = true;
    }
  }
  return changed;
}

}  // namespace

void fold_long_double(Function& function, PassRunner& passes) {
  if (none_of(instructions(function), is_long_double)) return;
  constexpr StringLiteral propagate = "sccp,instsimplify,simplifycfg";
  while (evaluate_calls(function)) passes.run(function, propagate);
  if (!request_unrolling(function)) return;
  passes.run(function, "loop(loop-rotate,loop-unroll-full)");
  do {
    passes.run(function, propagate);
  } while (evaluate_calls(function));
}

}  // namespace lambent::compiler
