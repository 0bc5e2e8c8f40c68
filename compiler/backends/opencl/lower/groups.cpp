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

void run_regions_in_one_loop(Kernel& kernel) {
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
  auto set_if = [&](Value* condition, unsigned value) {
    BranchInst* branch = builder.CreateCondBr(condition, add_block("set"), add_block("meet"));
    builder.SetInsertPoint(branch->getSuccessor(0));
    builder.CreateStore(builder.getInt32(value), &is_over);
    builder.CreateBr(branch->getSuccessor(1));
    builder.SetInsertPoint(branch->getSuccessor(1));
    emit_barrier(builder);
  };
  Value* position = builder.getInt32(0);
  for (unsigned dimension = 0; dimension < kernel.interface.dimensions; ++dimension)
    position = builder.CreateOr(kernel.local_id(dimension), position);
  set_if(builder.CreateIsNull(position), 0);

  builder.SetInsertPoint(builder.CreateBr(add_block("regions"))->getSuccessor(0));
  BasicBlock* loop = builder.GetInsertBlock();
  SmallVector<Value*> arguments(make_pointer_range(item.args()));
  arguments.push_back(read_region());
  append_range(arguments, slots);
  builder.CreateStore(builder.CreateCall(regions.step, arguments, "next"), region, /*isVolatile=*/true);
  // Either all have reached their end, or one has faulted.
  set_if(builder.CreateIsNull(read_region()), 1);
  Value* goes_on = builder.CreateIsNull(builder.CreateLoad(builder.getInt32Ty(), &is_over), "goes_on");
  emit_barrier(builder);
  builder.SetInsertPoint(builder.CreateCondBr(goes_on, loop, add_block("exit"))->getSuccessor(1));
  builder.CreateRetVoid();
  inline_everywhere(*regions.step);
}

}  // namespace

void prepare_groups(Kernel& kernel, PassRunner& passes) {
  specialize_for_single_lanes(kernel, passes);
  if (kernel.interface.faults.empty() || !kernel.interface.items_may_stop_early ||
      calls_of(compiler::Builtin::barrier, *kernel.item).empty())
    return;
  run_regions_in_one_loop(kernel);
  passes.run(*kernel.item, "sroa<modify-cfg>,early-cse,adce");
}

void select_barriers(Function& item) {
  for (CallInst* barrier : calls_of(compiler::Builtin::barrier, item)) {
    Builder builder(barrier);
    auto* call = cast<CallInst>(call_builtin(builder, {"barrier", Sign::either, false}, builder.getVoidTy(), {}));
    call->setConvergent();
    call->setCannotMerge();
    barrier->eraseFromParent();
  }
}

}  // namespace lambent::compiler::opencl
