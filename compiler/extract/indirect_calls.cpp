#include "extract/indirect_calls.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/CallPromotionUtils.h>
#include <llvm/Transforms/Utils/Local.h>

namespace lambent::compiler {
namespace {

using namespace llvm;

using Callees = SmallSetVector<Function*, 8>;

void collect_functions(Constant& table, Callees& callees) {
  if (auto* function = dyn_cast<Function>(&table)) callees.insert(function);
  if (isa<ConstantAggregate>(table))
    for (Value* element : table.operands()) collect_functions(*cast<Constant>(element), callees);
}

// The constant that `memory` is, or that it is a copy of and nothing else writes to.
GlobalVariable* constant_table(Value* memory) {
  if (auto* variable = dyn_cast<AllocaInst>(memory)) {
    memory = nullptr;
    SmallVector<Value*> addresses{variable};
    while (!addresses.empty()) {
      for (Use& use : addresses.pop_back_val()->uses()) {
        auto* copy = dyn_cast<MemCpyInst>(use.getUser());
        if (isa<GetElementPtrInst>(use.getUser()))
          addresses.push_back(use.getUser());
        else if (copy && use.getOperandNo() == 0 && !memory)
          memory = getUnderlyingObject(copy->getSource());
        else if (!isa<LoadInst>(use.getUser()) && !use.getUser()->isDroppable())
          return nullptr;
      }
    }
  }
  auto* table = dyn_cast_or_null<GlobalVariable>(memory);
  return table && table->isConstant() && table->hasInitializer() ? table : nullptr;
}

// Empty unless every possibility is known.
Callees possible_callees(const CallInst& call) {
  Callees callees;
  SmallVector<const Value*> sources;
  getUnderlyingObjects(call.getCalledOperand(), sources, nullptr, /*MaxLookup=*/0);
  for (const Value* found : sources) {
    auto* source = const_cast<Value*>(found);
    auto* load = dyn_cast<LoadInst>(source);
    if (GlobalVariable* table = load ? constant_table(getUnderlyingObject(load->getPointerOperand(), 0)) : nullptr)
      collect_functions(*table->getInitializer(), callees);
    else if (auto* function = dyn_cast<Function>(source))
      callees.insert(function);
    else if (!isa<ConstantPointerNull, UndefValue>(source))
      return {};
  }
  callees.remove_if([&](Function* callee) { return callee->getFunctionType() != call.getFunctionType(); });
  return callees;
}

}  // namespace

bool resolve_indirect_calls(Function& function) {
  SmallVector<std::pair<CallInst*, Callees>, 2> resolved;
  for (Instruction& instruction : instructions(function))
    if (auto* call = dyn_cast<CallInst>(&instruction); call && call->isIndirectCall())
      if (Callees callees = possible_callees(*call); !callees.empty()) resolved.emplace_back(call, std::move(callees));
  for (auto& [call, callees] : resolved) {
    for (Function* callee : drop_end(callees)) promoteCallWithIfThenElse(*call, callee);
    promoteCall(*call, callees.back());
  }
  return !resolved.empty();
}

void number_function_addresses(Module& module) {
  std::uint64_t number = 0;
  for (Function& function : module) {
    if (!function.hasAddressTaken()) continue;
    Constant* stand_in = ConstantExpr::getIntToPtr(ConstantInt::get(Type::getInt64Ty(module.getContext()), number += 8),
                                                   function.getType());
    function.replaceUsesWithIf(stand_in, [](Use& use) {
      auto* call = dyn_cast<CallInst>(use.getUser());
      return !call || !call->isCallee(&use);
    });
  }
}

}  // namespace lambent::compiler
