#include "host/residency/unwinding.hpp"

namespace lambent::compiler::residency {

using namespace llvm;

void watch_unwinding(Function& function, bool may_launch, CheckEmitter& emitter) {
  if (none_of(function, std::mem_fn(&BasicBlock::isEHPad)) && (!may_launch || function.doesNotThrow())) return;
  Module& host = *function.getParent();
  StringRef usual = function.hasPersonalityFn() ? function.getPersonalityFn()->stripPointerCasts()->getName()
                                                : "__gxx_personality_v0";
  const std::string name = ("lambent." + usual).str();
  if (Function* known = host.getFunction(name)) return function.setPersonalityFn(known);

  IRBuilder<> builder(host.getContext());
  Type *number = builder.getInt32Ty(), *pointer = builder.getPtrTy();
  auto* type = FunctionType::get(number, {number, number, builder.getInt64Ty(), pointer, pointer}, false);
  Function& routine = define_shared(host, name, type);
  builder.SetInsertPoint(&routine.getEntryBlock());
  emitter.call_runtime(builder, {Action::unwind});
  builder.CreateRet(builder.CreateCall(host.getOrInsertFunction(usual, type),
                                       SmallVector<Value*>(make_pointer_range(routine.args()))));
  function.setPersonalityFn(&routine);
}

}  // namespace lambent::compiler::residency
