#include "backends/opencl/lower/groups.hpp"

#include "backends/barrier_regions.hpp"
#include "backends/opencl/lower/builtins.hpp"
#include "ir/builtins.hpp"
#include "ir/local_memory.hpp"
#include "ir/target.hpp"
#include "optimize/optimize.hpp"

namespace lambent::compiler::opencl {
namespace {

using namespace llvm;

// The builtins at which the items of a sub-group meet.
constexpr std::pair<compiler::Builtin, StringLiteral> sub_group_functions[] = {
    {compiler::Builtin::shuffle, "sub_group_take"},
    {compiler::Builtin::ballot, "sub_group_vote"},
    {compiler::Builtin::match_byte, "sub_group_match"},
    {compiler::Builtin::sub_group_barrier, "sub_group_meet"}};

Value* call_together(Builder& builder, StringRef name, Type* result, ArrayRef<Value*> arguments) {
  auto* call = cast<CallInst>(
      call_builtin(builder, {name, arguments.empty() ? Sign::either : Sign::is_unsigned, false}, result, arguments));
  call->setConvergent();
  call->setCannotMerge();
  return call;
}

void run_regions_in_one_loop(Kernel& kernel) {
  const bool waits_in_sub_groups = any_of(make_first_range(sub_group_functions), [&](compiler::Builtin builtin) {
    return !calls_of(builtin, *kernel.item).empty();
  });
  BarrierRegions regions = split_at_barriers(kernel);
  Function& item = *kernel.item;
  auto add_block = [&](StringRef name) { return BasicBlock::Create(item.getContext(), name, &item); };
  Builder builder(add_block("start"));
  SmallVector<Value*> slots;
  for (const BarrierRegions::Slot& slot : regions.slots) {
    slots.push_back(builder.CreateAlloca(slot.type, nullptr, slot.name));
    cast<AllocaInst>(slots.back())->setAlignment(slot.alignment);
  }
  // Volatile, so that no driver can see which region follows which and take the loop apart again. PoCL 3 gives
  // wrong results when it does.
  Value* region = builder.CreateAlloca(builder.getInt32Ty(), nullptr, "region");
  builder.CreateStore(builder.getInt32(1), region, /*isVolatile=*/true);
  auto read_region = [&] { return builder.CreateLoad(builder.getInt32Ty(), region, /*isVolatile=*/true); };
  GlobalVariable& is_over = add_local(*kernel.module, 4, Align(4), "is_over");
  auto set_if = [&](Value* condition, unsigned value, bool leaves_sub_group) {
    BranchInst* branch = builder.CreateCondBr(condition, add_block("set"), add_block("meet"));
    builder.SetInsertPoint(branch->getSuccessor(0));
    builder.CreateStore(builder.getInt32(value), &is_over);
    if (leaves_sub_group) call_together(builder, "sub_group_leave", builder.getVoidTy(), {});
    builder.CreateBr(branch->getSuccessor(1));
    builder.SetInsertPoint(branch->getSuccessor(1));
    emit_barrier(builder);
  };
  Value* position = builder.getInt32(0);
  for (unsigned dimension = 0; dimension < kernel.interface.dimensions; ++dimension)
    position = builder.CreateOr(kernel.local_id(dimension), position);
  set_if(builder.CreateIsNull(position), 0, /*leaves_sub_group=*/false);

  builder.SetInsertPoint(builder.CreateBr(add_block("regions"))->getSuccessor(0));
  BasicBlock* loop = builder.GetInsertBlock();
  SmallVector<Value*> arguments(make_pointer_range(item.args()));
  arguments.push_back(read_region());
  append_range(arguments, slots);
  builder.CreateStore(builder.CreateCall(regions.step, arguments, "next"), region, /*isVolatile=*/true);
  // Either all have reached their end, or one has faulted.
  set_if(builder.CreateIsNull(read_region()), 1, /*leaves_sub_group=*/waits_in_sub_groups);
  Value* goes_on = builder.CreateIsNull(builder.CreateLoad(builder.getInt32Ty(), &is_over), "goes_on");
  emit_barrier(builder);
  builder.SetInsertPoint(builder.CreateCondBr(goes_on, loop, add_block("exit"))->getSuccessor(1));
  builder.CreateRetVoid();
  inline_everywhere(*regions.step);
}

}  // namespace

void prepare_groups(Kernel& kernel, PassRunner& passes) {
  specialize_without_cuda(kernel, passes);
  if (kernel.interface.faults.empty() || !kernel.interface.items_may_stop_early ||
      calls_of(compiler::Builtin::barrier, *kernel.item).empty())
    return;
  run_regions_in_one_loop(kernel);
  passes.run(*kernel.item, "sroa<modify-cfg>,early-cse,adce");
}

void select_group_functions(Function& item) {
  auto rename = [&](compiler::Builtin builtin, StringRef name) {
    replace_calls(builtin, item, [&](CallInst& call) {
      Builder builder(&call);
      return call_together(builder, name, call.getType(), SmallVector<Value*>(call.args()));
    });
  };
  rename(compiler::Builtin::barrier, "barrier");
  for (auto [builtin, name] : sub_group_functions) rename(builtin, name);
  replace_calls(compiler::Builtin::sub_group_size, item, [](CallInst& call) {
    Builder builder(&call);
    return call_builtin(builder, {"sub_group_size", Sign::is_unsigned}, call.getType(), {});
  });
}

}  // namespace lambent::compiler::opencl
