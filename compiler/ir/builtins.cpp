#include "ir/builtins.hpp"

#include <llvm/ADT/StringSwitch.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

namespace lambent::compiler {

using namespace llvm;

void describe_builtin(Function& function) {
  Builtin builtin = builtin_of(function);
  if (builtin == Builtin::none) return;
  function.setDoesNotThrow();
  if (builtin == Builtin::converted || builtin == Builtin::cuda_level) function.setSpeculatable();
  if (builtin == Builtin::warp_product) function.setConvergent();
  if (is_contained({Builtin::launch_value, Builtin::item_number, Builtin::read_counter, Builtin::sub_group_size,
                    Builtin::converted, Builtin::cuda_level, Builtin::warp_product},
                   builtin)) {
    function.setDoesNotAccessMemory();
    function.setWillReturn();
    return;
  }
  function.addFnAttr(Attribute::NoMerge);
  if (is_contained({Builtin::starts_factor, Builtin::ends_factor, Builtin::ends_sum}, builtin)) {
    function.setOnlyAccessesInaccessibleMemory();
    function.setWillReturn();
    return;
  }
  if (builtin == Builtin::subscript) return function.setOnlyAccessesInaccessibleMemory();
  function.setConvergent();
  if (builtin == Builtin::shuffle || builtin == Builtin::ballot || builtin == Builtin::match_byte ||
      builtin == Builtin::keep_resident)
    function.setOnlyAccessesInaccessibleMemory();
}

Builtin builtin_of(const Function& function) {
  return StringSwitch<Builtin>(function.getName())
      .Case("lambent_compile_only", Builtin::compile_only)
      .Case("lambent_keep_resident", Builtin::keep_resident)
      .Case("lambent_pause", Builtin::pause)
      .Case("lambent_launch_value", Builtin::launch_value)
      .Case("lambent_local", Builtin::local)
      .Case("lambent_exchange", Builtin::exchange)
      .Case("lambent_subscript", Builtin::subscript)
      .Case("lambent_item_number", Builtin::item_number)
      .Case("lambent_starts_factor", Builtin::starts_factor)
      .Case("lambent_ends_factor", Builtin::ends_factor)
      .Case("lambent_ends_sum", Builtin::ends_sum)
      .Case("lambent_converted", Builtin::converted)
      .Case("lambent_cuda_level", Builtin::cuda_level)
      .Case("lambent_warp_product", Builtin::warp_product)
      .Case("lambent_barrier", Builtin::barrier)
      .Case("lambent_read_counter", Builtin::read_counter)
      .Case("lambent_sub_group_size", Builtin::sub_group_size)
      .Case("lambent_sub_group_barrier", Builtin::sub_group_barrier)
      .Case("lambent_shuffle", Builtin::shuffle)
      .Case("lambent_ballot", Builtin::ballot)
      .Case("lambent_match_byte", Builtin::match_byte)
      .Default(Builtin::none);
}

Builtin builtin_of(const Instruction& instruction) {
  const auto* call = dyn_cast<CallInst>(&instruction);
  return call && call->getCalledFunction() ? builtin_of(*call->getCalledFunction()) : Builtin::none;
}

SmallVector<CallInst*> calls_of(Builtin builtin, Function& function) {
  SmallVector<CallInst*> calls;
  for (Instruction& instruction : instructions(function))
    if (builtin_of(instruction) == builtin) calls.push_back(cast<CallInst>(&instruction));
  return calls;
}

std::optional<std::uint32_t> take_targets(Function& item) {
  std::optional<std::uint32_t> targets;
  for (CallInst* call : calls_of(Builtin::compile_only, item)) {
    targets = cast<ConstantInt>(call->getArgOperand(0))->getZExtValue();
    call->eraseFromParent();
  }
  return targets;
}

bool replace_calls(Builtin builtin, Function& function, function_ref<Value*(CallInst&)> result_of) {
  SmallVector<CallInst*> calls = calls_of(builtin, function);
  for (CallInst* call : calls) {
    if (Value* result = result_of(*call)) call->replaceAllUsesWith(result);
    call->eraseFromParent();
  }
  return !calls.empty();
}

void remove_product_marks(Function& item) {
  replace_calls(Builtin::starts_factor, item, [](CallInst& call) { return ConstantInt::get(call.getType(), 1); });
  replace_calls(Builtin::ends_factor, item, [](CallInst&) { return nullptr; });
  replace_calls(Builtin::ends_sum, item, [](CallInst& call) { return call.getArgOperand(0); });
}

bool choose_portable_code(Function& item) {
  auto zero = [](CallInst& call) { return Constant::getNullValue(call.getType()); };
  replace_calls(Builtin::warp_product, item, zero);
  bool converts = replace_calls(Builtin::converted, item, [](CallInst& call) { return call.getArgOperand(2); });
  return replace_calls(Builtin::cuda_level, item, zero) || converts;
}

CallInst* emit_barrier(IRBuilderBase& builder) {
  FunctionCallee barrier =
      builder.GetInsertBlock()->getModule()->getOrInsertFunction("lambent_barrier", builder.getVoidTy());
  describe_builtin(*cast<Function>(barrier.getCallee()));
  return builder.CreateCall(barrier);
}

void emit_keep_resident(IRBuilderBase& builder, unsigned groups) {
  FunctionCallee wish = builder.GetInsertBlock()->getModule()->getOrInsertFunction(
      "lambent_keep_resident", builder.getVoidTy(), builder.getInt32Ty());
  describe_builtin(*cast<Function>(wish.getCallee()));
  builder.CreateCall(wish, builder.getInt32(groups));
}

ReturningBarriers::ReturningBarriers(Function& item) : barriers_(calls_of(Builtin::barrier, item)) {
  for (CallInst* barrier : barriers_) barrier->addFnAttr(Attribute::WillReturn);
}

ReturningBarriers::~ReturningBarriers() {
  for (CallInst* barrier : barriers_) barrier->removeFnAttr(Attribute::WillReturn);
}

bool remove_cuda_builtins(Function& item) {
  bool changed = choose_portable_code(item);
  changed |=
      replace_calls(Builtin::read_counter, item, [](CallInst& call) { return ConstantInt::get(call.getType(), 0); });
  for (Builtin hint : {Builtin::keep_resident, Builtin::pause})
    changed |= replace_calls(hint, item, [](CallInst&) { return nullptr; });
  return changed;
}

bool lower_to_single_lanes(Function& item) {
  bool changed = remove_cuda_builtins(item);
  for (Instruction& instruction : make_early_inc_range(instructions(item))) {
    IRBuilder<> builder(&instruction);
    Value* result = nullptr;
    switch (builtin_of(instruction)) {
      case Builtin::match_byte:
      case Builtin::sub_group_size: result = builder.getInt32(1); break;
      case Builtin::shuffle: result = instruction.getOperand(0); break;
      case Builtin::ballot:
        result = builder.CreateZExt(builder.CreateIsNotNull(instruction.getOperand(0)), instruction.getType());
        break;
      case Builtin::sub_group_barrier: break;
      default: continue;
    }
    if (result) instruction.replaceAllUsesWith(result);
    instruction.eraseFromParent();
    changed = true;
  }
  return changed;
}

}  // namespace lambent::compiler
