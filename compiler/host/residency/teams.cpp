#include "host/residency/teams.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

namespace lambent::compiler::residency {
namespace {

using namespace llvm;

// __kmpc_fork_call(place, count, region, shared...) has each thread call region(thread, bound thread, shared...).
constexpr unsigned count_operand = 1, region_operand = 2;

CallInst* call_runtime(IRBuilderBase& builder, StringRef name, Type* result, ArrayRef<Value*> arguments) {
  auto* type = FunctionType::get(result, map_to_vector(arguments, std::mem_fn(&Value::getType)), false);
  CallInst* call =
      builder.CreateCall(builder.GetInsertBlock()->getModule()->getOrInsertFunction(name, type), arguments);
  call->setDoesNotThrow();
  return call;
}

// It takes the loan after the region's own arguments.
Function& define_borrower(Function& region) {
  IRBuilder<> builder(region.getContext());
  SmallVector<Type*> parameters(region.getFunctionType()->params());
  parameters.push_back(builder.getPtrTy());
  Function& borrower =
      *Function::Create(FunctionType::get(builder.getVoidTy(), parameters, false), GlobalValue::InternalLinkage,
                        region.getName() + ".borrower", region.getParent());
  borrower.setComdat(region.getComdat());
  borrower.setUWTableKind(UWTableKind::Default);
  builder.SetInsertPoint(BasicBlock::Create(region.getContext(), "", &borrower));
  SmallVector<Value*> arguments(make_pointer_range(borrower.args()));
  call_runtime(builder, "lambent_borrow_arrays", builder.getVoidTy(), arguments.pop_back_val());
  builder.CreateCall(&region, arguments)->setIsNoInline();
  call_runtime(builder, "lambent_return_arrays", builder.getVoidTy(), {});
  builder.CreateRetVoid();
  return borrower;
}

void lend(CallInst& fork, Function& region) {
  IRBuilder<> builder(&fork);
  Value* loan = call_runtime(builder, "lambent_lend_arrays", builder.getPtrTy(), {});
  SmallVector<Value*> arguments(fork.args());
  arguments.push_back(loan);
  arguments[count_operand] = builder.CreateAdd(arguments[count_operand], builder.getInt32(1));
  arguments[region_operand] = &define_borrower(region);
  builder.CreateCall(fork.getCalledFunction(), arguments);
  call_runtime(builder, "lambent_reclaim_arrays", builder.getVoidTy(), loan);
  fork.eraseFromParent();
}

}  // namespace

void lend_arrays_to_teams(Module& host, Effects& effects) {
  Function* forks = host.getFunction("__kmpc_fork_call");
  if (!forks) return;
  for (User* user : to_vector(forks->users())) {
    auto* fork = dyn_cast<CallInst>(user);
    if (!fork || fork->getCalledFunction() != forks || !effects.functions.contains(fork->getFunction())) continue;
    auto* region = dyn_cast<Function>(fork->getArgOperand(region_operand));
    if (region && region->hasLocalLinkage() && region->arg_size() + 1 == fork->arg_size() &&
        effects.functions.contains(region) && !effects.may_launch(*region))
      lend(*fork, *region);
  }
}

}  // namespace lambent::compiler::residency
