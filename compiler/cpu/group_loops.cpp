#include "cpu/group_loops.hpp"

#include "cpu/function_builder.hpp"
#include "kernel/barrier_regions.hpp"
#include "kernel/local_memory.hpp"
#include "kernel/target.hpp"

#include <llvm/IR/ReplaceConstant.h>

namespace lambent::compiler::cpu {
namespace {

using namespace llvm;

class GroupLoopBuilder {
 public:
  explicit GroupLoopBuilder(Kernel& kernel) : kernel_(kernel), regions_(split_at_barriers(kernel)), builder_(kernel) {}

  GroupLoops build() {
    arguments_ = builder_.read_slots();
    read_extents();
    divide_workspace();
    builder_.emit_box([&](ArrayRef<Value*> group) { run_group(group); });
    inline_everywhere(*regions_.step);
    for (auto [local, address] : locals_) {
      convertUsersOfConstantsToInstructions(local);
      local->replaceUsesWithIf(address, [](Use& use) { return isa<Instruction>(use.getUser()); });
      local->removeDeadConstantUsers();
      local->eraseFromParent();
    }
    std::exchange(kernel_.item, nullptr)->eraseFromParent();
    return {&builder_.function(), item_bytes_};
  }

 private:
  void read_extents() {
    for (unsigned dimension = 0; dimension < kernel_.interface.dimensions; ++dimension) {
      std::uint64_t fixed = kernel_.interface.groups->extent[dimension];
      extents_.push_back(fixed != 0 ? builder_.getInt32(fixed)
                                    : builder_.read(FunctionBuilder::group, dimension, builder_.getInt32Ty()));
    }
  }

  // Each slot is an array with an element for every item, which is the layout that vector code wants.
  void divide_workspace() {
    constexpr std::uint64_t alignment = detail::local_alignment;
    Module& module = *kernel_.module;
    Value* next =
        builder_.read(FunctionBuilder::group, offsetof(detail::cpu_group, workspace) / 8, builder_.getPtrTy());
    std::uint64_t local_bytes = lay_out_locals(module, [&](GlobalVariable& local, std::uint64_t offset) {
      locals_.emplace_back(&local, builder_.CreateInBoundsPtrAdd(next, builder_.getInt64(offset)));
    });
    next = builder_.CreateInBoundsPtrAdd(next, builder_.getInt64(alignTo(local_bytes, alignment)));

    Value* items = builder_.getInt32(1);
    for (Value* extent : extents_) items = builder_.CreateMul(items, extent);
    items =
        builder_.CreateZExt(builder_.CreateAnd(builder_.CreateAdd(items, builder_.getInt32(alignment - 1)), -alignment),
                            builder_.getInt64Ty());
    for (const BarrierRegions::Slot& slot : regions_.slots) {
      std::uint64_t bytes = alignTo(module.getDataLayout().getTypeAllocSize(slot.type), slot.alignment);
      slots_.emplace_back(next, ArrayType::get(builder_.getInt8Ty(), bytes));
      next = builder_.CreateInBoundsGEP(slots_.back().second, next, items);
      item_bytes_ += bytes;
    }
    locals_.emplace_back(&dynamic_local(module), next);
  }

  // Returns the region that the items go on to. They all agree on it.
  Value* run_region(unsigned region, ArrayRef<Value*> group) {
    SmallVector<FunctionBuilder::Bounds, 3> bounds;
    for (Value* extent : extents_)
      bounds.push_back({builder_.getInt32(0), builder_.CreateSub(extent, builder_.getInt32(1))});
    Value* next = nullptr;
    builder_.emit_loops(bounds, [&](ArrayRef<Value*> item) {
      Value* position = builder_.getInt32(0);
      for (auto [id, extent] : zip(item, extents_))
        position = builder_.CreateNSWAdd(builder_.CreateNSWMul(position, extent), id);
      SmallVector<Value*> arguments = arguments_;
      append_range(arguments, group);
      append_range(arguments, item);
      arguments.push_back(builder_.getInt32(region));
      for (auto [start, type] : slots_) arguments.push_back(builder_.CreateInBoundsGEP(type, start, position));
      next = builder_.CreateCall(regions_.step, arguments);
    });
    if (kernel_.interface.faults.empty()) return next;
    LoadInst* site = builder_.CreateAlignedLoad(builder_.getInt32Ty(), arguments_.back(), Align(4));
    site->setAtomic(AtomicOrdering::Monotonic);
    return builder_.CreateSelect(builder_.CreateIsNull(site), next, builder_.getInt32(0));
  }

  void run_group(ArrayRef<Value*> group) {
    BasicBlock* before = builder_.GetInsertBlock();
    BasicBlock* dispatch = builder_.add_block("dispatch");
    BasicBlock* done = builder_.add_block("group_done");
    builder_.CreateBr(dispatch);
    builder_.SetInsertPoint(dispatch);
    PHINode* current = builder_.CreatePHI(builder_.getInt32Ty(), regions_.count + 1, "region");
    current->addIncoming(builder_.getInt32(1), before);
    SwitchInst* choice = builder_.CreateSwitch(current, done);
    for (unsigned region = 1; region <= regions_.count; ++region) {
      builder_.SetInsertPoint(builder_.add_block("region"));
      choice->addCase(builder_.getInt32(region), builder_.GetInsertBlock());
      Value* next = run_region(region, group);
      current->addIncoming(next, builder_.GetInsertBlock());
      builder_.CreateBr(dispatch);
    }
    builder_.SetInsertPoint(done);
  }

  Kernel& kernel_;
  BarrierRegions regions_;
  FunctionBuilder builder_;
  SmallVector<Value*> arguments_;
  SmallVector<Value*, 3> extents_;
  SmallVector<std::pair<GlobalVariable*, Value*>> locals_;
  SmallVector<std::pair<Value*, Type*>> slots_;
  std::uint64_t item_bytes_ = 0;
};

}  // namespace

GroupLoops build_group_loops(Kernel& kernel) { return GroupLoopBuilder(kernel).build(); }

}  // namespace lambent::compiler::cpu
