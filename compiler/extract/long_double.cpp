#include "extract/long_double.hpp"

#include "ir/target.hpp"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

#include <dlfcn.h>

#include <cstring>
#include <limits>

namespace lambent::compiler {
namespace {

using namespace llvm;

#ifdef __x86_64__
using Quadruple = __float128;
#else
using Quadruple = long double;
#endif

// By the C library of the compiler's own process, whose `Real` has the format of the operands.
template <class Real>
Constant* call_in_c_library(const Twine& name, ArrayRef<ConstantFP*> operands) {
  void* function = dlsym(RTLD_DEFAULT, name.str().c_str());
  if (!function) return nullptr;
  const APFloat& model = operands[0]->getValueAPF();
  const unsigned bits = APFloat::getSizeInBits(model.getSemantics());
  auto operand = [&](unsigned number) {
    Real value = 0;
    std::memcpy(&value, operands[number]->getValueAPF().bitcastToAPInt().getRawData(), bits / 8);
    return value;
  };
  const Real result = operands.size() == 1 ? reinterpret_cast<Real (*)(Real)>(function)(operand(0))
                                           : reinterpret_cast<Real (*)(Real, Real)>(function)(operand(0), operand(1));
  std::uint64_t words[2] = {};
  std::memcpy(words, &result, bits / 8);
  return ConstantFP::get(operands[0]->getType(), APFloat(model.getSemantics(), APInt(bits, words)));
}

Constant* evaluate(StringRef name, ArrayRef<ConstantFP*> operands) {
  static constexpr StringLiteral of_one[] = {"log", "log2", "log10", "exp",  "sqrt", "sin",   "cos",
                                             "tan", "asin", "acos",  "atan", "ceil", "floor", "fabs"};
  if (name.consume_front("llvm."))
    name = name.split('.').first;
  else if (!name.consume_back("l"))
    return nullptr;
  if (!(operands.size() == 2 ? name == "pow" : operands.size() == 1 && is_contained(of_one, name))) return nullptr;
  if (operands[0]->getType()->isFP128Ty()) return call_in_c_library<Quadruple>(name + "f128", operands);
  constexpr bool has_x87 = std::numeric_limits<long double>::digits == 64;
  return has_x87 ? call_in_c_library<long double>(name + "l", operands) : nullptr;
}

bool is_long_double(const Instruction& instruction) {
  return instruction.getType() == long_double_of(*instruction.getModule());
}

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
    if (!call || !is_long_double(*call)) continue;
    SmallVector<ConstantFP*, 2> operands;
    for (Value* argument : call->args())
      if (auto* constant = dyn_cast<ConstantFP>(argument); constant && constant->getType() == call->getType())
        operands.push_back(constant);
    if (operands.size() != call->arg_size()) continue;
    if (Constant* result = evaluate(call->getCalledOperand()->getName(), operands)) {
      call->replaceAllUsesWith(result);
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
