#include "backends/cpu/instrumented_item.hpp"

#include "ir/builtins.hpp"
#include "ir/local_memory.hpp"
#include "ir/target.hpp"

#include <llvm/IR/ReplaceConstant.h>

namespace lambent::compiler::cpu {

using namespace llvm;

std::uint64_t make_instrumented_item(Kernel& kernel, StringRef name) {
  Module& module = *kernel.module;
  lower_to_single_lanes(*kernel.item);
  for (CallInst* barrier : calls_of(Builtin::barrier, *kernel.item)) barrier->eraseFromParent();  // the runtime's part

  IRBuilder<> builder(module.getContext());
  Function& function =
      *Function::Create(FunctionType::get(builder.getVoidTy(), SmallVector<Type*>(3, builder.getPtrTy()), false),
                        Function::ExternalLinkage, name, module);
  function.setUWTableKind(UWTableKind::Default);  // a report leaves it as an exception
  builder.SetInsertPoint(BasicBlock::Create(module.getContext(), "start", &function));

  SmallVector<std::pair<GlobalVariable*, Value*>> places;
  auto place = [&](GlobalVariable& local, std::uint64_t offset) {
    places.emplace_back(&local, builder.CreatePtrAdd(function.getArg(2), builder.getInt64(offset)));
  };
  std::uint64_t local_bytes = alignTo(lay_out_locals(module, place), detail::local_alignment);
  place(dynamic_local(module), local_bytes);

  SmallVector<Value*> arguments;
  unsigned parameters = kernel.interface.parameter_count();
  for (Argument& argument : kernel.item->args()) {
    bool is_id = argument.getArgNo() >= parameters;
    Value* word = builder.CreateConstGEP1_64(builder.getInt64Ty(), function.getArg(is_id),
                                             argument.getArgNo() - (is_id ? parameters : 0));
    arguments.push_back(builder.CreateLoad(argument.getType(), word));
  }
  builder.CreateCall(kernel.item, arguments);
  builder.CreateRetVoid();
  inline_everywhere(*std::exchange(kernel.item, nullptr));

  for (auto [local, address] : places) {
    convertUsersOfConstantsToInstructions(local);
    local->replaceUsesWithIf(address, [](Use& use) { return isa<Instruction>(use.getUser()); });
  }
  return local_bytes;
}

}  // namespace lambent::compiler::cpu
