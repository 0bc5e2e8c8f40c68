#include "backends/cpu/dry_run_loops.hpp"

#include "ir/dry_run.hpp"
#include "ir/target.hpp"
#include "versions/llvm.hpp"

#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace lambent::compiler::cpu {

using namespace llvm;

Function& make_dry_run_loops(Kernel& kernel, StringRef name) {
  Module& module = *kernel.module;
  const Interface& interface = kernel.interface;
  IRBuilder<> builder(module.getContext());
  Function& function =
      *Function::Create(FunctionType::get(builder.getVoidTy(), SmallVector<Type*>(4, builder.getPtrTy()), false),
                        Function::ExternalLinkage, name, module);
  function.setUWTableKind(UWTableKind::Default);  // the runtime may run out of memory
  builder.SetInsertPoint(BasicBlock::Create(module.getContext(), "start", &function));
  auto word = [&](Type* type, Value* words, std::uint64_t number) {
    return builder.CreateLoad(type, builder.CreateConstGEP1_64(builder.getInt64Ty(), words, number));
  };

  // In a copy, the bounds can stay in registers.
  Value* state = function.getArg(3);
  std::uint64_t bytes = interface.dry_run->array_marks * sizeof(detail::reached_bytes);
  AllocaInst* copy = builder.CreateAlloca(ArrayType::get(builder.getInt64Ty(), bytes / 8));
  Value* arrays = word(builder.getPtrTy(), state, offsetof(detail::dry_run_state, arrays) / 8);
  builder.CreateMemCpy(copy, Align(8), arrays, Align(8), bytes);

  SmallVector<Value*> arguments, local_ids;
  for (unsigned number = 0; number < interface.parameter_count(); ++number)
    arguments.push_back(word(kernel.item->getArg(number)->getType(), function.getArg(0), number));
  SmallVector<std::array<Value*, 3>> dimensions;
  for (unsigned dimension = 0; dimension < interface.dimensions; ++dimension) {
    Value* first = word(builder.getInt64Ty(), function.getArg(1), dimension);
    dimensions.push_back(
        {first, builder.CreateSub(word(builder.getInt64Ty(), function.getArg(2), dimension), first),
         word(builder.getInt64Ty(), state, offsetof(detail::dry_run_state, group_extent) / 8 + dimension)});
  }
  Instruction* inside = builder.CreateMemCpy(arrays, Align(8), copy, Align(8), bytes);
  builder.CreateRetVoid();

  for (auto [first, count, group_extent] : dimensions) {
    auto [body, iteration] = insert_counting_loop(count, inside);
    builder.SetInsertPoint(inside = body);
    Value* index = builder.CreateAdd(first, iteration);
    if (interface.groups) {
      local_ids.push_back(builder.CreateTrunc(builder.CreateURem(index, group_extent), builder.getInt32Ty()));
      index = builder.CreateUDiv(index, group_extent);
    }
    arguments.push_back(builder.CreateTrunc(index, kernel.item->getArg(arguments.size())->getType()));
  }
  append_range(arguments, local_ids);
  builder.CreateCall(kernel.item, arguments);
  inline_everywhere(*std::exchange(kernel.item, nullptr));

  for (auto [marker, value] :
       {std::pair<StringRef, Value*>{dry_run_state_function, state}, {dry_run_arrays_function, copy}})
    if (Function* declaration = module.getFunction(marker))
      for (User* call : make_early_inc_range(declaration->users())) {
        call->replaceAllUsesWith(value);
        cast<Instruction>(call)->eraseFromParent();
      }
  return function;
}

}  // namespace lambent::compiler::cpu
